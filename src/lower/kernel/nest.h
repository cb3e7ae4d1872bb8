/* A structured op as the schemes see it: arrays, and loops whose order may change. No scheme knows
 * an op by name, or more of its body than Body tells.
 *
 * Trips and strides are machine values, so the same code serves known and unknown sizes: what is
 * known folds away. A nest is also a cursor. Walking a loop moves it, and ending that restores it.
 *
 *     lanes.c    chooses the lane loop
 *     plan.c     chooses the tile and the blocks
 *     strips.c   walks blocks, and strips of vectors along the lane loop
 *     panel.c    copies a product's inputs for a strip
 *     tile.c     applies the body to rows by vectors, with the sums in registers
 *     fold.c     takes vectors along a reduced loop instead */
#ifndef TJ_LOWER_KERNEL_NEST_H
#define TJ_LOWER_KERNEL_NEST_H

#include "lower/flow.h"
#include "lower/kernel/kernel.h"

/* An op with more runs as plain loops. */
enum { MAX_LOOPS = 10, MAX_ARRAYS = 20, MAX_OUTPUTS = 4 };
enum { NO_LOOP = -1, MAX_PIECES = 8, MAX_SUMS = 16 * MAX_OUTPUTS, MAX_STAGES = 4 };

enum { LINE_BYTES = 64 }; /* of a cache */

typedef uint32_t LoopSet; /* a bit for each loop */

static inline LoopSet tj_loop_bit(int loop)
{
    return loop == NO_LOOP ? 0 : (LoopSet)1 << loop;
}

static inline int tj_first_loop(LoopSet loops)
{
    return loops ? __builtin_ctz(loops) : NO_LOOP;
}

static inline int tj_last_loop(LoopSet loops)
{
    return loops ? 31 - __builtin_clz(loops) : NO_LOOP;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `loop`
#define FOR_EACH_LOOP(loop, set)                                                                   \
    for (int loop = 0; (loop) < MAX_LOOPS; (loop)++)                                               \
        if ((set) >> (loop) & 1)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct Array {
    TypeRef element;
    TypedValue scalar;         /* as in Access; then no loop moves it */
    LoopSet loops;             /* that move it */
    Value strides[MAX_LOOPS];  /* in bytes */
    const Value *lane_offsets; /* if not NULL, where each lane lies, whatever the stride */
    bool is_panel;             /* a strip's vectors lie end to end, even those that overlap */
} Array;

typedef struct Point {
    Address addresses[MAX_ARRAYS];
    Value indices[MAX_LOOPS];
} Point;

typedef struct LoopNest {
    Lowerer *l;
    const Body *body;
    uint32_t num_loops, num_inputs, num_arrays; /* the outputs follow the inputs */
    Array arrays[MAX_ARRAYS];
    /* Those that move the outputs come first, the longest stride first if that is known. The
     * reduced ones keep their order. A loop of one trip is in neither set. */
    LoopSet parallel, reduced;
    Value trips[MAX_LOOPS];
    uint8_t positions[MAX_LOOPS]; /* of each loop among the op's own */
    Point at;
    TypedValue start; /* if it has a type, what the tiles' sums are at first */
    TypedValues sums; /* which each walk carries */
} LoopNest;

static inline Value tj_least(Lowerer *l, Value a, Value b)
{
    return tj_ir_select(&l->ir, tj_index_compare(l, ICMP_SLT, a, b), a, b);
}

static inline Value tj_greatest(Lowerer *l, Value a, Value b)
{
    return tj_ir_select(&l->ir, tj_index_compare(l, ICMP_SGT, a, b), a, b);
}

static inline Value tj_both(Lowerer *l, Value a, Value b)
{
    return tj_ir_binary(&l->ir, OP_AND, a, b);
}

static inline Value tj_true(Lowerer *l)
{
    return tj_ir_const(&l->ir, TY_I1, -1);
}

static inline int64_t tj_known_or(const Lowerer *l, Value value, int64_t otherwise)
{
    int64_t known;
    return tj_is_const(l, value, &known) ? known : otherwise;
}

/* ---- nest.c ---- */

/* False if the op is past the limits above, or if different loops move its outputs. */
bool tj_open_nest(Lowerer *l, const Structured *structured, LoopNest *nest);
/* The parallel or reduced loops that move the same arrays as `loop`, which is among them. */
LoopSet tj_loops_like(const LoopNest *nest, int loop);

typedef enum Verdict { NEVER, PERHAPS, SURELY } Verdict;

/* Whether a step of `outer` is `trips` steps of `inner`. */
Verdict tj_carries_on(const Lowerer *l, Value outer, Value inner, Value trips);
/* Gives `inner` the trips of `outer`, where the I1 `holds`. */
void tj_join_loops(LoopNest *nest, int outer, int inner, Value holds);
/* Joins to `inner` each of `outers`, from the last, for as long as every array carries on. */
void tj_merge_loops(LoopNest *nest, LoopSet outers, int inner);

/* ---- walk.c ---- */

Address tj_moved(const LoopNest *nest, uint32_t array, Address from, int loop, Value count);
void tj_move(LoopNest *nest, int loop, Value count);

typedef struct Walk {
    LoopNest *nest;
    int loop;
    Value position, step; /* in trips of the loop, from where the nest was */
    Value end;
    BlockId body; /* 0 if there is just one trip */
    BlockId exit;
    bool has_guard;
    Point before;
    Value trips_before;
} Walk;

/* It takes the loop itself to have a trip. False if it surely has none from `first` to `end`, or
 * after an error. Otherwise the walk must be ended. */
bool tj_begin_walk(LoopNest *nest, Walk *walk, int loop, Value first, Value end, Value step);
void tj_end_walk(const Walk *walk);

typedef struct Walks {
    Walk at[MAX_LOOPS];
    uint32_t count;
} Walks;

void tj_begin_walks(LoopNest *nest, Walks *walks, LoopSet loops);
/* Walks blocks of at most `room` iterations of the loops together, in their order. Meanwhile the
 * nest's trips are those of the block. The last loop is cut at a multiple of `unit`. */
void tj_begin_blocks(LoopNest *nest, Walks *walks, LoopSet loops, int64_t room, int64_t unit);
void tj_end_walks(const Walks *walks);

/* One loop, walked by steps of each size in turn for as long as they fit. NO_LOOP has one trip. */
typedef struct Stages {
    LoopNest *nest;
    int loop;
    uint32_t sizes[MAX_STAGES]; /* 0 for none */
    uint32_t next, size;
    Value done;
    Walk walk;
} Stages;

/* Steps of `size`, and then one of all the rest if that is known. If not, the rest goes one trip at
 * a time, or with `by_halves` by four, two and one. */
void tj_plan_stages(LoopNest *nest, Stages *stages, int loop, uint32_t size, bool by_halves);
/* Ends any stage and begins the next, or returns false. */
bool tj_next_stage(Stages *stages);

/* A choice between two pieces of code, of which a known condition leaves only one. The first two
 * functions say whether to write theirs, and all three must be called. */
typedef struct Branches {
    Value condition;
    BlockId otherwise, join;
} Branches;

bool tj_begin_then(Lowerer *l, Branches *branches, Value condition);
bool tj_begin_else(Lowerer *l, const Branches *branches);
void tj_end_branches(Lowerer *l, const Branches *branches);

/* ---- overlap.c ---- */

/* An I1: that no element of an output is reached in two ways, so that iterations may be reordered.
 */
Value tj_is_independent(const LoopNest *nest, bool may_overlap);

/* ---- plain.c ---- */

enum {
    PLAIN_UNROLLED = 1,  /* every trip count is a constant, and is written out */
    PLAIN_KEEPS_SUMS = 2 /* nothing else sees the outputs, so they may stay in registers */
};

void tj_write_plain_loops(Lowerer *l, const Structured *structured, unsigned flags);

/* ---- simplify.c ---- */

/* The same op with arrays of its own in Lowerer.local, and with as few loops as keep its order. */
bool tj_simplify_structured(Lowerer *l, const Structured *from, Structured *to);
/* Changes a simplified op as if each memref of unknown strides were dense along its last dimension.
 * Returns an I1 that says whether they are. */
Value tj_assume_unit_strides(Lowerer *l, Structured *structured);

/* ---- kernel.c ---- */

/* Writes the op at the current place. Returns whether the passes can leave its loops alone. */
typedef bool KernelWriter(Lowerer *l, const Structured *structured);
/* The op's arrays must last for the function. It has no finish, and any start is a scalar. */
bool tj_call_kernel(Lowerer *l, const Structured *structured, KernelWriter *write);

/* ---- schemes.c ---- */

KernelWriter tj_write_structured;
/* For a product whose inputs are in the cache, and lie well. A third input is only prefetched. */
KernelWriter tj_write_product_block;
KernelWriter tj_write_in_order; /* as plain loops */
/* Writes it only if it is so small that it needs no loop. */
bool tj_write_if_tiny(Lowerer *l, const Structured *structured);
/* A guess where some trips are not known. */
double tj_count_iterations(const Lowerer *l, const Structured *structured);

/* ---- sums/stages.c: each as an element-wise op ---- */

bool tj_emit_start(Lowerer *l, const Structured *structured);
bool tj_emit_finish(Lowerer *l, const Structured *structured);

#endif
