/* Adds preheaders, and recognises counters and exit tests. */
#include "opt/loops.h"

enum { MAX_PARAMS_SEARCHED = 32 };

LoopShape tj_loop_shape(const Graph *graph, uint32_t index)
{
    const Loop *loop = &graph->flow.cfg.loops[index];
    LoopShape shape = {.loop = loop, .header = graph->flow.cfg.order[loop->first]};
    uint32_t num_entries = 0;
    uint32_t count = num_incoming(graph, shape.header);
    for (uint32_t i = 0; i < count; i++) {
        Incoming incoming = incoming_of(graph, shape.header)[i];
        if (loop_has(graph, loop, incoming.from)) {
            shape.latch = incoming.from;
            shape.back_edge = incoming.edge;
        } else {
            num_entries++;
            shape.preheader = incoming.from;
            shape.entry_edge = incoming.edge;
        }
    }
    if (count - num_entries != 1)
        shape.latch = 0;
    if (num_entries != 1 || loop->is_irreducible ||
        op_at(graph, terminator_of(graph, shape.preheader))->code != OP_JUMP)
        shape.preheader = 0;
    return shape;
}

static void add_preheader(Graph *graph, const LoopShape *shape)
{
    uint32_t source = source_of(graph, first_op(graph, shape->header));
    const Incoming *incoming = incoming_of(graph, shape->header);
    /* Incoming edges are in the order of their blocks, so those from outside come first. */
    if (loop_has(graph, shape->loop, incoming[1].from)) {
        tj_graph_split_edge(graph, shape->entry_edge, source);
        return;
    }
    BlockId block = tj_graph_add_join(graph, shape->header, source);
    for (; block && !loop_has(graph, shape->loop, incoming->from); incoming++)
        edge_at(graph, incoming->edge)->target = block;
}

bool tj_prepare_loops(Graph *graph)
{
    if (!tj_graph_flow(graph, FLOW_EXACT) || graph->flow.cfg.num_loops == 1)
        return false;
    for (uint32_t loop = 1; loop < graph->flow.cfg.num_loops; loop++) {
        LoopShape shape = tj_loop_shape(graph, loop);
        if (!shape.preheader && !shape.loop->is_irreducible)
            add_preheader(graph, &shape);
    }
    return tj_graph_flow(graph, FLOW_EXACT);
}

bool tj_find_counter(const Graph *graph, const LoopShape *shape, Value param, Counter *counter)
{
    if (op_at(graph, param)->code != OP_PARAM || graph->nodes[param].block != shape->header ||
        !shape->latch || !shape->preheader)
        return false;
    List params = params_of(graph, shape->header);
    uint32_t index = 0;
    while (params.at[index] != param)
        if (++index == MAX_PARAMS_SEARCHED)
            return false;
    Value next = argument(graph, shape->back_edge, index);
    if (op_at(graph, next)->code != OP_ADD)
        return false;
    unsigned side = operand(graph, next, 0) != param;
    *counter = (Counter){param, argument(graph, shape->entry_edge, index),
                         operand(graph, next, !side), next, index};
    return operand(graph, next, side) == param && is_invariant(graph, shape->loop, counter->step);
}

bool tj_find_latch_test(const Graph *graph, const LoopShape *shape, ExitTest *test)
{
    Value last = terminator_of(graph, shape->latch);
    if (!shape->latch || op_at(graph, last)->code != OP_BRANCH)
        return false;
    Value compare = operand(graph, last, 0);
    if (op_at(graph, compare)->code != OP_ICMP)
        return false;
    unsigned side = is_invariant(graph, shape->loop, operand(graph, compare, 0));
    unsigned predicate = op_at(graph, compare)->aux;
    if (side)
        predicate = tj_predicate_swapped(OP_ICMP, predicate);
    if (shape->back_edge != block_at(graph, shape->latch)->first_edge)
        predicate = tj_predicate_negated(OP_ICMP, predicate);
    Value tested = operand(graph, compare, side);
    Value param = op_at(graph, tested)->code == OP_ADD ? operand(graph, tested, 0) : tested;
    *test = (ExitTest){
        .tested = tested, .bound = operand(graph, compare, !side), .predicate = predicate};
    return is_invariant(graph, shape->loop, test->bound) &&
           tj_find_counter(graph, shape, param, &test->counter) &&
           (tested == param || tested == test->counter.next);
}

bool tj_find_exit_test(const Graph *graph, const LoopShape *shape, ExitTest *test)
{
    return shape->latch == shape->header && tj_find_latch_test(graph, shape, test);
}

bool tj_loop_has_call(const Graph *graph, const Loop *loop)
{
    for (uint32_t i = loop->first; i < loop->end; i++)
        FOR_EACH_OP (graph, graph->flow.cfg.order[i], value)
            if (is_call_in_body(op_at(graph, value)))
                return true;
    return false;
}
