/* Builds vector code from templates, for the lowerings and for the vectoriser.
 *
 * A lane type is I8, I16, I32, I64, F32 or F64. A *part* is the value of one register: a V128, V256
 * or V512. A *row* is some lanes in consecutive parts, all of the narrowest register that holds the
 * row, or else of the widest that there is. Lanes past its end are unspecified. With AVX2, twelve
 * F32s are:
 *
 *     | 0 1 2 3 4 5 6 7 | 8 9 10 11 - - - - |
 *
 * The library has only what is short on the CPU at hand, so much of this may decline. */
#ifndef TJ_SIMD_SIMD_H
#define TJ_SIMD_SIMD_H

#include "ir/build.h"
#include "simd/ops.h"

enum { BLOCK_BYTES = 16, NUM_SIMD_CACHED = 128, NUM_SIMD_CONSTANTS = 64 };

typedef struct Simd {
    IrBuilder *ir;
    Arena *arena; /* for rows */
    /* If not NULL, it adds each op, floating ones too. Otherwise they go at the end of `ir`.
     * Either way, no write may run between two ops that were added with none between them. */
    Value (*put)(void *user, Op op, List inputs);
    void *user;
    /* Of the ops before `scanned`, the last that may write. Clear both for each function. */
    Value scanned, last_write;
    struct {
        uint16_t key;
        uint32_t use;
    } cache[NUM_SIMD_CACHED];
    SymbolId constants[NUM_SIMD_CONSTANTS]; /* recent ones, by their bytes' hash */
} Simd;

/* `parts` is NULL after an error. */
typedef struct Row {
    const Value *parts;
    Type lane;
    uint32_t length;
} Row;

/* simd.c: templates */

/* `reg` is the widest register among the template's operands. */
bool tj_simd_has(Simd *s, unsigned code, Type lane, Type reg);
const Template *tj_simd_template(Simd *s, unsigned code, Type lane, Type reg); /* or NULL */
Value tj_simd(Simd *s, unsigned code, Type lane, Type reg, const Value *inputs);
/* Any op without a list. Scalar arithmetic is folded. */
Value tj_simd_put(Simd *s, Op op);
Value tj_simd_const(Simd *s, Type type, int64_t bits);
Value tj_simd_undef(Simd *s, Type type);

/* What made a value, if one of these ops did. */
typedef struct SimdOrigin {
    unsigned code; /* SIMD_NONE otherwise */
    Type lane;
    Value inputs[2];
} SimdOrigin;

SimdOrigin tj_simd_origin(const Simd *s, Value value);

static inline Type tj_simd_type(const Simd *s, Value value)
{
    return tj_ir_type(s->ir, value);
}

static inline Type tj_int_lane(unsigned bytes)
{
    return (Type)(TY_I8 + __builtin_ctz(bytes));
}

static inline Type tj_half_register(Type wide)
{
    return wide == TY_V512 ? TY_V256 : TY_V128;
}

/* The type of the parts of a row of so many bytes. */
static inline Type tj_simd_register(const Module *module, uint64_t row_bytes)
{
    uint64_t most = module->platform.vector_bytes;
    return tj_vector_register(row_bytes < most ? row_bytes : most);
}

static inline Type tj_row_register(const Simd *s, Row row)
{
    return tj_simd_register(s->ir->module, (uint64_t)row.length * tj_type_bytes(row.lane));
}

static inline uint32_t tj_row_lanes_per_part(const Simd *s, Row row)
{
    return tj_type_bytes(tj_row_register(s, row)) / tj_type_bytes(row.lane);
}

static inline uint32_t tj_row_num_parts(const Simd *s, Row row)
{
    return (row.length - 1) / tj_row_lanes_per_part(s, row) + 1;
}

/* Gives `row` room for its parts, and returns that. */
static inline Value *tj_row_begin(Simd *s, Row *row)
{
    Value *parts = TJ_NEW(s->arena, Value, tj_row_num_parts(s, *row));
    row->parts = parts;
    return parts;
}

/* parts.c: constants, halves and single lanes. These see through constants and one another. */

void tj_simd_constants(Simd *s, Type reg, const uint8_t *bytes, uint32_t count, Value *parts);
Value tj_simd_constant(Simd *s, Type reg, const uint8_t *bytes);
/* `bytes` has room for MAX_VECTOR_BYTES. */
bool tj_simd_is_constant(const Simd *s, Value part, uint8_t *bytes);
bool tj_simd_is_undef(const Simd *s, Value value); /* or 0 */

Value tj_simd_half(Simd *s, Value wide, bool is_high);
Value tj_simd_join(Simd *s, Value low, Value high); /* `high` may be 0 */
/* A register that starts with these bytes of a part. `offset` is a multiple of `size_bytes`. */
Value tj_simd_slice(Simd *s, Value part, unsigned offset, unsigned size_bytes);

Value tj_simd_splat(Simd *s, Type lane, Type reg, Value scalar);
bool tj_simd_is_splat(const Simd *s, Value part, Type lane);
/* Whether a lane of it can be had without a shuffle. */
bool tj_simd_is_in_memory(Simd *s, Value part);
Value tj_simd_extract(Simd *s, Type lane, Value part, unsigned index);
Value tj_simd_insert(Simd *s, Type lane, Value part, unsigned index, Value scalar);
/* Lanes that are 0, or lie past `count`, are unspecified. */
Value tj_simd_of_lanes(Simd *s, Type lane, Type reg, const Value *scalars, unsigned count);

/* ranges.c */

typedef struct LaneRange {
    int64_t min, max; /* signed */
} LaneRange;

/* The value of all the lanes, zero-extended, if they have one that is known. */
bool tj_simd_is_uniform(const Simd *s, Value part, Type lane, uint64_t *bits);
LaneRange tj_simd_range(const Simd *s, Value part, Type lane);
/* What was clamped to just that range to make `part`; or 0. */
Value tj_simd_unclamped(const Simd *s, Value part, Type lane, LaneRange range);

/* lanewise.c */

/* Each lane from that of 1 to 3 parts, in the cheapest way; 0 if there is none. */
Value tj_simd_lanewise(Simd *s, unsigned code, Type lane, const Value *inputs);

/* A part like another, with these bits in every lane. */
Value tj_simd_uniform(Simd *s, Type lane, Value like, uint64_t bits);

static inline Value tj_simd_with(Simd *s, unsigned code, Type lane, Value part, uint64_t number)
{
    return part ? tj_simd_lanewise(s, code, lane,
                                   (Value[]){part, tj_simd_uniform(s, lane, part, number)})
                : 0;
}

/* divide.c: the part of tj_simd_lanewise that divides integers, by a constant only. */
Value tj_simd_divide(Simd *s, unsigned code, Type lane, const Value *inputs);

/* SIMD_AND, SIMD_OR or SIMD_XOR, of vectors or masks. */
static inline Value tj_simd_bitwise(Simd *s, unsigned code, Value a, Value b)
{
    return tj_simd(s, code, TY_I64, tj_simd_type(s, a), (Value[]){a, b});
}

/* rows.c */

Row tj_row_splat(Simd *s, Type lane, Value scalar, uint32_t length);
Row tj_row_of_lanes(Simd *s, Type lane, const Value *scalars, uint32_t length);
Value tj_row_extract(Simd *s, Row row, uint32_t index);
Row tj_row_half(Simd *s, Row row, bool is_high); /* its length is a power of two */
/* Lanes `first`, `first + step` and so on. */
Row tj_row_pick(Simd *s, Row row, uint32_t first, int32_t step, uint32_t length);
/* The first lane of each, then the second of each, and so on. */
Row tj_row_interleave(Simd *s, const Row *rows, uint32_t count);
/* Whole products, in lanes twice as wide. The lane is VOID if the CPU has no such op. */
Row tj_row_multiply_long(Simd *s, Row a, Row b, bool is_signed);

/* convert.c. A conversion that the CPU lacks gives a row whose lane is VOID, and may have built
 * ops that nothing uses. A row without parts only asks. */

/* Between any two lane types. Integers are extended or cut. */
Row tj_row_convert(Simd *s, Row row, Type lane, bool is_signed);
/* Cuts integers that are known to lie in `range`. */
Row tj_row_narrow(Simd *s, Row row, Type lane, LaneRange range);
/* Between signed integers, where the values fit both types. */
Row tj_row_repack(Simd *s, Row row, Type lane);
/* Between F32 and the bits of f16s. */
Row tj_row_from_halves(Simd *s, Row row);
Row tj_row_to_halves(Simd *s, Row row);

/* masks.c. A mask is a row of integer lanes that stands beside a row of lanes as wide. Each part is
 * BITS beside a V512, and otherwise has lanes of all ones or all zeros. */

/* `compare` is OP_ICMP or OP_FCMP. The lane is VOID if the CPU lacks it. */
Row tj_mask_compare(Simd *s, Opcode compare, unsigned predicate, Row a, Row b);
Row tj_mask_resize(Simd *s, Row mask, Type lane);
Row tj_mask_bitwise(Simd *s, unsigned code, Row a, Row b);
/* The first `count` lanes, where that is a signed I64. Lanes past the row's end are off too. */
Row tj_mask_prefix(Simd *s, Type lane, uint32_t length, Value count);
Row tj_mask_of_count(Simd *s, Type lane, uint32_t length, Value count); /* from 0 to `length` */
/* `flags` has a byte for each lane. Lanes past the row's end are off. */
Row tj_mask_constant(Simd *s, Type lane, uint32_t length, const uint8_t *flags);
/* To and from an ordinary row with lanes of all ones or all zeros. */
Row tj_mask_to_ones(Simd *s, Row mask);
Row tj_mask_from_ones(Simd *s, Row ones);
Value tj_simd_select(Simd *s, Type lane, Value mask, Value if_true, Value if_false);
Row tj_row_select(Simd *s, Row mask, Row if_true, Row if_false);

/* memory.c. Masks here must be off past the row's end. */

/* These touch only `size_bytes`, which may be less than a register or more. */
Value tj_simd_load(Simd *s, Type reg, Value address, int32_t offset, uint32_t size_bytes,
                   unsigned effects);
void tj_simd_store(Simd *s, Value part, Value address, int32_t offset, uint32_t size_bytes,
                   unsigned effects);

typedef struct RowAccess {
    Value address;
    Row mask;    /* with lanes as wide as the indices, if there are any, or else as the row's */
    Row indices; /* of elements, signed, as wide as they or else I64; no lane type if adjacent */
    bool is_compressed, is_store;
} RowAccess;

/* Looks only at the rows' lane types and lengths. */
bool tj_row_can_access(Simd *s, const RowAccess *access, Row row);
/* Returns what it loads, whose inactive lanes are zero unless it is compressed. */
Row tj_row_access(Simd *s, const RowAccess *access, Row row);

/* shuffle.c */

/* Where each lane of one part comes from. */
typedef struct Shuffle {
    Type lane, reg;
    unsigned count, num_sources, num_defined;
    Value parts[MAX_VECTOR_BYTES]; /* of any width; 0 for a lane that does not matter */
    uint8_t lanes[MAX_VECTOR_BYTES];
    Value sources[MAX_VECTOR_BYTES]; /* the different parts */
} Shuffle;

static inline void tj_shuffle_begin(Shuffle *plan, Type lane, Type reg)
{
    plan->lane = lane;
    plan->reg = reg;
    plan->count = plan->num_sources = plan->num_defined = 0;
}

void tj_shuffle_add(Shuffle *plan, Value part, unsigned lane);
Value tj_simd_shuffle(Simd *s, const Shuffle *plan);
/* In place, as many parts as each has lanes. */
void tj_simd_transpose(Simd *s, Type lane, Type reg, Value *parts);

#endif
