/* Vectors of any shape and element type, for every dialect that has them.
 *
 * A vector is a list of rows, one for each position in its outer dimensions. A row is *packed* into
 * parts, as simd/simd.h describes. With registers of 16 bytes, vector<2x6xf32> has four:
 *
 *     | 0 1 2 3 | 4 5 - - | 6 7 8 9 | 10 11 - - |
 *
 * An i1 is a byte of all ones or all zeros, and another odd integer is as it would be in a general
 * register. When rows have one element, an element is wider than 64 bits, or the CPU has no vector
 * registers, the parts are simply those of each element in turn. Elements are numbered in row-major
 * order, as drawn.
 *
 * Functions on TypedValues trust their types. */
#ifndef TJ_LOWER_VECTOR_VECTOR_H
#define TJ_LOWER_VECTOR_VECTOR_H

#include "lower/combine.h"
#include "lower/descriptor.h"
#include "lower/lower.h"
#include "simd/simd.h"

typedef struct Lanes {
    Type type;      /* of a lane; TY_VOID when rows are not packed */
    Type reg;       /* of a part */
    uint32_t bytes; /* from one element to the next, in a register or when spilled */
    uint32_t per_part, row_length, parts_per_row, num_rows;
} Lanes;

/* How a row was made. Its users can often do better with that, and then its parts go unused. */
typedef struct RowOrigin {
    Row row;
    enum {
        MADE_SOMEHOW,
        MADE_OF_MASK,   /* i1s, from `source`, which is a mask as simd.h has them */
        MADE_OF_PREFIX, /* i1s, of which the first `count` are true; that is a signed I64 */
        MADE_BY_EXTENDING,
        MADE_BY_EXTENDING_I1, /* `source` is their bytes */
    } how;
    bool is_signed;
    Row source;
    Value count;
} RowOrigin;

/* The same for a vector that tj_pick made. */
typedef struct KnownPicks {
    TypedValue result, a, b;
    const int64_t *picks;
} KnownPicks;

enum { NUM_ROW_ORIGINS = 64 };

typedef struct VectorState {
    Simd simd;
    bool knows_rows;
    RowOrigin rows[NUM_ROW_ORIGINS]; /* some of this function's, by their first part */
    KnownPicks last_picks;           /* whose rows leave lanes unused */
} VectorState;

/* Once there is a native vector type. */
static inline Simd *tj_simd_of(const Lowerer *l)
{
    return &((VectorState *)l->vectors)->simd;
}

/* known.c */

/* Done with the first vector type, so that nothing else needs to ask whether there is a state. */
bool tj_prepare_vectors(Lowerer *l);
void tj_forget_vectors(Lowerer *l); /* as a function begins, if there is a state */
void tj_remember_row(Lowerer *l, RowOrigin known);
RowOrigin tj_recall_row(Lowerer *l, Row row);

/* lanes.c */

/* Of a packed vector, which must outlive it. */
Row tj_packed_row(const TypedValue *vector, uint32_t index);
/* Copies a row's parts into those of a vector under construction. */
void tj_put_packed_row(Lowerer *l, Value *parts, uint32_t index, Row row);

Lanes tj_lanes(TypeRef vector);
/* The lane type, if lanes hold exactly the element, so that SIMD arithmetic applies; or TY_VOID. */
Type tj_exact_lane(TypeRef vector);
/* NULL after an error, which it is to be too long for registers. */
TypeRef tj_native_vector(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape);

static inline TypeRef tj_row_type(Lowerer *l, TypeRef element, uint64_t length)
{
    return tj_native_vector(l, element, 1, (int64_t[]){(int64_t)length});
}

bool tj_check_integer(Lowerer *l, TypeRef type);
bool tj_check_vector(Lowerer *l, TypeRef type);
bool tj_check_row(Lowerer *l, TypeRef type); /* a vector of one dimension */
bool tj_same_shape(TypeRef a, TypeRef b);
/* Fails unless `type` is `wanted`, which may be NULL after an error. */
bool tj_check_type(Lowerer *l, TypeRef type, TypeRef wanted);
bool tj_check_mask(Lowerer *l, TypeRef mask, TypeRef vector);

TypedValue tj_get_lane(Lowerer *l, TypedValue vector, uint32_t index);
TypedValue tj_set_lane(Lowerer *l, TypedValue vector, uint32_t index, TypedValue element);
/* In a vector of one row, at a position in range that need not be a constant. */
TypedValue tj_set_lane_at(Lowerer *l, TypedValue row, Value position, TypedValue element);
/* An element with no type is unspecified. */
TypedValue tj_vector_of(Lowerer *l, TypeRef type, const TypedValue *elements);
TypedValue tj_splat(Lowerer *l, TypeRef type, TypedValue element);
TypedValue tj_step_vector(Lowerer *l, TypeRef type); /* 0, 1, 2... */
bool tj_is_constant_vector(Lowerer *l, TypedValue vector);
/* Row `row`, as a vector of type `type`. */
TypedValue tj_get_row(Lowerer *l, TypedValue vector, TypeRef type, uint32_t row);
/* Copies a row's parts into those of a vector under construction. */
void tj_put_row(Value *parts, uint32_t row, TypedValue value);

/* A copy of the parts in the frame, so that a position can be computed at run time. */
Value tj_spill_memory(Lowerer *l, TypeRef type);
void tj_spill_at(Lowerer *l, TypedValue vector, Value address);
Value tj_spill(Lowerer *l, TypedValue vector);
TypedValue tj_unspill(Lowerer *l, TypeRef type, Value address);
Value tj_spilled_row(Lowerer *l, TypeRef type, Value address, Value row);
TypedValue tj_get_spilled(Lowerer *l, TypeRef type, Value row_address, Value index);
void tj_set_spilled(Lowerer *l, TypeRef type, Value row_address, Value index, TypedValue element);
/* A position out of range gives poison, so it may be any position that is safe to use. */
Value tj_clamp_position(Lowerer *l, Value position, int64_t length);

/* shuffle.c */

enum { NO_PICK = -1 };

/* Room for one pick for each element of `type`; NULL if that is, or after an error. */
int64_t *tj_new_picks(Lowerer *l, TypeRef type);
/* Element k of the result is element picks[k] of `a` followed by `b`. */
TypedValue tj_pick(Lowerer *l, TypeRef type, TypedValue a, TypedValue b, const int64_t *picks);
/* Element (i, j...) of the result is element `first + i * strides[0] + j * strides[1]...`. */
TypedValue tj_pick_strided(Lowerer *l, TypeRef type, TypedValue source, int64_t first,
                           const int64_t *strides);
/* Consecutive elements from `first` on, in any shape. */
TypedValue tj_pick_run(Lowerer *l, TypeRef type, TypedValue source, int64_t first);
/* The opposite of tj_pick_strided: `whole`, with those elements replaced. */
TypedValue tj_place_strided(Lowerer *l, TypedValue whole, TypedValue piece, int64_t first,
                            const int64_t *strides);
TypedValue tj_place_run(Lowerer *l, TypedValue whole, TypedValue piece, int64_t first);
TypedValue tj_transpose(Lowerer *l, TypedValue matrix); /* of two dimensions */
TypedValue tj_interleave(Lowerer *l, TypeRef type, TypedValue a, TypedValue b);
TypedValue tj_deinterleave(Lowerer *l, TypeRef type, TypedValue source, unsigned parity);
void tj_row_major_strides(TypeRef vector, int64_t *strides);

/* masks.c */

Row tj_mask_of_bytes(Lowerer *l, Row bytes, Type lane);
/* One row of a packed vector of i1, as a mask for lanes as wide as `lane`. */
Row tj_mask_of_row(Lowerer *l, const TypedValue *mask, uint32_t index, Type lane);
/* The opposite, into the parts of a vector under construction. */
void tj_put_mask(Lowerer *l, Value *parts, uint32_t index, Row mask);
/* SIMD_AND, SIMD_OR or SIMD_XOR. False if the bytes will do as well. */
bool tj_combine_masks(Lowerer *l, unsigned code, const TypedValue *masks, TypedValue *result);
/* In each row, the first `count` elements are true. It is a signed I64. */
TypedValue tj_prefix_mask(Lowerer *l, TypeRef type, Value count);
/* The same in every dimension. */
TypedValue tj_box_mask(Lowerer *l, TypeRef type, const Value *counts);
/* The count that a row was lately made from by tj_prefix_mask; or 0. */
Value tj_prefix_length(Lowerer *l, TypedValue mask);
Value tj_all_true(Lowerer *l, TypedValue mask);
/* An I64 with a bit for each of up to 64 elements. The bits past them are unspecified. */
Value tj_mask_bits(Lowerer *l, TypedValue mask);

/* convert.c */

/* False, having built nothing, if SIMD instructions cannot do it. */
bool tj_simd_cast(Lowerer *l, CastOp code, TypedValue source, TypeRef type, TypedValue *result);

/* memory.c */

/* Whether elements lie in memory one after another as they would in an array. */
bool tj_is_array_like(TypeRef vector);
/* Between a vector and a vector or scalar of as many bits. */
TypedValue tj_bitcast_vector(Lowerer *l, TypedValue source, TypeRef type);

/* packed.c */

/* Whether the CPU has the op for vectors of f16 itself. */
bool tj_has_half_arithmetic(Lowerer *l, FloatOp code, TypeRef vector);
/* Lowers an elementwise op part by part. False if the CPU has nothing for that. */
bool tj_lower_packed(Lowerer *l, const Operation *op, TypedValue *result);

/* elementwise.c */

/* For a row with TRAIT_TAKES_VECTORS, when it has no better way with the op's vectors. */
bool tj_has_vector_operand(const Operation *op);
bool tj_lower_each_element(Lowerer *l, Operation *op);

/* Applies a row's lowering, such as tj_lower_int with INT_ADD, to vectors or scalars. */
TypedValue tj_apply_row(Lowerer *l, const OpDef *row, TypeRef type, TypedValues args);
/* The same for a family that needs no attribute. */
TypedValue tj_apply(Lowerer *l, Family family, unsigned code, TypeRef type, TypedValues args);
TypedValue tj_apply_int(Lowerer *l, IntOp code, TypedValue a, TypedValue b);
TypedValue tj_apply_select(Lowerer *l, TypedValue mask, TypedValue if_true, TypedValue if_false);
TypedValue tj_apply_combiner(Lowerer *l, Combiner combiner, TypedValue a, TypedValue b);
/* Fused where LLVM's fmuladd would be. */
TypedValue tj_multiply_add(Lowerer *l, TypedValue a, TypedValue b, TypedValue addend);

/* reduce.c */

enum { REDUCE_IN_ANY_ORDER = 1, REDUCE_WITHOUT_NANS = 2 };

unsigned tj_reduction_flags(Lowerer *l, const Operation *op);
/* Combines `start`, unless it is NULL, and the elements of a row. */
TypedValue tj_reduce(Lowerer *l, Combiner combiner, const TypedValue *start, TypedValue row,
                     unsigned flags);
/* Gives the elements that `mask` leaves out a value that a reduction ignores. */
TypedValue tj_neutralize(Lowerer *l, Combiner combiner, TypedValue mask, TypedValue vector);

/* sums.c */

/* Shortcuts for the reduction of a packed row of integers. The first gives its result, if it can;
 * the second a row with the same sum. */
bool tj_reduce_mask(Lowerer *l, Combiner combiner, TypedValue row, TypedValue *result);
TypedValue tj_shorten_sum(Lowerer *l, TypedValue row);

/* masked.c */

/* Moves the active elements of one row between a vector and memory. */
typedef struct LaneAccess {
    Address start;
    Value stride_bytes; /* 0 if elements are adjacent */
    const TypedValue
        *positions;         /* if not NULL, each element's index; with no `start`, its address */
    const TypedValue *mask; /* if not NULL, only its true elements are active */
    Value limit;            /* if not 0, only elements below this signed I64 are active */
    bool is_compressed;     /* inactive elements take no room in memory */
    bool is_store;
} LaneAccess;

/* A load replaces the active elements of `row`. */
bool tj_access_lanes(Lowerer *l, const LaneAccess *access, TypedValue *row);
/* The same, as the whole of an op: a load gives its result. */
bool tj_lower_lane_access(Lowerer *l, Operation *op, const LaneAccess *access, TypedValue row);

/* shape_ops.c and compute_ops.c: lowerings that serve both dialects. */

bool tj_lower_shuffle(Lowerer *l, Operation *op);
bool tj_lower_interleave(Lowerer *l, Operation *op);
bool tj_lower_step(Lowerer *l, Operation *op);
bool tj_lower_vector_fma(Lowerer *l, Operation *op); /* of the first three operands */
/* Fails unless `whole` is `half` with rows twice as long. */
bool tj_check_doubled(Lowerer *l, TypeRef half, TypeRef whole);

/* The attribute `kind`, which is `add` if absent. */
bool tj_combining_kind(Lowerer *l, const Operation *op, TypeRef element, Combiner *combiner);

/* Some of the dimensions of a space, and how far each moves through some vector's elements. */
typedef struct Dims {
    int64_t shape[MAX_RANK], strides[MAX_RANK];
    uint32_t rank;
} Dims;

/* The element that the space's point number `point`, in row-major order, stands for. */
int64_t tj_dims_offset(const Dims *dims, int64_t point);

/* What a vector.mask gives the op inside it. */
typedef struct Masking {
    TypedValue mask;
    const TypedValue *passthru; /* or NULL */
    TypedValue result;
    bool is_used;
} Masking;

/* NULL unless the current op is inside a vector.mask, which it must then obey. */
Masking *tj_take_masking(Lowerer *l);
/* tj_result for such an op. */
bool tj_masked_result(Lowerer *l, Operation *op, Masking *masking, TypedValue result);

#endif
