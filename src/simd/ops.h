/* What the templates of templates/simd*.mlir do. A key is `simd.NAME.LANE[.REGISTER]`. */
#ifndef TJ_SIMD_OPS_H
#define TJ_SIMD_OPS_H

#include "ir/ir.h"

enum {
    SIMD_COMMUTES = 1,
    SIMD_COUNTS = 2,  /* its second input is one count for all lanes */
    SIMD_DOUBLES = 4, /* it reads half as many bytes as it gives */
    SIMD_QUADRUPLES = 8,
};

/* X(code, name in keys, traits). Each op whose name ends in LOW has the next as its partner. */
// clang-format off
#define TJ_SIMD_OPS(X)                                                                             \
    X(ADD, "add", SIMD_COMMUTES) X(SUB, "sub", 0) X(MUL, "mul", SIMD_COMMUTES)                     \
    X(AND, "and", SIMD_COMMUTES) X(OR, "or", SIMD_COMMUTES) X(XOR, "xor", SIMD_COMMUTES)           \
    X(SHL, "shl", 0) X(LSHR, "lshr", 0) X(ASHR, "ashr", 0)                                         \
    X(SHL_ALL, "shl_all", SIMD_COUNTS) X(LSHR_ALL, "lshr_all", SIMD_COUNTS)                        \
    X(ASHR_ALL, "ashr_all", SIMD_COUNTS) X(MUL_HALVES, "mul_halves", SIMD_COMMUTES)                \
    X(SMUL_HALVES, "smul_halves", SIMD_COMMUTES)                                                   \
    X(SMUL_LOW, "smul_low", SIMD_COMMUTES) X(SMUL_HIGH, "smul_high", SIMD_COMMUTES)                \
    X(UMUL_LOW, "umul_low", SIMD_COMMUTES) X(UMUL_HIGH, "umul_high", SIMD_COMMUTES)                \
    X(AVERAGE, "average", SIMD_COMMUTES)                                                           \
    X(SMULH, "smulh", SIMD_COMMUTES) X(UMULH, "umulh", SIMD_COMMUTES)                              \
    X(DISTANCES, "distances", SIMD_COMMUTES) X(AND_NOT, "and_not", 0)                              \
    X(SDIV, "sdiv", 0) X(UDIV, "udiv", 0) X(SREM, "srem", 0) X(UREM, "urem", 0)                    \
    X(FSHL, "fshl", 0) X(FSHR, "fshr", 0)                                                          \
    X(SMIN, "smin", SIMD_COMMUTES) X(SMAX, "smax", SIMD_COMMUTES)                                  \
    X(UMIN, "umin", SIMD_COMMUTES) X(UMAX, "umax", SIMD_COMMUTES)                                  \
    X(SADD_SAT, "sadd.sat", SIMD_COMMUTES) X(UADD_SAT, "uadd.sat", SIMD_COMMUTES)                  \
    X(SSUB_SAT, "ssub.sat", 0) X(USUB_SAT, "usub.sat", 0)                                          \
    X(ABS, "abs", 0) X(CTPOP, "ctpop", 0) X(CTLZ, "ctlz", 0) X(CTTZ, "cttz", 0)                    \
    X(BSWAP, "bswap", 0) X(BITREVERSE, "bitreverse", 0)                                            \
                                                                                                   \
    X(ADDF, "addf", SIMD_COMMUTES) X(SUBF, "subf", 0) X(MULF, "mulf", SIMD_COMMUTES)               \
    X(DIVF, "divf", 0) X(NEGF, "negf", 0) X(ABSF, "absf", 0) X(COPYSIGN, "copysign", 0)            \
    X(FMA, "fma", 0) X(MINIMUMF, "minimumf", 0) X(MAXIMUMF, "maximumf", 0)                         \
    X(MINNUMF, "minnumf", 0) X(MAXNUMF, "maxnumf", 0) X(LESSER, "lesser", 0)                       \
    X(GREATER, "greater", 0) X(SQRT, "sqrt", 0) X(RSQRT, "rsqrt", 0) X(CEIL, "ceil", 0)            \
    X(FLOOR, "floor", 0) X(TRUNC, "trunc", 0) X(ROUND, "round", 0) X(ROUNDEVEN, "roundeven", 0)    \
    X(RINT, "rint", 0) X(NEARBYINT, "nearbyint", 0)                                                \
                                                                                                   \
    X(SPLAT, "splat", 0) X(FROM_SCALAR, "from_scalar", 0) X(LOW, "low", 0) X(HIGH, "high", 0)      \
    X(WIDEN, "widen", 0) X(JOIN, "join", 0) X(PUT_HIGH, "put_high", 0) X(HIGHS, "highs", 0)        \
    X(ZIP_LOW, "zip_low", 0) X(ZIP_HIGH, "zip_high", 0) X(EVENS, "evens", 0) X(ODDS, "odds", 0)    \
    X(LOOKUP, "lookup", 0) X(PERMUTE, "permute", 0) X(PERMUTE2, "permute2", 0)                     \
                                                                                                   \
    X(SEXT_LOW, "sext_low", SIMD_DOUBLES) X(SEXT_HIGH, "sext_high", 0)                             \
    X(ZEXT_LOW, "zext_low", SIMD_DOUBLES) X(ZEXT_HIGH, "zext_high", 0)                             \
    X(SEXT4, "sext4", SIMD_QUADRUPLES) X(ZEXT4, "zext4", SIMD_QUADRUPLES)                          \
    X(FPEXT_LOW, "fpext_low", SIMD_DOUBLES) X(FPEXT_HIGH, "fpext_high", 0)                         \
    X(SITOFP_LOW, "sitofp_low", SIMD_DOUBLES) X(SITOFP_HIGH, "sitofp_high", 0)                     \
    X(FPTRUNC, "fptrunc", 0) X(SATURATE, "saturate", 0) X(SATURATE_UP, "saturate_up", 0)           \
    X(CUT, "cut", 0) X(SITOFP_NARROW, "sitofp_narrow", 0) X(FPTOSI_NARROW, "fptosi_narrow", 0)     \
    X(SITOFP, "sitofp", 0) X(UITOFP, "uitofp", 0) X(FPTOSI, "fptosi", 0) X(FPTOUI, "fptoui", 0)    \
                                                                                                   \
    X(MADD, "madd", SIMD_COMMUTES) X(SDOT, "sdot", 0) X(UDOT, "udot", 0) X(USDOT, "usdot", 0)      \
    X(BFDOT, "bfdot", 0) X(SMMLA, "smmla", 0) X(UMMLA, "ummla", 0) X(USMMLA, "usmmla", 0)          \
    X(BFMMLA, "bfmmla", 0) X(SDOT_VEX, "sdot_vex", 0) X(USDOT_VEX, "usdot_vex", 0)                 \
                                                                                                   \
    X(SELECT, "select", 0) X(TO_ONES, "to_ones", 0) X(FROM_ONES, "from_ones", 0)                   \
    X(SIGNS, "signs", 0) X(MASKED_LOAD, "masked_load", 0) X(MASKED_STORE, "masked_store", 0)       \
    X(GATHER, "gather", 0) X(GATHER_FAR, "gather_far", 0) X(SCATTER, "scatter", 0)                 \
    X(SCATTER_FAR, "scatter_far", 0) X(COMPRESS, "compress", 0) X(EXPAND, "expand", 0)             \
    X(COUNT, "count", 0)
// clang-format on

typedef enum SimdOp {
    SIMD_NONE,
#define X(code, name, traits) SIMD_##code,
    TJ_SIMD_OPS(X)
#undef X
    /* Each of these starts a family, and has a number added to it. */
    SIMD_EXTRACT,                     /* a lane */
    SIMD_INSERT = SIMD_EXTRACT + 16,  /* a lane */
    SIMD_ALIGN = SIMD_INSERT + 16,    /* the first byte of a window over two registers */
    SIMD_ICMP = SIMD_ALIGN + 32,      /* an IntPredicate */
    SIMD_FCMP = SIMD_ICMP + NUM_ICMP, /* a FloatPredicate */
    NUM_SIMD_OPS = SIMD_FCMP + NUM_FCMP
} SimdOp;
_Static_assert(NUM_SIMD_OPS <= 256, "a code fits in TemplateUse.simd_op");

typedef struct SimdOpInfo {
    char name[15];
    uint8_t traits;
} SimdOpInfo;

/* The families' entries are empty. */
extern const SimdOpInfo tj_simd_ops[NUM_SIMD_OPS];

#endif
