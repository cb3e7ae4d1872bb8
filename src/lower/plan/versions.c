/* One walk over the function's ops, which follows addresses from their buffers. The nodes have no
 * code yet, so any op that uses such an address is something else that needs the elements. */
#include "lower/plan/plan.h"
#include "lower/plan/spaces.h"

typedef struct Walk {
    Plan *p;
    uint32_t stretch;
    BlockId line;
    Node *next_node;
} Walk;

uint32_t tj_owner_of(const Plan *p, Value value)
{
    value = tj_unaliased(p, value);
    const Op *op = &p->f->ops[value];
    if (op->code == OP_SYMBOL)
        return p->l->module->symbols.at[op->b].flags & SYMBOL_READ_ONLY ? IN_CONSTANT : 0;
    return value < p->num_ops ? p->owners[value] : 0;
}

static uint32_t new_version(Plan *p, uint32_t life, Node *writer)
{
    Version version = {.writer = writer, .life = life, .replaced_at = UINT32_MAX};
    return p->lives.at[life].version =
               TJ_PUSH(&p->l->local, p->versions, version) ? p->versions.count - 1 : 0;
}

static uint32_t current_version(Plan *p, uint32_t owner)
{
    if (!owner || owner == IN_CONSTANT)
        return owner ? CONSTANT_VERSION : 0;
    return p->lives.at[owner].version ? p->lives.at[owner].version : new_version(p, owner, NULL);
}

static void touch(Plan *p, Value value)
{
    uint32_t owner = tj_owner_of(p, value);
    if (!owner || owner == IN_CONSTANT)
        return;
    p->num_touches++;
    p->lives.at[owner].is_accessed = true;
    p->versions.at[p->lives.at[owner].version].is_needed = true;
}

static void touch_list(Plan *p, ListId id)
{
    List list = tj_list(p->f, id);
    for (uint32_t i = 0; i < list.count; i++)
        touch(p, list.at[i]);
}

static bool may_write_elements(const Plan *p, Value value)
{
    const Op *op = &p->f->ops[value];
    if (op->code == OP_NOP || !(op->effects & EFFECT_WRITES) ||
        (op->code == OP_STORE && p->f->ops[op->a].code == OP_SLOT))
        return false;
    return !tj_is_helper_call(p, value, HELPER_NEW) && !tj_is_helper_call(p, value, HELPER_OWN) &&
           !tj_is_helper_call(p, value, HELPER_RETAIN) && !tj_is_helper_call(p, value, HELPER_BOX);
}

static void walk_op(Walk *w, Value value, bool stops)
{
    Plan *p = w->p;
    const Op *op = &p->f->ops[value];
    if (tj_op_is(op, IS_FLOATING))
        return;
    if (op->code == OP_ADD || op->code == OP_AND) {
        uint32_t left = tj_owner_of(p, op->a), right = tj_owner_of(p, op->b);
        if (!left != !right) {
            p->owners[value] = left | right;
            return;
        }
    }
    for (unsigned i = 0; op->code != OP_RESULT && i < tj_opcodes[op->code].num_values; i++)
        touch(p, op->in[i]);
    if (tj_op_is(op, HAS_LIST))
        touch_list(p, op->b);
    w->stretch += !stops && may_write_elements(p, value);
}

static void write_output(Walk *w, Node *node, uint32_t index)
{
    Plan *p = w->p;
    uint32_t old = node->reads[index], life = p->versions.at[old].life;
    Version *replaced = &p->versions.at[old];
    replaced->num_reads += node->s.body.reads_outputs;
    /* In a loop of its op's own making, it may run any number of times. */
    bool runs_once = life && p->lines[p->lives.at[life].block] == w->line;
    if (!runs_once || (replaced->writer && !tj_covers(p, &node->s, index, &replaced->writer->s)))
        replaced->is_needed = true;
    if (!runs_once)
        node->stretch = (w->stretch += 2) - 1;     /* one of its own */
    if (!life || p->lives.at[life].version != old) /* or it has two outputs there */
        return;
    replaced->replaced_at = node->slot;
    uint32_t next = new_version(p, life, runs_once && node->s.num_outputs == 1 ? node : NULL);
    p->versions.at[old].next = next;
}

static bool walk_node(Walk *w, Node *node)
{
    Plan *p = w->p;
    uint32_t count = node->s.num_inputs + node->s.num_outputs;
    Access *operands = (Access *)node->s.operands;
    node->stretch = w->stretch;
    node->num_touches = p->num_touches;
    if (!(node->reads = TJ_NEW(&p->l->local, uint32_t, count)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        operands[i].address = tj_unaliased(p, operands[i].address);
        node->reads[i] = operands[i].scalar.type
                             ? CONSTANT_VERSION
                             : current_version(p, tj_owner_of(p, operands[i].address));
        p->versions.at[node->reads[i]].num_reads += i < node->s.num_inputs;
    }
    for (uint32_t i = node->s.num_inputs; i < count; i++)
        write_output(w, node, i);
    return !tj_failed(p->l->diag);
}

static bool walk_block(Walk *w, BlockId id)
{
    Plan *p = w->p;
    Block block = p->f->blocks[id];
    const Node *end = p->t->nodes.at + p->t->nodes.count;
    bool stops = tj_stops_program(p, id);
    if (p->lines[id] != w->line && !stops) {
        w->line = p->lines[id];
        w->stretch++;
    }
    for (Value value = block.first; value < block.end; value++) {
        while (w->next_node < end && w->next_node->slot < value)
            w->next_node++;
        if (w->next_node == end || w->next_node->slot != value) {
            walk_op(w, value, stops);
            continue;
        }
        w->line = p->lines[id]; /* a block that stops the program may have nodes too */
        w->stretch += stops;
        if (!walk_node(w, w->next_node))
            return false;
    }
    for (uint32_t i = 0; i < block.num_edges; i++)
        touch_list(p, p->f->edges[block.first_edge + i].args);
    return true;
}

static void seed_owners(Plan *p)
{
    const Event *events = p->t->events.at;
    for (const Event *event = events; event < events + p->t->events.count; event++) {
        Value value = event->kind == EVENT_VIEWS      ? event->slot
                      : event->kind <= EVENT_RECEIVES ? event->buffer
                                                      : 0;
        if (value && !tj_op_is(&p->f->ops[value], IS_FLOATING))
            p->owners[value] = tj_life_of(p, event->buffer);
    }
}

/* The walk meets a use that is written before its definition too soon. */
static void find_early_uses(Plan *p)
{
    for (Value value = 1; value < p->num_ops; value++) {
        const Op *op = &p->f->ops[value];
        uint32_t owner = op->code == OP_ALIAS && op->a > value ? tj_owner_of(p, value) : 0;
        if (owner && owner != IN_CONSTANT)
            p->lives.at[owner].is_used_early = p->lives.at[owner].is_accessed = true;
    }
}

bool tj_find_versions(Plan *p)
{
    Arena *arena = &p->l->local;
    BlockId *starts = TJ_NEW_ZEROED(arena, BlockId, p->num_ops);
    p->owners = TJ_NEW_ZEROED(arena, uint32_t, p->num_ops);
    if (!starts || !p->owners || !TJ_PUSH(arena, p->versions, (Version){0}) ||
        !TJ_PUSH(arena, p->versions, (Version){.replaced_at = UINT32_MAX}))
        return false;
    for (BlockId id = 1; id < p->num_blocks; id++)
        if (p->lines[id])
            starts[p->f->blocks[id].first] = id;
    seed_owners(p);
    Walk walk = {.p = p, .next_node = p->t->nodes.at};
    for (Value value = 1; value < p->num_ops; value++)
        if (starts[value] && !walk_block(&walk, starts[value]))
            return false;
    find_early_uses(p);
    return true;
}

static void note_access(Plan *p, const Access *access)
{
    uint32_t owner = !access->scalar.type ? tj_owner_of(p, access->address) : 0;
    if (owner != IN_CONSTANT)
        p->lives.at[owner].is_accessed = true;
}

bool tj_drop_unused_buffers(Plan *p)
{
    for (const Node *node = p->t->nodes.at; node < p->t->nodes.at + p->t->nodes.count; node++) {
        for (uint32_t i = 0; !node->is_absorbed && i < tj_num_node_accesses(node); i++)
            note_access(p, tj_node_access(node, i));
    }
    for (const Life *life = p->lives.at + 1; life < p->lives.at + p->lives.count; life++) {
        if (life->is_accessed || !p->lines[life->block] ||
            !tj_is_helper_call(p, life->buffer, HELPER_NEW))
            continue;
        p->f->ops[life->buffer] = (Op){.code = OP_CONST, .type = TY_I64};
        if (!tj_add_event(p, EVENT_ESCAPES, life->buffer, NULL))
            return false;
    }
    return true;
}
