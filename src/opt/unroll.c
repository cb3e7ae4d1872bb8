/* Writes out every trip of a one-block loop that makes a few. The copies go before the block, which
 * stays as the last trip, so the uses after the loop need no change. */
#include "ir/fold.h"
#include "opt/loops.h"
#include "opt/passes.h"

enum { MIN_VECTOR_TRIPS = 8, MAX_TRIPS = 16, MAX_UNROLLED_OPS = 320, BASE_GROWTH = 2000 };

/* 0 if it is unknown or above `limit`. */
static uint32_t count_trips(Graph *graph, const ExitTest *test, uint32_t limit)
{
    int64_t position;
    int64_t step;
    int64_t bound;
    if (!is_const(graph, test->counter.start, &position) ||
        !is_const(graph, test->counter.step, &step) || !is_const(graph, test->bound, &bound))
        return 0;
    for (uint32_t trips = 1; trips <= limit; trips++) {
        int64_t next = tj_sign_extend(type_of(graph, test->tested),
                                      (int64_t)((uint64_t)position + (uint64_t)step));
        if (!tj_compare_ints(test->predicate, test->tested == test->counter.next ? next : position,
                             bound))
            return trips;
        position = next;
    }
    return 0;
}

static uint32_t body_size(const Graph *graph, BlockId block)
{
    uint32_t size = params_of(graph, block).count;
    FOR_EACH_OP (graph, block, value)
        size += op_at(graph, value)->code == OP_CALL ? MAX_UNROLLED_OPS / 4 : 1;
    return size;
}

static void unroll(Graph *graph, const LoopShape *shape, uint32_t trips)
{
    BlockId block = shape->header;
    graph->cursor = terminator_of(graph, shape->preheader);
    while (--trips) {
        List params = params_of(graph, block);
        for (uint32_t i = 0; i < params.count; i++)
            graph->nodes[params.at[i]].mark = argument(graph, shape->entry_edge, i);
        tj_graph_copy_body(graph, block);
        ListId args = tj_graph_copy_list(graph, block, edge_at(graph, shape->back_edge)->args);
        edge_at(graph, shape->entry_edge)->args = args;
    }
    tj_graph_take_edge(graph, block, shape->back_edge == block_at(graph, block)->first_edge);
}

bool tj_opt_unroll(Graph *graph)
{
    if (!tj_prepare_loops(graph))
        return false;
    uint64_t budget = (uint64_t)BASE_GROWTH + graph->builder.function.num_ops;
    for (uint32_t loop = 1; loop < graph->flow.cfg.num_loops; loop++) {
        LoopShape shape = tj_loop_shape(graph, loop);
        ExitTest test;
        uint32_t trips =
            tj_find_exit_test(graph, &shape, &test) ? count_trips(graph, &test, MAX_TRIPS) : 0;
        uint64_t size = trips ? (uint64_t)(trips - 1) * body_size(graph, shape.header) : 0;
        if (!trips || size > MAX_UNROLLED_OPS || size > budget)
            continue;
        if (graph->may_keep_short_loops && trips >= MIN_VECTOR_TRIPS &&
            tj_short_loop_suits_vectors(graph, loop)) {
            graph->has_short_loops = true;
            continue;
        }
        budget -= size;
        unroll(graph, &shape, trips);
    }
    return graph->flow_state != FLOW_EXACT;
}
