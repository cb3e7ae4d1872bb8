/* Reorders the ops of a block whose vectors would not fit in registers. A lowering does one MLIR op
 * at a time, on all of its parts, which keeps them all live.
 *
 * Ops keep their order but for two things. A load, and what merely converts it, waits for its first
 * use. An op runs as soon as it can if that frees as many registers as it takes. Nothing passes an
 * op that writes, so aliasing does not matter. */
#include "opt/passes.h"
#include "target/cpu.h"

enum { SPARE_REGISTERS = 2, WIDEST_REGISTERS = 32, MAX_OPERANDS = 4 };

/* An op or parameter of the block. Node.mark is its index. */
typedef struct Item {
    Value value;
    uint32_t region;                 /* how many barriers come before it */
    uint32_t first_user, num_users;  /* in Scheduler.users */
    uint32_t uses_left;              /* by ops that are not placed; the terminator is one */
    uint32_t operands[MAX_OPERANDS]; /* those in the block; 0 ends them. A barrier's are left out */
    bool is_placed, is_lazy, is_barrier, takes_register;
} Item;

typedef struct Scheduler {
    Graph *graph;
    BlockId block;
    Item *items; /* entry 0 is unused */
    uint32_t count, current;
    uint32_t *users, *ready;
    uint32_t num_ready;
    Value barrier; /* ops are placed before it */
    unsigned num_registers;
} Scheduler;

static bool is_barrier(const Graph *graph, Value value)
{
    const Op *op = op_at(graph, value);
    return op->effects & EFFECT_KEPT || op->code == OP_RESULT || op->code == OP_CALL ||
           has_more_results(graph, value) ||
           (op->code == OP_TEMPLATE && list_at(graph, op->b).count > MAX_OPERANDS);
}

static Value note_operand(void *user, Value value)
{
    Scheduler *s = user;
    if (!value || s->graph->nodes[value].block != s->block)
        return value;
    uint32_t index = s->graph->nodes[value].mark;
    Item *item = &s->items[s->current];
    s->items[index].uses_left++;
    if (!item->is_barrier) {
        s->items[index].num_users++;
        uint32_t *slot = item->operands;
        while (*slot)
            slot++;
        *slot = index;
    }
    return value;
}

static Item *add_item(Scheduler *s, Value value, uint32_t region)
{
    Type type = type_of(s->graph, value);
    s->current = s->graph->nodes[value].mark = s->count++;
    s->items[s->current] =
        (Item){.value = value, .region = region, .takes_register = type >= TY_F32};
    if (type == TY_V512)
        s->num_registers = WIDEST_REGISTERS;
    return &s->items[s->current];
}

static bool is_lazy(const Scheduler *s, const Item *item)
{
    const Op *op = op_at(s->graph, item->value);
    if (item->is_barrier || (op->code != OP_LOAD && op->code != OP_TEMPLATE))
        return false;
    const Item *source = &s->items[item->operands[0]];
    return op->code == OP_LOAD
               ? item->takes_register
               : list_at(s->graph, op->b).count == 1 && item->takes_register &&
                     (!source->takes_register || op_at(s->graph, source->value)->code == OP_LOAD);
}

static bool list_items(Scheduler *s, uint32_t num_ops)
{
    Graph *graph = s->graph;
    List params = params_of(graph, s->block);
    s->items = TJ_NEW(&graph->scratch, Item, num_ops + params.count + 2);
    if (!s->items)
        return false;
    s->items[0] = (Item){0};
    s->count = 1;
    for (uint32_t i = 0; i < params.count; i++)
        add_item(s, params.at[i], 0)->is_placed = true;
    uint32_t region = 0;
    FOR_EACH_OP (graph, s->block, value) {
        Item *item = add_item(s, value, region);
        item->is_barrier = is_barrier(graph, value);
        region += item->is_barrier;
        visit_operands(graph, value, note_operand, s);
        item->is_lazy = is_lazy(s, item);
    }
    add_item(s, terminator_of(graph, s->block), region)->is_barrier = true;
    visit_exit(graph, s->block, note_operand, s);
    return true;
}

/* Fills Scheduler.users. Returns whether the block, as it is, needs too many registers. */
static bool list_users(Scheduler *s)
{
    s->users = TJ_NEW(&s->graph->scratch, uint32_t, (size_t)s->count *MAX_OPERANDS);
    s->ready = TJ_NEW(&s->graph->scratch, uint32_t, s->count);
    if (!s->users || !s->ready)
        return false;
    uint32_t next = 0;
    unsigned live = 0;
    bool is_crowded = false;
    for (Item *item = s->items + 1; item < s->items + s->count; item++) {
        for (unsigned k = 0; k < MAX_OPERANDS && item->operands[k]; k++) {
            Item *source = &s->items[item->operands[k]];
            s->users[source->first_user + source->num_users++] = (uint32_t)(item - s->items);
            live -= source->takes_register && source->num_users == source->uses_left;
        }
        item->first_user = next;
        next += item->num_users;
        item->num_users = 0;
        live += item->takes_register;
        is_crowded |= live + SPARE_REGISTERS > s->num_registers;
    }
    return is_crowded;
}

/* How many more registers are live after it than before; large if it cannot run yet. */
static int growth(const Scheduler *s, const Item *item)
{
    int total = item->takes_register;
    for (unsigned k = 0; k < MAX_OPERANDS && item->operands[k]; k++) {
        const Item *source = &s->items[item->operands[k]];
        if (!source->is_placed)
            total += source->is_lazy ? growth(s, source) : WIDEST_REGISTERS;
        total -= source->takes_register && source->uses_left == 1;
    }
    return total;
}

static void place(Scheduler *s, Item *item)
{
    for (unsigned k = 0; k < MAX_OPERANDS && item->operands[k]; k++) {
        Item *source = &s->items[item->operands[k]];
        if (!source->is_placed)
            place(s, source);
        source->uses_left--;
    }
    item->is_placed = true;
    move_before(s->graph, item->value, s->barrier);
    if (item->takes_register && !item->is_lazy)
        s->ready[s->num_ready++] = (uint32_t)(item - s->items);
}

static void place_with_followers(Scheduler *s, Item *first)
{
    place(s, first);
    while (s->num_ready) {
        const Item *done = &s->items[s->ready[--s->num_ready]];
        for (uint32_t i = 0; i < done->num_users; i++) {
            Item *user = &s->items[s->users[done->first_user + i]];
            if (!user->is_placed && user->region == done->region && growth(s, user) <= 0)
                place(s, user);
        }
    }
}

static void schedule_region(Scheduler *s, Item *first, Item *barrier)
{
    s->barrier = barrier->value;
    for (Item *item = first; item != barrier; item++)
        if (!item->is_placed && !item->is_lazy)
            place_with_followers(s, item);
    for (Item *item = first; item != barrier; item++)
        if (!item->is_placed)
            place(s, item);
    barrier->is_placed = true;
}

static bool schedule_block(Graph *graph, BlockId block)
{
    const Cpu *cpu = tj_cpu_of_templates(graph->builder.module->cpu);
    Scheduler s = {
        .graph = graph, .block = block, .num_registers = cpu->num_registers[CLASS_VECTOR]};
    uint32_t num_ops = 0;
    uint32_t num_vectors = 0;
    FOR_EACH_OP (graph, block, value) {
        num_ops++;
        num_vectors += tj_type_is_vector(type_of(graph, value));
    }
    if (num_vectors < s.num_registers / 2 || !list_items(&s, num_ops) || !list_users(&s))
        return false;
    for (Item *first = s.items + 1, *item = first; item < s.items + s.count; item++) {
        if (item->is_barrier) {
            schedule_region(&s, first, item);
            first = item + 1;
        }
    }
    return true;
}

bool tj_opt_schedule(Graph *graph)
{
    Reachable reachable;
    bool changed = false;
    if (!graph->builder.module->has_vectors || !tj_find_reachable(graph, &reachable))
        return false;
    for (uint32_t i = 0; i < reachable.count; i++)
        changed |= schedule_block(graph, reachable.blocks[i]);
    return changed;
}
