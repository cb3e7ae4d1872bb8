/* Operations on one 128-bit register, by the templates of templates/simd.mlir.
 * A lane type is I8, I16, I32, I64, F32 or F64. */
#ifndef TJ_LOWER_VECTOR_SIMD_H
#define TJ_LOWER_VECTOR_SIMD_H

#include "lower/lower.h"

enum { PART_BYTES = 16 };

/* X(code, name in keys). Those that change the lanes' width are keyed by their operands' type. */
// clang-format off
#define TJ_SIMD_OPS(X)                                                                             \
    X(SPLAT, "splat") X(FROM_SCALAR, "from_scalar") X(SELECT, "select") X(SIGNS, "signs")          \
    X(PERMUTE, "permute") X(ZIP_LOW, "zip_low") X(ZIP_HIGH, "zip_high") X(ODDS, "odds")            \
    X(SHL_ALL, "shl_all") X(LSHR_ALL, "lshr_all") X(ASHR_ALL, "ashr_all")                          \
    X(MUL_HALVES, "mul_halves") X(EVENS, "evens") X(NARROW_MASK, "narrow_mask")                    \
    X(SEXT_LOW, "sext_low") X(SEXT_HIGH, "sext_high")                                              \
    X(ZEXT_LOW, "zext_low") X(ZEXT_HIGH, "zext_high")                                              \
    X(FPEXT_LOW, "fpext_low") X(FPEXT_HIGH, "fpext_high") X(FPTRUNC, "fptrunc")                    \
    X(SITOFP_LOW, "sitofp_low") X(SITOFP_HIGH, "sitofp_high") X(FPTOSI_NARROW, "fptosi_narrow")    \
    X(SITOFP, "sitofp") X(UITOFP, "uitofp") X(FPTOSI, "fptosi") X(FPTOUI, "fptoui")        \
    X(MASKED_LOAD, "masked_load") X(MASKED_STORE, "masked_store")
// clang-format on

typedef enum SimdOp {
    SIMD_NONE,
#define X(code, name) SIMD_##code,
    TJ_SIMD_OPS(X)
#undef X
    /* Each of these starts a family, and has a number added to it. */
    SIMD_EXTRACT,                           /* a lane */
    SIMD_INSERT = SIMD_EXTRACT + 16,        /* a lane */
    SIMD_ALIGN = SIMD_INSERT + 16,          /* the first byte of a window over two registers */
    SIMD_ICMP = SIMD_ALIGN + 16,            /* an IntPredicate; true lanes are all ones */
    SIMD_FCMP = SIMD_ICMP + NUM_ICMP,       /* a FloatPredicate */
    SIMD_FLOAT = SIMD_FCMP + NUM_FCMP,      /* a FloatOp */
    SIMD_INT = SIMD_FLOAT + NUM_FLOAT_OPS,  /* an IntOp */
    NUM_SIMD_OPS = SIMD_INT + INT_FSHR + 1, /* INT_FSHR is the last IntOp */
} SimdOp;

/* A mask whose first `count` elements are true. */
typedef struct Prefix {
    SymbolId function;
    TypedValue mask;
    Value count;
} Prefix;

typedef struct Meaning {
    uint8_t code, lane;
} Meaning;
_Static_assert(NUM_SIMD_OPS <= 256, "a code fits in Meaning");

enum { NUM_PREFIXES = 8 };

typedef struct VectorState {
    uint32_t uses[NUM_SIMD_OPS][NUM_TYPES]; /* indices into Module.templates */
    TJ_ARRAY(Meaning) meanings;             /* by that index */
    Prefix prefixes[NUM_PREFIXES];          /* the latest */
    uint32_t num_prefixes;
} VectorState;

/* NULL when out of memory. */
static inline VectorState *tj_vector_state(Lowerer *l)
{
    if (!l->vectors)
        l->vectors = TJ_NEW_ZEROED(l->scratch, VectorState, 1);
    return l->vectors;
}

/* The library has only what is short on the CPU at hand. */
bool tj_simd_has(Lowerer *l, unsigned code, Type lane);
Value tj_simd(Lowerer *l, unsigned code, Type lane, const Value *args);

/* What made a value, if one of these ops did. */
typedef struct SimdOrigin {
    unsigned code; /* SIMD_NONE otherwise */
    Type lane;
    Value args[2];
} SimdOrigin;

SimdOrigin tj_simd_origin(const Lowerer *l, Value value);

/* INT_AND, INT_OR or INT_XOR, whose lanes do not matter. */
static inline Value tj_simd_bitwise(Lowerer *l, IntOp code, Value a, Value b)
{
    return tj_simd(l, SIMD_INT + code, TY_I64, (Value[]){a, b});
}

static inline Type tj_int_lane(unsigned bytes)
{
    return (Type)(TY_I8 + __builtin_ctz(bytes));
}

/* `count` registers' worth of bytes. */
void tj_simd_constants(Lowerer *l, const uint8_t *bytes, uint32_t count, Value *parts);
Value tj_simd_constant(Lowerer *l, const uint8_t *bytes);
bool tj_simd_is_constant(const Lowerer *l, Value part, uint8_t *bytes);

/* These see through constants and through one another. */
Value tj_simd_splat(Lowerer *l, Type lane, Value scalar);
bool tj_simd_is_splat(const Lowerer *l, Value part, Type lane);
Value tj_simd_extract(Lowerer *l, Type lane, Value part, unsigned index);
Value tj_simd_insert(Lowerer *l, Type lane, Value part, unsigned index, Value scalar);
/* Lanes that are 0, or lie past `count`, are unspecified. */
Value tj_simd_of_lanes(Lowerer *l, Type lane, const Value *scalars, unsigned count);

#endif
