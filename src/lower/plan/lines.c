/* A *line* is blocks that run one after another, unless the program stops. Within one, the order of
 * the ops is the order in which they run, so a last use is plain to see. */
#include "lower/plan/plan.h"

/* The one block that may follow, or 0. */
static BlockId only_successor(const Plan *p, BlockId id)
{
    Block block = p->f->blocks[id];
    BlockId found = 0;
    for (const Edge *edge = p->f->edges + block.first_edge; block.num_edges--; edge++) {
        if (tj_stops_program(p, edge->target))
            continue;
        if (found)
            return 0;
        found = edge->target;
    }
    return found;
}

bool tj_find_lines(Plan *p)
{
    Arena *arena = &p->l->local;
    uint32_t *num_predecessors = TJ_NEW_ZEROED(arena, uint32_t, p->num_blocks);
    BlockId *reached = TJ_NEW(arena, BlockId, p->num_blocks);
    if (!(p->lines = TJ_NEW_ZEROED(arena, BlockId, p->num_blocks)) || !num_predecessors || !reached)
        return false;
    uint32_t count = 0;
    reached[count++] = ENTRY_BLOCK;
    for (uint32_t i = 0; i < count; i++) {
        Block block = p->f->blocks[reached[i]];
        for (const Edge *edge = p->f->edges + block.first_edge; block.num_edges--; edge++)
            if (!num_predecessors[edge->target]++)
                reached[count++] = edge->target;
    }
    for (uint32_t i = 0; i < count; i++) {
        BlockId id = reached[i], next = only_successor(p, id);
        p->lines[id] = p->lines[id] ? p->lines[id] : id;
        if (next && num_predecessors[next] == 1 &&
            p->f->blocks[next].first > p->f->blocks[id].first)
            p->lines[next] = p->lines[id];
    }
    return true;
}

static bool dies_alone_at(const Plan *p, const Life *life, const Event *takes)
{
    BlockId line = p->lines[life->block];
    if (!line || life->is_param || life->is_shared || life->is_lent || life->first_pass ||
        life->num_takes != 1)
        return false;
    for (uint32_t i = life->last_event; i; i = p->earlier_events[i - 1]) {
        const Event *event = &p->t->events.at[i - 1];
        if (tj_is_use(event) && p->lines[event->block] &&
            (p->lines[event->block] != line || event->slot > takes->slot))
            return false;
    }
    return true;
}

void tj_resolve_takeovers(Plan *p)
{
    Op *ops = p->f->ops;
    for (uint32_t i = 0; i < p->t->takeovers.count; i++) {
        const Takeover *takeover = &p->t->takeovers.at[i];
        Event *takes = &p->t->events.at[takeover->event];
        /* Its own life, though an earlier takeover may have made it another's alias. */
        uint32_t number = p->numbers[takes->buffer];
        if (!number || !dies_alone_at(p, &p->lives.at[number], takes))
            continue;
        takes->kind = EVENT_USES;
        const Op select = ops[takeover->address];
        ops[takeover->buffer] =
            (Op){.code = OP_ALIAS, .type = TY_I64, .a = tj_unaliased(p, takes->buffer)};
        ops[takeover->address] =
            (Op){.code = OP_ALIAS, .type = TY_I64, .a = tj_unaliased(p, select.b)};
        ops[select.a] = (Op){.code = OP_NOP};
        p->l->ir.has_aliases = true;
    }
}
