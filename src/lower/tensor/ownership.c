/* Finds where each buffer of a function dies, and adds the retains and releases.
 *
 * A value that is a buffer is one owner while it is live. A call, a return, a write or an edge that
 * passes it takes an owner, which is the value's own if it dies there. So a count of one at run
 * time means that nothing else can see a write. This works on the flat graph, so it is the same for
 * every kind of loop and branch. Its time is the total length of the live ranges. */
#include "lower/tensor/state.h"

typedef struct Life {
    Value buffer;
    BlockId block;       /* that defines it */
    uint32_t last_event; /* a list through Settling.earlier_events, plus 1 */
    uint32_t first_pass; /* the same in Settling.passes */
    uint32_t num_uses;
    bool is_param, is_shared, is_lent, escapes;
} Life;

/* An edge gives a buffer to a parameter. */
typedef struct Pass {
    BlockId from;
    uint32_t edge, receiver, next;
} Pass;

typedef struct Change {
    Value buffer;
    int32_t owners;
    uint32_t next;
} Change;

/* The stamps are the numbers of lives. */
typedef struct BlockFacts {
    uint32_t first_predecessor, live_in, live_at_end, has_later_event;
} BlockFacts;

typedef struct EdgeFacts {
    BlockId from;
    uint32_t next_predecessor, first_change; /* each plus 1 */
    uint32_t passed_life, num_passed;
} EdgeFacts;

typedef struct Settling {
    Lowerer *l;
    Tensors *t;
    Function *f;
    uint32_t num_ops, num_edges;
    uint32_t *numbers; /* by value: its life, or 0 */
    uint32_t *earlier_events;
    TJ_ARRAY(Life) lives;
    TJ_ARRAY(Pass) passes;
    TJ_ARRAY(Change) changes;
    TJ_ARRAY(uint32_t) work, ends;
    BlockFacts *blocks;
    EdgeFacts *edges;
} Settling;

static uint32_t life_of(const Settling *s, Value value)
{
    /* The bound stops at a circle of uses before definitions, which is reported later. */
    for (uint32_t steps = s->num_ops; steps && s->f->ops[value].code == OP_ALIAS; steps--)
        value = s->f->ops[value].a;
    return s->numbers[value];
}

static bool is_use(const Event *event)
{
    return event->kind == EVENT_USES || event->kind == EVENT_TAKES;
}

static bool find_lives(Settling *s)
{
    const Event *events = s->t->events.at;
    for (const Event *event = events; event < events + s->t->events.count; event++) {
        if (event->kind > EVENT_RECEIVES)
            continue;
        s->numbers[event->buffer] = s->lives.count;
        Life life = {.buffer = event->buffer,
                     .block = event->block,
                     .is_param = event->kind == EVENT_RECEIVES,
                     .is_shared = event->kind == EVENT_SHARES};
        if (!TJ_PUSH(&s->l->local, s->lives, life))
            return false;
    }
    for (uint32_t i = 0; i < s->t->events.count; i++) {
        Life *life = &s->lives.at[life_of(s, events[i].buffer)];
        s->earlier_events[i] = life->last_event;
        life->last_event = i + 1;
        life->num_uses += is_use(&events[i]);
        life->is_shared |= events[i].kind == EVENT_ALIASES;
        life->is_lent |= events[i].kind == EVENT_LENDS;
        life->escapes |= events[i].kind == EVENT_ESCAPES;
    }
    return true;
}

static bool find_passes_of(Settling *s, BlockId from, uint32_t index)
{
    Edge edge = s->f->edges[index];
    s->edges[index] = (EdgeFacts){from, s->blocks[edge.target].first_predecessor, 0, 0, 0};
    s->blocks[edge.target].first_predecessor = index + 1;
    List args = tj_list(s->f, edge.args);
    for (uint32_t k = 0; k < args.count; k++) {
        uint32_t receiver = s->numbers[s->f->blocks[edge.target].first + k];
        uint32_t number = life_of(s, args.at[k]);
        Life *life = &s->lives.at[number];
        if (!s->lives.at[receiver].is_param) {
            life->escapes |= life->is_lent;
        } else if (!number) {
            s->lives.at[receiver].is_shared = true;
        } else if (TJ_PUSH(&s->l->local, s->passes,
                           (Pass){from, index, receiver, life->first_pass})) {
            life->first_pass = s->passes.count;
            life->num_uses++;
        }
    }
    return !tj_failed(s->l->diag);
}

static bool find_passes(Settling *s)
{
    for (BlockId id = 1; id < s->f->num_blocks; id++) {
        Block block = s->f->blocks[id];
        for (uint32_t i = 0; i < block.num_edges; i++)
            if (!find_passes_of(s, id, block.first_edge + i))
                return false;
    }
    return true;
}

static void let_escape(Settling *s, Value value)
{
    Life *life = &s->lives.at[life_of(s, value)];
    life->escapes |= life->is_lent;
}

static bool is_call_of_free(const Settling *s, const Op *op)
{
    const Op *callee = &s->f->ops[op->a];
    return op->code == OP_CALL && callee->code == OP_SYMBOL &&
           strcmp(s->l->module->symbols.at[callee->b].name, "free") == 0;
}

/* Whether a memref may come back from it. */
static bool has_long_result(const Settling *s, const Op *call)
{
    const Signature *signature = &s->l->module->signatures.at[call->c];
    return signature->num_results > 1 ||
           (signature->num_params && signature->params[0].flags & ABI_RESULT_ADDRESS);
}

/* Every view of a memref has its `allocated`, so only that value need be followed. A copy in the
 * frame, which is how a memref is printed, matters only if a memref is freed or returned. */
static void find_escapes(Settling *s)
{
    bool frame_escapes = false;
    for (uint32_t i = 0; i < tj_num_results(s->l->function_type); i++)
        frame_escapes |= tj_function_result(s->l->function_type, i)->num_parts > 1 &&
                         !tj_is_tensor(tj_function_result(s->l->function_type, i));
    for (Value value = 1; value < s->num_ops; value++)
        frame_escapes |= is_call_of_free(s, &s->f->ops[value]);
    for (const Op *op = s->f->ops + 1; op < s->f->ops + s->num_ops; op++) {
        if (op->code == OP_SELECT)
            let_escape(s, op->c);
        if (op->code == OP_SELECT ||
            (op->code == OP_STORE && (frame_escapes || s->f->ops[op->a].code != OP_SLOT)))
            let_escape(s, op->b);
        bool passes_on = op->code == OP_RETURN || is_call_of_free(s, op) ||
                         (tj_op_is(op, IS_CALL) && has_long_result(s, op));
        List list = tj_list(s->f, passes_on ? op->b : 0);
        for (uint32_t k = 0; k < list.count; k++)
            let_escape(s, list.at[k]);
    }
}

/* Last first, since one may be needed only by a later one. Each has one use, by the op that made
 * it. */
static void settle_deferred(Settling *s)
{
    for (uint32_t i = s->t->deferred.count; i--;) {
        const Deferred *deferred = &s->t->deferred.at[i];
        Life *life = &s->lives.at[s->numbers[deferred->slot]];
        if (life->num_uses > 1) {
            tj_materialize(s->l, deferred);
            s->lives.at[life_of(s, deferred->args[0])].is_shared |= deferred->is_box;
            continue;
        }
        life->escapes = true; /* there is nothing to free */
        if (deferred->is_box)
            s->lives.at[life_of(s, deferred->args[0])].num_uses--;
    }
}

static void mark_live_in(Settling *s, uint32_t number, BlockId block)
{
    if (block == s->lives.at[number].block || s->blocks[block].live_in == number)
        return;
    s->blocks[block].live_in = number;
    TJ_PUSH(&s->l->local, s->work, block);
}

static void mark_live_at_end(Settling *s, uint32_t number, BlockId block)
{
    if (s->blocks[block].live_at_end == number)
        return;
    s->blocks[block].live_at_end = number;
    TJ_PUSH(&s->l->local, s->ends, block);
    mark_live_in(s, number, block);
}

static void find_live_range(Settling *s, uint32_t number)
{
    const Life *life = &s->lives.at[number];
    s->ends.count = 0;
    for (uint32_t i = life->last_event; i; i = s->earlier_events[i - 1])
        if (is_use(&s->t->events.at[i - 1]))
            mark_live_in(s, number, s->t->events.at[i - 1].block);
    for (uint32_t i = life->first_pass; i; i = s->passes.at[i - 1].next) {
        const Pass *pass = &s->passes.at[i - 1];
        EdgeFacts *edge = &s->edges[pass->edge];
        edge->num_passed = edge->passed_life == number ? edge->num_passed + 1 : 1;
        edge->passed_life = number;
        mark_live_at_end(s, number, pass->from);
    }
    while (s->work.count) {
        BlockId block = s->work.at[--s->work.count];
        for (uint32_t i = s->blocks[block].first_predecessor; i;
             i = s->edges[i - 1].next_predecessor)
            mark_live_at_end(s, number, s->edges[i - 1].from);
    }
}

static void settle_events(Settling *s, uint32_t number)
{
    Life *life = &s->lives.at[number];
    for (uint32_t i = life->last_event; i; i = s->earlier_events[i - 1]) {
        const Event *event = &s->t->events.at[i - 1];
        if (!is_use(event))
            continue;
        BlockFacts *block = &s->blocks[event->block];
        bool is_last = block->live_at_end != number && block->has_later_event != number;
        block->has_later_event = number;
        if (event->kind == EVENT_USES && is_last)
            tj_put_helper_call(s->l, event->slot, HELPER_RELEASE, &life->buffer);
        if (event->kind == EVENT_TAKES && !is_last) {
            tj_put_helper_call(s->l, event->slot, HELPER_RETAIN, &life->buffer);
            life->is_shared = true;
        }
    }
}

static bool stops_program(const Settling *s, BlockId id)
{
    Block block = s->f->blocks[id];
    return block.end > block.first && s->f->ops[block.end - 1].code == OP_TRAP;
}

static void settle_edge(Settling *s, uint32_t number, uint32_t index)
{
    Life *life = &s->lives.at[number];
    EdgeFacts *edge = &s->edges[index];
    BlockId target = s->f->edges[index].target;
    int32_t owners = (int32_t)(edge->passed_life == number ? edge->num_passed : 0) +
                     (s->blocks[target].live_in == number) - 1;
    if (!owners || (owners < 0 && stops_program(s, target)))
        return;
    life->is_shared |= owners > 0;
    if (TJ_PUSH(&s->l->local, s->changes, (Change){life->buffer, owners, edge->first_change}))
        edge->first_change = s->changes.count;
}

static void settle_life(Settling *s, uint32_t number)
{
    find_live_range(s, number);
    settle_events(s, number);
    for (uint32_t i = 0; i < s->ends.count; i++) {
        Block block = s->f->blocks[s->ends.at[i]];
        for (uint32_t k = 0; k < block.num_edges; k++)
            settle_edge(s, number, block.first_edge + k);
    }
}

/* The changes of an edge go in a block of their own. */
static bool split_edge(Settling *s, uint32_t index)
{
    Lowerer *l = s->l;
    Edge edge = s->f->edges[index];
    Value terminator = s->f->blocks[s->edges[index].from].end - 1;
    l->ir.source = s->f->sources[terminator];
    if (s->f->ops[terminator].code == OP_INVOKE)
        return tj_refuse(l, "cannot have a tensor that only one edge of an 'llvm.invoke' needs");
    BlockId block = tj_ir_new_block(&l->ir);
    tj_ir_begin_block(&l->ir, block);
    for (uint32_t i = s->edges[index].first_change; i; i = s->changes.at[i - 1].next) {
        Change change = s->changes.at[i - 1];
        for (int32_t k = 0; k < change.owners; k++)
            tj_call_helper(l, HELPER_RETAIN, &change.buffer);
        if (change.owners < 0)
            tj_call_helper(l, HELPER_RELEASE, &change.buffer);
    }
    tj_ir_jump(&l->ir, tj_plain_edge(edge.target));
    if (tj_failed(l->diag))
        return false;
    s->f->edges[s->f->num_edges - 1] = edge;
    s->f->edges[index] = (Edge){.target = block};
    return true;
}

static void spread_sharing(Settling *s)
{
    for (uint32_t number = 1; number < s->lives.count; number++)
        if (s->lives.at[number].is_shared)
            TJ_PUSH(&s->l->local, s->work, number);
    while (s->work.count) {
        const Life *life = &s->lives.at[s->work.at[--s->work.count]];
        for (uint32_t i = life->first_pass; i; i = s->passes.at[i - 1].next) {
            uint32_t receiver = s->passes.at[i - 1].receiver;
            if (!s->lives.at[receiver].is_shared)
                TJ_PUSH(&s->l->local, s->work, receiver);
            s->lives.at[receiver].is_shared = true;
        }
    }
}

/* A buffer that is never retained has one owner, so a write need not ask. */
static void answer_questions(Settling *s)
{
    const Event *events = s->t->events.at;
    for (const Event *event = events; event < events + s->t->events.count; event++) {
        uint32_t number = event->kind == EVENT_ASKS ? life_of(s, event->buffer) : 0;
        if (number && !s->lives.at[number].is_shared)
            s->f->ops[event->slot] =
                (Op){.code = OP_CONST, .type = TY_I1, .b = UINT32_MAX, .c = UINT32_MAX};
    }
}

static bool settle(Settling *s)
{
    Arena *arena = &s->l->local;
    s->numbers = TJ_NEW_ZEROED(arena, uint32_t, s->num_ops);
    s->earlier_events = TJ_NEW(arena, uint32_t, s->t->events.count);
    s->blocks = TJ_NEW_ZEROED(arena, BlockFacts, s->f->num_blocks);
    s->edges = TJ_NEW_ZEROED(arena, EdgeFacts, s->num_edges);
    if (!TJ_PUSH(arena, s->lives, (Life){0}) || tj_failed(s->l->diag) || !find_lives(s) ||
        !find_passes(s))
        return false;
    if (s->t->has_loans)
        find_escapes(s);
    settle_deferred(s);
    for (uint32_t number = 1; number < s->lives.count; number++)
        if (!s->lives.at[number].escapes)
            settle_life(s, number);
    spread_sharing(s);
    answer_questions(s);
    for (uint32_t i = 0; i < s->num_edges; i++)
        if (s->edges[i].first_change && !split_edge(s, i))
            return false;
    return !tj_failed(s->l->diag);
}

bool tj_settle_buffers(Lowerer *l)
{
    Tensors *t = l->tensors;
    Function *f = &l->ir.function;
    uint32_t source = l->ir.source;
    bool is_settled =
        !t->events.count ||
        settle(
            &(Settling){.l = l, .t = t, .f = f, .num_ops = f->num_ops, .num_edges = f->num_edges});
    for (const Event *event = t->events.at; event < t->events.at + t->events.count; event++)
        if (f->ops[event->slot].code == OP_NOP)
            f->ops[event->slot].effects = 0;
    l->ir.source = source;
    t->events.count = t->in_use.count = t->deferred.count = t->loans.count = 0;
    t->deferred_numbers = (NameMap){0};
    t->words = 0;
    t->has_loans = false;
    return is_settled;
}
