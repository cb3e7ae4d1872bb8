/* Counted loops and two-way choices, as blocks of the function's flat graph.
 *
 * A loop is rotated, so that each trip takes one branch:
 *
 *     if (!(lower < upper)) goto exit       left out when the bounds are known to allow a trip
 *     body(i, carried): ...
 *         if (i + step < upper) goto body
 *     exit(carried):
 */
#ifndef TJ_LOWER_FLOW_H
#define TJ_LOWER_FLOW_H

#include "lower/index.h"

typedef struct CountedLoop {
    /* Set by the caller. All three have one integer type. */
    TypedValue lower, upper, step;
    bool is_unsigned, is_affine;

    TypedValue *params; /* the induction value, then the carried values */
    uint32_t num_carried;
    BlockId body, exit;
    bool has_guard;
} CountedLoop;

static inline CountedLoop tj_index_loop(const Lowerer *l, Value lower, Value upper, Value step)
{
    return (CountedLoop){.lower = tj_typed(l->index, lower),
                         .upper = tj_typed(l->index, upper),
                         .step = tj_typed(l->index, step)};
}

static inline CountedLoop tj_counting_loop(Lowerer *l, Value count)
{
    return tj_index_loop(l, tj_i64(l, 0), count, tj_i64(l, 1));
}

bool tj_begin_loop(Lowerer *l, CountedLoop *loop, TypedValues inits);
/* `carried` has the values for the next trip, and receives those after the loop. */
bool tj_end_loop(Lowerer *l, const CountedLoop *loop, TypedValues *carried);

static inline TypedValues tj_loop_carried(const CountedLoop *loop)
{
    return (TypedValues){loop->params + 1, loop->num_carried};
}

/* Code that runs only if a condition holds, and may change some machine values. */
typedef struct Guard {
    BlockId join;
    Value *values;
    uint32_t count;
} Guard;

/* The guarded code updates `values`; after tj_end_guard they hold whichever applies. */
Guard tj_begin_guard(Lowerer *l, Value condition, Value *values, uint32_t count);
/* The same for code that runs unless a condition holds, as it nearly always does. */
Guard tj_begin_rare_guard(Lowerer *l, Value is_usual, Value *values, uint32_t count);
void tj_end_guard(Lowerer *l, Guard guard);

static inline Successor tj_plain_edge(BlockId block)
{
    return (Successor){.block = block};
}

/* A loop whose body is region 0, and whose carried values are the op's results. */
bool tj_lower_loop(Lowerer *l, Operation *op, CountedLoop *loop, TypedValues inits,
                   const char *terminator);
/* Region 0 if the condition holds, else region 1, which may be empty. */
bool tj_lower_choice(Lowerer *l, Operation *op, Value condition, const char *terminator);
/* Reads a region that has no arguments and yields the op's result types, then jumps to `join`. */
bool tj_lower_arm(Lowerer *l, Operation *op, uint32_t region, const char *terminator, BlockId join);
/* Begins `join`, whose arguments are the op's results. */
bool tj_join_arms(Lowerer *l, Operation *op, BlockId join);

bool tj_check_against_results(Lowerer *l, const Operation *op, TypedValues values,
                              const char *what);
bool tj_results(Lowerer *l, Operation *op, TypedValues values);

/* Reads region 0, and then releases the stack memory that it has allocated. Stock MLIR lets a loop
 * keep that, so one that may carry it on, or that has an `llvm.alloca`, keeps it here too. */
bool tj_read_allocation_scope(Lowerer *l, Operation *op, RegionCall *body, bool is_loop);

/* nest.c: a parallel loop is a nest, first dimension outermost, which is also the order of MLIR's
 * own sequential lowering. If it carries nothing, threads may share one of its dimensions. */
typedef struct Nest {
    CountedLoop *loops;
    uint32_t depth;
    bool is_affine;
    bool shows_carried; /* they are the body's last arguments */
    TypedValues
        carried; /* the initial values, then those of the innermost trip, then the results */
    /* For one that carries nothing: the body's last arguments, and the memory that they show. */
    TypedValues shown;
    const struct View *outputs;
} Nest;

bool tj_plan_nest(Lowerer *l, Nest *nest, const TypedValue *bounds, uint32_t depth);
bool tj_read_nest_body(Lowerer *l, Operation *op, Nest *nest, const char *terminator,
                       TypedValues *yielded);
bool tj_end_nest(Lowerer *l, Operation *op, const Nest *nest, TypedValues next);
bool tj_unequal_bounds(Lowerer *l);

#endif
