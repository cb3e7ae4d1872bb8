/* Removes the ops and parameters that no effect depends on, cycles of them included. */
#include "opt/passes.h"

typedef struct Marker {
    Graph *graph;
    uint8_t *is_live;
    Value *stack;
    uint32_t depth;
} Marker;

static inline Value mark_live(void *user, Value value)
{
    Marker *marker = user;
    marker->stack[marker->depth] = value;
    marker->depth += !marker->is_live[value];
    marker->is_live[value] = true;
    return value;
}

/* Node.mark of a parameter is its index. */
static void mark_arguments(Marker *marker, Value param)
{
    const Graph *graph = marker->graph;
    BlockId block = graph->nodes[param].block;
    if (!terminator_of(graph, block))
        return;
    const Incoming *incoming = incoming_of(graph, block);
    for (uint32_t i = 0; i < num_incoming(graph, block); i++)
        if (is_present(graph, incoming[i]))
            mark_live(marker, argument(graph, incoming[i].edge, graph->nodes[param].mark));
}

static void mark_roots(Marker *marker, BlockId block)
{
    Graph *graph = marker->graph;
    List params = params_of(graph, block);
    for (uint32_t i = 0; i < params.count; i++)
        graph->nodes[params.at[i]].mark = i;
    FOR_EACH_OP (graph, block, value)
        if (op_at(graph, value)->effects & EFFECT_KEPT)
            mark_live(marker, value);
    mark_live(marker, terminator_of(graph, block));
}

static bool sweep(const Marker *marker, BlockId block)
{
    Graph *graph = marker->graph;
    List params = params_of(graph, block);
    bool changed = false;
    for (uint32_t i = 0; i < params.count && block != ENTRY_BLOCK; i++) {
        if (!marker->is_live[params.at[i]]) {
            make_alias(graph, params.at[i], 0);
            changed = true;
        }
    }
    if (changed)
        tj_graph_drop_params(graph, block);
    FOR_EACH_OP (graph, block, value) {
        const Op *op = op_at(graph, value);
        if (!marker->is_live[op->code == OP_RESULT ? op->a : value]) {
            unlink_op(graph, value);
            changed = true;
        }
    }
    return changed;
}

bool tj_opt_dead(Graph *graph)
{
    uint32_t num_ops = graph->builder.function.num_ops;
    Marker marker = {.graph = graph,
                     .is_live = TJ_NEW_ZEROED(&graph->scratch, uint8_t, num_ops),
                     .stack = TJ_NEW(&graph->scratch, Value, num_ops + 1)};
    if (!tj_graph_flow(graph, FLOW_PRUNED))
        return false;
    const Cfg *cfg = &graph->flow.cfg;
    for (uint32_t i = 0; i < cfg->num_ordered; i++)
        mark_roots(&marker, cfg->order[i]);
    while (marker.depth) {
        Value value = marker.stack[--marker.depth];
        if (op_at(graph, value)->code == OP_PARAM)
            mark_arguments(&marker, value);
        else
            visit_operands(graph, value, mark_live, &marker);
    }
    bool changed = false;
    for (uint32_t i = 0; i < cfg->num_ordered; i++)
        changed |= sweep(&marker, cfg->order[i]);
    return changed;
}
