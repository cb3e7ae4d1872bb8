/* Counted loops and two-way choices, as blocks of the function's flat graph.
 *
 * A loop is rotated, so that each trip takes one branch:
 *
 *     if (!(lower < upper)) goto exit       left out when the bounds are known to allow a trip
 *     body(i, carried): ...
 *         if (i + step < upper) goto body
 *     exit(carried):
 */
#ifndef TJ_READ_LOOPS_FLOW_H
#define TJ_READ_LOOPS_FLOW_H

#include "read/loops/index.h"

typedef struct Loop {
    /* Set by the caller. All three have one integer type. */
    Val lower, upper, step;
    bool is_unsigned, is_affine;

    Val *params; /* the induction value, then the carried values */
    uint32_t num_carried;
    BlockId body, exit;
    bool has_guard;
} Loop;

static inline Loop tj_index_loop(const Reader *r, Value lower, Value upper, Value step)
{
    return (Loop){.lower = tj_val(r->index, lower),
                  .upper = tj_val(r->index, upper),
                  .step = tj_val(r->index, step)};
}

static inline Loop tj_counting_loop(Reader *r, Value count)
{
    return tj_index_loop(r, tj_i64(r, 0), count, tj_i64(r, 1));
}

bool tj_begin_loop(Reader *r, Loop *loop, Vals inits);
/* `carried` has the values for the next trip, and receives those after the loop. */
bool tj_end_loop(Reader *r, const Loop *loop, Vals *carried);

static inline Vals tj_loop_carried(const Loop *loop)
{
    return (Vals){loop->params + 1, loop->num_carried};
}

/* Code that runs only if a condition holds, and may change some machine values. */
typedef struct Guard {
    BlockId join;
    Value *values;
    uint32_t count;
} Guard;

/* The guarded code updates `values`; after tj_end_guard they hold whichever applies. */
Guard tj_begin_guard(Reader *r, Value condition, Value *values, uint32_t count);
void tj_end_guard(Reader *r, Guard guard);

static inline Successor tj_plain_edge(BlockId block)
{
    return (Successor){.block = block};
}

/* A loop whose body is region 0, and whose carried values are the op's results. */
bool tj_lower_loop(Reader *r, Operation *op, Loop *loop, Vals inits, const char *terminator);
/* Region 0 if the condition holds, else region 1, which may be empty. */
bool tj_lower_choice(Reader *r, Operation *op, Value condition, const char *terminator);
/* Reads a region that has no arguments and yields the op's result types, then jumps to `join`. */
bool tj_lower_arm(Reader *r, Operation *op, uint32_t region, const char *terminator, BlockId join);
/* Begins `join`, whose arguments are the op's results. */
bool tj_join_arms(Reader *r, Operation *op, BlockId join);

bool tj_check_against_results(Reader *r, const Operation *op, Vals values, const char *what);
bool tj_results(Reader *r, Operation *op, Vals values);

/* Syntax. */
bool tj_parse_arrow_types(Reader *r, Operation *op); /* optional `-> types` */
bool tj_parse_assignments(Reader *r, Operation *op); /* `(%argument = %operand, ...)` */
/* Optional `iter_args(...) -> types`. */
bool tj_parse_iter_args(Reader *r, Operation *op);
/* Gives the operands from `first` on the result types. */
bool tj_resolve_to_results(Reader *r, Operation *op, uint32_t first);
/* `(-> types)? region (else region)? attr-dict` */
bool tj_parse_choice(Reader *r, Operation *op);

/* Reads region 0, and then releases the stack memory that it has allocated. Stock MLIR lets a loop
 * keep that, so one that may carry it on, or that has an `llvm.alloca`, keeps it here too. */
bool tj_read_allocation_scope(Reader *r, Operation *op, RegionCall *body, bool is_loop);

#endif
