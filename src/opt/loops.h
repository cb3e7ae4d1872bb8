/* The ways into and around each loop, and its counters. */
#ifndef TJ_OPT_LOOPS_H
#define TJ_OPT_LOOPS_H

#include "opt/graph.h"

typedef struct LoopShape {
    const Loop *loop;
    BlockId header;
    BlockId preheader; /* ends in a jump that is the only way in; 0 if the loop is irreducible */
    BlockId latch;     /* the source of the only back edge; 0 if there are several */
    uint32_t entry_edge, back_edge;
} LoopShape;

/* A parameter of the header that grows by the same amount on each trip. */
typedef struct Counter {
    Value param, start, step, next;
    uint32_t index; /* among the parameters */
} Counter;

/* The latch goes back to the header while `tested predicate bound`. */
typedef struct ExitTest {
    Counter counter;
    Value tested; /* the counter's `param` or `next` */
    Value bound;
    IntPredicate predicate;
} ExitTest;

/* Gives each reducible loop a preheader, and leaves the flow exact. False if there is no loop. */
bool tj_prepare_loops(Graph *graph);
bool tj_loop_has_call(const Graph *graph, const Loop *loop);
LoopShape tj_loop_shape(const Graph *graph, uint32_t index);
bool tj_find_counter(const Graph *graph, const LoopShape *shape, Value param, Counter *counter);
bool tj_find_latch_test(const Graph *graph, const LoopShape *shape, ExitTest *test);
/* The same, only for a loop of one block. */
bool tj_find_exit_test(const Graph *graph, const LoopShape *shape, ExitTest *test);

/* Blocks newer than the flow count as outside. */
static inline bool is_invariant(const Graph *graph, const Loop *loop, Value value)
{
    BlockId block = graph->nodes[value].block;
    return block >= graph->flow.num_blocks || !loop_has(graph, loop, block);
}

#endif
