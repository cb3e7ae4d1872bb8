/* Finds where each buffer of a function dies, and adds the retains and releases.
 *
 * A value that is a buffer is one owner while it is live. A call, a return, a write or an edge that
 * passes it takes an owner, which is the value's own if it dies there. So a count of one at run
 * time means that nothing else can see a write. This works on the flat graph, so it is the same for
 * every kind of loop and branch. Its time is the total length of the live ranges. */
#include "lower/plan/plan.h"

typedef struct Change {
    Value buffer;
    int32_t owners;
    uint32_t next;
} Change;

/* The stamps are the numbers of lives. */
typedef struct BlockFacts {
    uint32_t first_predecessor, live_in, live_at_end, has_use;
    const Event *last_use;
} BlockFacts;

typedef struct EdgeFacts {
    BlockId from;
    uint32_t next_predecessor, first_change; /* each plus 1 */
    uint32_t passed_life, num_passed;
} EdgeFacts;

typedef struct Settling {
    Plan *p;
    TJ_ARRAY(Change) changes;
    TJ_ARRAY(uint32_t) work, ends;
    BlockFacts *blocks;
    EdgeFacts *edges;
    Value first, last; /* of the ops where the life at hand is live */
} Settling;

static void find_predecessors(Settling *s)
{
    const Function *f = s->p->f;
    for (BlockId id = 1; id < s->p->num_blocks; id++) {
        Block block = f->blocks[id];
        for (uint32_t i = block.first_edge; i < block.first_edge + block.num_edges; i++) {
            BlockFacts *target = &s->blocks[f->edges[i].target];
            s->edges[i] = (EdgeFacts){.from = id, .next_predecessor = target->first_predecessor};
            target->first_predecessor = i + 1;
        }
    }
}

static void cover(Settling *s, Value op)
{
    s->first = op < s->first ? op : s->first;
    s->last = op > s->last ? op : s->last;
}

static void mark_live_in(Settling *s, uint32_t number, BlockId block)
{
    if (block == s->p->lives.at[number].block || s->blocks[block].live_in == number)
        return;
    s->blocks[block].live_in = number;
    cover(s, s->p->f->blocks[block].first);
    TJ_PUSH(&s->p->l->local, s->work, block);
}

static void mark_live_at_end(Settling *s, uint32_t number, BlockId block)
{
    if (s->blocks[block].live_at_end == number)
        return;
    s->blocks[block].live_at_end = number;
    cover(s, s->p->f->blocks[block].end - 1);
    TJ_PUSH(&s->p->l->local, s->ends, block);
    mark_live_in(s, number, block);
}

static void mark_use(Settling *s, uint32_t number, const Event *use)
{
    BlockFacts *block = &s->blocks[use->block];
    if (block->has_use != number || use->slot > block->last_use->slot)
        block->last_use = use;
    block->has_use = number;
    cover(s, use->slot);
    mark_live_in(s, number, use->block);
}

static void find_live_range(Settling *s, uint32_t number)
{
    const Plan *p = s->p;
    const Life *life = &p->lives.at[number];
    s->ends.count = 0;
    s->first = s->last = life->buffer;
    for (uint32_t i = life->last_event; i; i = p->earlier_events[i - 1])
        if (tj_is_use(&p->t->events.at[i - 1]))
            mark_use(s, number, &p->t->events.at[i - 1]);
    for (uint32_t i = life->first_pass; i; i = p->passes.at[i - 1].next) {
        const Pass *pass = &p->passes.at[i - 1];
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
    Plan *p = s->p;
    Life *life = &p->lives.at[number];
    for (uint32_t i = life->last_event; i; i = p->earlier_events[i - 1]) {
        const Event *event = &p->t->events.at[i - 1];
        const BlockFacts *block = &s->blocks[event->block];
        bool is_last = block->live_at_end != number && block->last_use == event;
        if (event->kind == EVENT_USES && is_last)
            tj_put_helper_call(p->l, event->slot, HELPER_RELEASE, &life->buffer);
        if (event->kind == EVENT_USES_IN_NODE && is_last)
            TJ_PUSH(&p->l->local, p->late_releases, *event);
        if (event->kind == EVENT_TAKES && !is_last) {
            tj_put_helper_call(p->l, event->slot, HELPER_RETAIN, &life->buffer);
            life->is_shared = true;
        }
    }
}

static void settle_edge(Settling *s, uint32_t number, uint32_t index)
{
    Life *life = &s->p->lives.at[number];
    EdgeFacts *edge = &s->edges[index];
    BlockId target = s->p->f->edges[index].target;
    int32_t owners = (int32_t)(edge->passed_life == number ? edge->num_passed : 0) +
                     (s->blocks[target].live_in == number) - 1;
    if (!owners || (owners < 0 && tj_stops_program(s->p, target)))
        return;
    life->is_shared |= owners > 0;
    if (TJ_PUSH(&s->p->l->local, s->changes, (Change){life->buffer, owners, edge->first_change}))
        edge->first_change = s->changes.count;
}

static void settle_life(Settling *s, uint32_t number, bool has_arena)
{
    Plan *p = s->p;
    find_live_range(s, number);
    Tenant tenant = {.buffer = p->lives.at[number].buffer, .first = s->first, .last = s->last};
    if (has_arena && tj_suits_arena(p, &p->lives.at[number], &tenant.size_bytes)) {
        TJ_PUSH(&p->l->local, p->tenants, tenant);
        return;
    }
    settle_events(s, number);
    for (uint32_t i = 0; i < s->ends.count; i++) {
        Block block = p->f->blocks[s->ends.at[i]];
        for (uint32_t k = 0; k < block.num_edges; k++)
            settle_edge(s, number, block.first_edge + k);
    }
}

/* The changes of an edge go in a block of their own. */
static bool split_edge(Settling *s, uint32_t index)
{
    Lowerer *l = s->p->l;
    Function *f = s->p->f;
    Edge edge = f->edges[index];
    Value terminator = f->blocks[s->edges[index].from].end - 1;
    l->ir.source = f->sources[terminator];
    if (f->ops[terminator].code == OP_INVOKE)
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
    f->edges[f->num_edges - 1] = edge;
    f->edges[index] = (Edge){.target = block};
    return true;
}

static void spread_sharing(Settling *s)
{
    Plan *p = s->p;
    for (uint32_t number = 1; number < p->lives.count; number++)
        if (p->lives.at[number].is_shared)
            TJ_PUSH(&p->l->local, s->work, number);
    while (s->work.count) {
        const Life *life = &p->lives.at[s->work.at[--s->work.count]];
        for (uint32_t i = life->first_pass; i; i = p->passes.at[i - 1].next) {
            uint32_t receiver = p->passes.at[i - 1].receiver;
            if (!p->lives.at[receiver].is_shared)
                TJ_PUSH(&p->l->local, s->work, receiver);
            p->lives.at[receiver].is_shared = true;
        }
    }
}

/* A buffer that is never retained has one owner, so a write need not ask. */
static void answer_questions(Plan *p)
{
    const Event *events = p->t->events.at;
    for (const Event *event = events; event < events + p->t->events.count; event++) {
        uint32_t number = event->kind == EVENT_ASKS ? tj_life_of(p, event->buffer) : 0;
        if (number && !p->lives.at[number].is_shared)
            p->f->ops[event->slot] =
                (Op){.code = OP_CONST, .type = TY_I1, .b = UINT32_MAX, .c = UINT32_MAX};
    }
}

bool tj_settle_owners(Plan *p)
{
    Settling s = {.p = p,
                  .blocks = TJ_NEW_ZEROED(&p->l->local, BlockFacts, p->num_blocks),
                  .edges = TJ_NEW_ZEROED(&p->l->local, EdgeFacts, p->num_edges)};
    if (!s.blocks || !s.edges)
        return false;
    find_predecessors(&s);
    bool has_arena = tj_may_have_arena(p);
    for (uint32_t number = 1; number < p->lives.count; number++)
        if (!p->lives.at[number].escapes)
            settle_life(&s, number, has_arena);
    spread_sharing(&s);
    answer_questions(p);
    for (uint32_t i = 0; i < p->num_edges; i++)
        if (s.edges[i].first_change && !split_edge(&s, i))
            return false;
    return !tj_failed(p->l->diag);
}
