/* The passes. Each returns whether it changed the graph; docs/passes.md says what each is for. */
#ifndef TJ_OPT_PASSES_H
#define TJ_OPT_PASSES_H

#include "opt/graph.h"

/* X(NAME, name, function). Those without a function are parts of `simplify`. */
#define TJ_PASSES(X)                                                                               \
    X(PLAN, "plan", NULL) /* of tensors, as they are read */                                       \
    X(PROMOTE, "promote", tj_opt_promote)                                                          \
    X(INLINE, "inline", tj_opt_inline)                                                             \
    X(SIMPLIFY, "simplify", tj_opt_simplify)                                                       \
    X(FOLD, "fold", NULL)                                                                          \
    X(CSE, "cse", NULL)                                                                            \
    X(LOADS, "loads", NULL)                                                                        \
    X(DEAD, "dead", tj_opt_dead)                                                                   \
    X(THREAD, "thread", tj_opt_thread)                                                             \
    X(SELECT, "select", tj_opt_select)                                                             \
    X(MERGE, "merge", tj_opt_merge)                                                                \
    X(EXPAND, "expand", tj_opt_expand)                                                             \
    X(ROTATE, "rotate", tj_opt_rotate)                                                             \
    X(UNROLL, "unroll", tj_opt_unroll)                                                             \
    X(HOIST, "hoist", tj_opt_hoist)                                                                \
    X(REPEAT, "repeat", tj_opt_repeat)                                                             \
    X(VECTORIZE, "vectorize", tj_opt_vectorize)                                                    \
    X(CARRY, "carry", tj_opt_carry)                                                                \
    X(REDUCE, "reduce", tj_opt_reduce)                                                             \
    X(SCHEDULE, "schedule", tj_opt_schedule)                                                       \
    X(SINK, "sink", tj_opt_sink)

typedef enum Pass {
#define X(id, name, function) PASS_##id,
    TJ_PASSES(X)
#undef X
        NUM_PASSES
} Pass;

typedef bool PassFunction(Graph *graph);

PassFunction tj_opt_promote, tj_opt_inline, tj_opt_simplify, tj_opt_dead, tj_opt_thread,
    tj_opt_select, tj_opt_merge, tj_opt_expand, tj_opt_rotate, tj_opt_unroll, tj_opt_hoist,
    tj_opt_vectorize, tj_opt_repeat, tj_opt_carry, tj_opt_reduce, tj_opt_schedule, tj_opt_sink;

/* Whether a loop that `unroll` could write out is better left to `vectorize`. */
bool tj_short_loop_suits_vectors(Graph *graph, uint32_t loop);
/* `repeat`, for a loop that `vectorize` has left as it was. */
bool tj_repeat_scalar_loop(Graph *graph, uint32_t loop);

static inline bool is_enabled(const Graph *graph, Pass pass)
{
    return !(graph->disabled >> pass & 1);
}

#endif
