/* Removes the ops and parameters that no effect depends on, cycles of them included. */
#include "opt/passes.h"

/* Blocks are walked backwards, so a value's uses come before it, except along back edges. What
 * those turn out to need is revived afterwards. */
typedef struct Marker {
    Graph *graph;
    bool *is_live;
    Value *doomed; /* ops and parameters that the walk found no use for */
    uint32_t num_doomed;
    TJ_ARRAY(Value) revived;
} Marker;

static inline Value mark_live(void *user, Value value)
{
    ((Marker *)user)->is_live[value] = true;
    return value;
}

static Value revive(void *user, Value value)
{
    Marker *marker = user;
    if (!marker->is_live[value])
        (void)TJ_PUSH(&marker->graph->scratch, marker->revived, value);
    return mark_live(marker, value);
}

/* Node.mark of a parameter is its index. */
static void mark_arguments(Marker *marker, Value param, bool has_passed_all)
{
    const Graph *graph = marker->graph;
    BlockId block = graph->nodes[param].block;
    const Incoming *incoming = incoming_of(graph, block);
    const CfgBlock *blocks = graph->flow.cfg.blocks;
    for (uint32_t i = 0; i < num_incoming(graph, block); i++) {
        if (!is_present(graph, incoming[i]))
            continue;
        Value arg = argument(graph, incoming[i].edge, graph->nodes[param].mark);
        if (has_passed_all || blocks[incoming[i].from].position >= blocks[block].position)
            revive(marker, arg);
        else
            mark_live(marker, arg);
    }
}

static void walk_block(Marker *marker, BlockId block)
{
    Graph *graph = marker->graph;
    Value last = terminator_of(graph, block);
    Value value = last;
    do {
        if (marker->is_live[value] || op_at(graph, value)->effects & EFFECT_KEPT)
            visit_operands(graph, mark_live(marker, value), mark_live, marker);
        else
            marker->doomed[marker->num_doomed++] = value;
        value = graph->nodes[value].prev;
    } while (value != last);
    List params = params_of(graph, block);
    for (uint32_t i = 0; i < params.count; i++) {
        graph->nodes[params.at[i]].mark = i;
        if (marker->is_live[params.at[i]])
            mark_arguments(marker, params.at[i], false);
        else if (block != ENTRY_BLOCK)
            marker->doomed[marker->num_doomed++] = params.at[i];
    }
}

static bool sweep(const Marker *marker)
{
    Graph *graph = marker->graph;
    bool changed = false;
    BlockId pending = 0; /* it has lost parameters, which are adjacent in the list */
    for (uint32_t i = 0; i < marker->num_doomed; i++) {
        Value value = marker->doomed[i];
        const Op *op = op_at(graph, value);
        if (marker->is_live[op->code == OP_RESULT ? op->a : value])
            continue;
        changed = true;
        if (op->code != OP_PARAM) {
            unlink_op(graph, value);
            continue;
        }
        if (pending && pending != graph->nodes[value].block)
            tj_graph_drop_params(graph, pending);
        pending = graph->nodes[value].block;
        make_alias(graph, value, 0);
    }
    if (pending)
        tj_graph_drop_params(graph, pending);
    return changed;
}

bool tj_opt_dead(Graph *graph)
{
    uint32_t num_ops = graph->builder.function.num_ops;
    Marker marker = {.graph = graph,
                     .is_live = TJ_NEW_ZEROED(&graph->scratch, bool, num_ops),
                     .doomed = TJ_NEW(&graph->scratch, Value, num_ops)};
    if (!tj_graph_flow(graph, FLOW_PRUNED))
        return false;
    for (uint32_t i = graph->flow.cfg.num_ordered; i--;)
        if (terminator_of(graph, graph->flow.cfg.order[i]))
            walk_block(&marker, graph->flow.cfg.order[i]);
    while (marker.revived.count) {
        Value value = marker.revived.at[--marker.revived.count];
        if (op_at(graph, value)->code != OP_PARAM)
            visit_operands(graph, value, revive, &marker);
        else if (terminator_of(graph, graph->nodes[value].block))
            mark_arguments(&marker, value, true);
    }
    return !graph_failed(graph) && sweep(&marker);
}
