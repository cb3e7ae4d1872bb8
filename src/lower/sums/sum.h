/* Large ops that reduce into one output: products, convolutions, pooling. Each is rewritten as
 * smaller structured ops, which kernel/ then writes, and keeps the order of every sum.
 *
 *     stages.c    the way in
 *     floats.c    makes a product of narrow floats one of f32
 *     integers.c  makes a product of narrow integers one of groups, for the CPU's dot products
 *     dots.c      has the bodies for those
 *     copies.c    copies an input in another type or layout
 *     weights.c   packs an input for the tiles, and a constant one only once
 *     cuts.c      chooses blocks that stay in the caches
 *     blocks.c    walks them
 *     unknown.c   finds blocks in a product whose width is not known
 *
 * In a *product*, vectors run along the output's last loop, which moves just one input: the
 * *packed* one. The other's elements are spread over all the lanes, from wherever they lie. */
#ifndef TJ_LOWER_SUMS_SUM_H
#define TJ_LOWER_SUMS_SUM_H

#include "lower/kernel/nest.h"
#include "lower/tensor/kept.h"

enum { MAX_OPERANDS = 2 * MAX_ARRAYS, MANY_TRIPS = 1 << 20 };

typedef struct Parts {
    Body body, finish;
    uint32_t num_inputs; /* of the body */
    uint32_t has_start;
    uint32_t num_last; /* operands of the finish, with its output; 0 if there is none */
} Parts;

/* A structured op with all its operands in one list, and loops that may be taken in this order. It
 * is copied freely, so strides are replaced and never written to. */
typedef struct Sum {
    Lowerer *l;
    Parts parts;
    uint32_t num_loops, num_operands;
    LoopSet parallel, depth; /* the parallel loops come first, by their strides in the sums */
    bool is_distinct; /* the sums surely do not overlap each other; else that must be tested */
    bool has_depth;   /* surely, even if its trips are not known */
    Value trips[MAX_LOOPS];
    Access operands[MAX_OPERANDS]; /* the inputs, the sums, the start, and those of the finish */
} Sum;

/* The parallel loops of a product, by the inputs that they move. */
typedef struct Roles {
    int lane;
    uint32_t packed;       /* 0 or 1 */
    LoopSet columns, rows; /* which move only that input, and only the other */
} Roles;

/* ---- sum.c ---- */

/* False unless the op is such a sum. Its loops may be taken in the new order only if nothing
 * overlaps. */
bool tj_open_sum(Lowerer *l, const Structured *structured, Sum *sum);
Structured tj_sum_as_op(const Sum *sum); /* which lasts for the function */
bool tj_find_roles(const Sum *sum, Roles *roles);

static inline Access *tj_sums_of(const Sum *sum)
{
    return (Access *)&sum->operands[sum->parts.num_inputs];
}

static inline Access *tj_start_of(const Sum *sum)
{
    return sum->parts.has_start ? tj_sums_of(sum) + 1 : NULL;
}

static inline int64_t tj_trips_of(const Sum *sum, int loop)
{
    return tj_known_or(sum->l, sum->trips[loop], MANY_TRIPS);
}

/* In elements; DYNAMIC if it is not known. */
static inline int64_t tj_stride_of(const Sum *sum, const Access *access, int loop)
{
    return access->scalar.type ? 0 : tj_known_or(sum->l, access->strides[loop], DYNAMIC);
}

static inline int64_t tj_bytes_of(const Access *access)
{
    return (int64_t)access->element->size_bytes;
}

static inline int64_t tj_round_up(int64_t number, int64_t unit)
{
    return (number + unit - 1) / unit * unit;
}

LoopSet tj_loops_moving(const Sum *sum, const Access *access);
bool tj_are_known(const Sum *sum, LoopSet loops);
double tj_count_points(const Sum *sum, LoopSet loops); /* with MANY_TRIPS for what is not known */
int64_t tj_lanes_of(const Sum *sum);                   /* in a register of sums */

Value *tj_copy_strides(const Sum *sum, const Value *strides); /* of NULL, zeros */
/* Gives the loops dense strides from `stride` up, the last first. Returns the next. */
Value tj_make_dense(const Sum *sum, LoopSet loops, Value stride, Value *strides);
void tj_move_access(const Sum *sum, Access *access, int loop, Value count);
void tj_move_sum(Sum *sum, int loop, Value count);
/* Makes a parallel loop into one over as many runs of `size` as fit, and the next along a run. */
void tj_split_loop(Sum *sum, int loop, int64_t size);

/* An element-wise op over `loops`, whose last operand is the output. */
Structured tj_map_over(const Sum *sum, LoopSet loops, Body body, const Access *operands,
                       uint32_t count);
Structured tj_finish_as_op(const Sum *sum);
/* Takes away the start, or the finish. */
void tj_drop_start(Sum *sum);
void tj_drop_finish(Sum *sum);

/* ---- copies.c ---- */

/* What becomes of an input's elements in its copy. */
typedef struct Conversion {
    TypeRef element;
    /* For integers: so many neighbours along `loop` become one element, each in `lane`. */
    uint32_t group;
    int loop;
    TypeRef lane;
    bool is_unsigned; /* the input is */
    bool flips;       /* adds half the range, to change between signed and unsigned */
} Conversion;

static inline Conversion tj_plain_conversion(TypeRef element)
{
    return (Conversion){.element = element, .group = 1, .loop = NO_LOOP};
}

Body tj_float_cast_body(TypeRef element);
/* The sum's trips count groups, and `count` is the elements along Conversion.loop. */
void tj_convert(const Sum *sum, const Conversion *conversion, int64_t count, Access from,
                Access to);
/* A copy of all that the input reaches, with its loops in the same order and its windows still
 * overlapping. */
Access tj_converted(const Sum *sum, const Conversion *conversion, int64_t count, Access from,
                    Scratch *scratch);

/* ---- weights.c ---- */

typedef struct Packing {
    Roles roles;
    Conversion conversion;
    int64_t count; /* as for tj_convert */
    /* If not NULL, it makes `totals` from the packed input: a number for each column. */
    void (*total)(const Sum *sum, const struct Packing *packing, Access totals);
    void (*emit)(Sum *sum, const struct Packing *packing, Access totals); /* NULL for tj_emit_sum */
    const void *context;
} Packing;

bool tj_is_constant_input(const Sum *sum, const Access *input);
bool tj_can_pack(const Sum *sum, const Roles *roles);
/* Lays out the packed input in strips. Then calls `emit` for the whole ones, and for the rest. */
void tj_emit_packed(const Sum *sum, const Packing *packing);
/* Copies the small inputs that vectors would gather, as a depthwise convolution's filter. */
void tj_turn_inputs(Sum *sum, Scratch *scratch);

/* ---- dots.c ---- */

enum { GROUP_BYTES = 4 };

typedef struct Instruction {
    uint8_t code, lane;
    bool is_unsigned; /* its first factor is */
} Instruction;

/* It is its body's key. */
typedef struct Dot {
    Instruction instruction;
    uint8_t packed; /* the input that is the second factor */
} Dot;

bool tj_has_dot(Lowerer *l, Instruction instruction);
Body tj_dot_body(Lowerer *l, Dot dot);
int tj_choose_grouped_loop(const Sum *sum, const Access *spread, int64_t group);

/* ---- floats.c and integers.c: each is false if it has done nothing ---- */

bool tj_emit_narrow_floats(Sum *sum, const Roles *roles);
bool tj_emit_narrow_integers(Sum *sum, const Roles *roles);

/* ---- cuts.c and blocks.c ---- */

enum { MIN_PANEL_LINES = 4 }; /* side by side */

typedef struct Blocking {
    Roles roles;              /* with no columns unless it is a product */
    int64_t sizes[MAX_LOOPS]; /* of a block; 0 for a loop that is not cut */
    int64_t group[MAX_LOOPS]; /* the same for the rows whose sums are finished together */
    int64_t pitch;            /* of the panel, in elements; 0 if there is none */
    int64_t tile_rows;        /* not 0 if the next strip of the packed input is to be prefetched */
    bool cuts_depth;
} Blocking;

/* False if blocks would not pay. */
bool tj_choose_blocks(const Sum *sum, Blocking *blocking);
int64_t tj_strip_width(const Sum *sum, const Roles *roles);
void tj_emit_in_blocks(const Sum *sum, const Blocking *blocking);

/* ---- unknown.c ---- */

/* Takes the columns that it can, and leaves `structured` the rest. */
void tj_emit_wide_part(Sum *sum, Structured *structured);

/* ---- stages.c ---- */

void tj_emit_sum(const Sum *sum); /* with its inputs as they are */

#endif
