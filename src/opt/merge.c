/* Joins blocks that always run one after the other. */
#include "opt/passes.h"

static void absorb(Graph *graph, BlockId block, BlockId next)
{
    List params = params_of(graph, next);
    for (uint32_t i = 0; i < params.count; i++)
        make_alias(graph, params.at[i], argument(graph, block_at(graph, block)->first_edge, i));
    Value jump = terminator_of(graph, block);
    FOR_EACH_OP (graph, next, value)
        move_before(graph, value, jump);
    link_before(graph, terminator_of(graph, next), jump);
    unlink_op(graph, jump);
    ListId own_params = block_at(graph, block)->first;
    *block_at(graph, block) = *block_at(graph, next);
    block_at(graph, block)->first = own_params;
    *block_at(graph, next) = (Block){0};
    graph->flow_state = FLOW_STALE;
}

static bool merge_successors(Graph *graph, const Reachable *reachable, BlockId block)
{
    bool changed = false;
    while (op_at(graph, terminator_of(graph, block))->code == OP_JUMP &&
           reachable->num_incoming[edges_of(graph, block)->target] == 1) {
        absorb(graph, block, edges_of(graph, block)->target);
        changed = true;
    }
    return changed;
}

bool tj_opt_merge(Graph *graph)
{
    Reachable reachable;
    bool changed = false;
    if (!tj_find_reachable(graph, &reachable))
        return false;
    for (uint32_t i = 0; i < reachable.count; i++)
        changed |= merge_successors(graph, &reachable, reachable.blocks[i]);
    return changed;
}
