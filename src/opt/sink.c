/* Gives each branch and select a compare in its own block, which the stitcher fuses with
 * it. A compare that lives in a register costs three instructions more. */
#include "opt/passes.h"

static bool localize(Graph *graph, Value user)
{
    Value condition = operand(graph, user, 0);
    Op op = *op_at(graph, condition);
    if ((op.code != OP_ICMP && op.code != OP_FCMP) ||
        graph->nodes[condition].block == graph->nodes[user].block)
        return false;
    Value copy = tj_graph_add(graph, op, source_of(graph, condition));
    link_before(graph, copy, user);
    op_at(graph, user)->a = copy;
    return true;
}

bool tj_opt_sink(Graph *graph)
{
    Reachable reachable;
    if (!tj_find_reachable(graph, &reachable))
        return false;
    bool changed = false;
    for (uint32_t i = 0; i < reachable.count; i++) {
        BlockId block = reachable.blocks[i];
        FOR_EACH_OP (graph, block, value) {
            if (op_at(graph, value)->code == OP_SELECT)
                changed |= localize(graph, value);
        }
        if (op_at(graph, terminator_of(graph, block))->code == OP_BRANCH)
            changed |= localize(graph, terminator_of(graph, block));
    }
    return changed;
}
