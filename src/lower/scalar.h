/* What scalar ops mean, for integers of any width and every float format, as LLVM defines it.
 * arith, index, math and llvm all lower through this. Pointers count as 64-bit integers.
 * The functions on TypedValues trust their types; the tj_lower_ rows check them. */
#ifndef TJ_LOWER_SCALAR_H
#define TJ_LOWER_SCALAR_H

#include "mlir/lowerer.h"

typedef enum IntOp {
    /* Two operands. */
    INT_ADD,
    INT_SUB,
    INT_MUL,
    INT_SDIV,
    INT_UDIV,
    INT_SREM,
    INT_UREM,
    INT_AND,
    INT_OR,
    INT_XOR,
    INT_SHL,
    INT_LSHR,
    INT_ASHR,
    INT_SMULH,
    INT_UMULH,
    INT_SMIN,
    INT_SMAX,
    INT_UMIN,
    INT_UMAX,
    INT_CEIL_SDIV,
    INT_CEIL_UDIV,
    INT_FLOOR_SDIV,
    INT_SADD_SAT,
    INT_UADD_SAT,
    INT_SSUB_SAT,
    INT_USUB_SAT,
    INT_SSHL_SAT,
    INT_USHL_SAT,
    INT_POW,
    /* One operand. The counts of zero are the width. */
    INT_ABS,
    INT_CTLZ,
    INT_CTTZ,
    INT_CTPOP,
    INT_BSWAP,
    INT_BITREVERSE,
    /* Three operands. */
    INT_FSHL,
    INT_FSHR,
} IntOp;

TypedValue tj_int_const(Lowerer *l, TypeRef type,
                        int64_t value); /* sign-extended or cut to the type */
TypedValue tj_int_binary(Lowerer *l, IntOp code, TypedValue a, TypedValue b);
TypedValue tj_int_unary(Lowerer *l, IntOp code, TypedValue a);
TypedValue tj_int_funnel(Lowerer *l, IntOp code, TypedValue high, TypedValue low, TypedValue count);
Value tj_int_compare(Lowerer *l, IntPredicate predicate, TypedValue a, TypedValue b);
/* Extends or truncates. */
TypedValue tj_int_cast(Lowerer *l, TypedValue a, TypeRef type, bool is_signed);
/* INT_ADD, INT_SUB or INT_MUL, and an I1 that says whether it wrapped. */
TypedValue tj_int_overflow(Lowerer *l, IntOp code, bool is_signed, TypedValue a, TypedValue b,
                           Value *wrapped);

/* X(code, name in template keys, operands) */
// clang-format off
#define TJ_FLOAT_OPS(X)                                                                            \
    X(ADD, "addf", 2) X(SUB, "subf", 2) X(MUL, "mulf", 2) X(DIV, "divf", 2) X(REM, "remf", 2)      \
    X(NEG, "negf", 1) X(ABS, "absf", 1) X(COPYSIGN, "copysign", 2) X(FMA, "fma", 3)                \
    X(MINIMUM, "minimumf", 2) X(MAXIMUM, "maximumf", 2)                                            \
    X(MINNUM, "minnumf", 2) X(MAXNUM, "maxnumf", 2)                                                \
    X(SQRT, "sqrt", 1) X(RSQRT, "rsqrt", 1) X(CBRT, "cbrt", 1) X(POW, "powf", 2)                   \
    X(CEIL, "ceil", 1) X(FLOOR, "floor", 1) X(TRUNC, "trunc", 1) X(ROUND, "round", 1)              \
    X(ROUNDEVEN, "roundeven", 1) X(RINT, "rint", 1) X(NEARBYINT, "nearbyint", 1)                   \
    X(EXP, "exp", 1) X(EXP2, "exp2", 1) X(EXP10, "exp10", 1) X(EXPM1, "expm1", 1)                  \
    X(LOG, "log", 1) X(LOG2, "log2", 1) X(LOG10, "log10", 1) X(LOG1P, "log1p", 1)                  \
    X(SIN, "sin", 1) X(COS, "cos", 1) X(TAN, "tan", 1)                                             \
    X(ASIN, "asin", 1) X(ACOS, "acos", 1) X(ATAN, "atan", 1) X(ATAN2, "atan2", 2)                  \
    X(SINH, "sinh", 1) X(COSH, "cosh", 1) X(TANH, "tanh", 1)                                       \
    X(ASINH, "asinh", 1) X(ACOSH, "acosh", 1) X(ATANH, "atanh", 1)                                 \
    X(ERF, "erf", 1) X(ERFC, "erfc", 1)
// clang-format on

typedef enum FloatOp {
#define X(code, name, num_operands) FP_##code,
    TJ_FLOAT_OPS(X)
#undef X
        NUM_FLOAT_OPS
} FloatOp;

unsigned tj_float_arity(FloatOp code);
TypedValue tj_float_const(Lowerer *l, TypeRef type, double value);
/* `args` all have one type. `flags` is FLOAT_REASSOCIATE and FLOAT_CONTRACT. */
TypedValue tj_float_op(Lowerer *l, FloatOp code, unsigned flags, const TypedValue *args);
TypedValue tj_float_powi(Lowerer *l, TypedValue base, TypedValue exponent);
Value tj_float_compare(Lowerer *l, FloatPredicate predicate, TypedValue a, TypedValue b);
/* `mask` is that of llvm.is.fpclass. */
Value tj_float_is_class(Lowerer *l, TypedValue a, unsigned mask);
/* Whether there are templates that convert a scalar to and from f16. */
bool tj_has_half_casts(const Lowerer *l);
TypedValue tj_float_cast(Lowerer *l, TypedValue a, TypeRef type);

/* In the order of arith's rounding modes. */
typedef enum Rounding { ROUND_TO_EVEN, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO, ROUND_AWAY } Rounding;
TypedValue tj_float_truncate(Lowerer *l, TypedValue a, TypeRef type, Rounding rounding);
TypedValue tj_float_to_int(Lowerer *l, TypedValue a, TypeRef type, bool is_signed);
TypedValue tj_int_to_float(Lowerer *l, TypedValue a, TypeRef type, bool is_signed);
/* Between scalars of one width. */
TypedValue tj_bitcast(Lowerer *l, TypedValue a, TypeRef type);

/* The op's fastmath or fastmathFlags attribute, as `flags` above. */
unsigned tj_fast_math(Lowerer *l, const Operation *op);
Attr tj_fast_math_attr(const Operation *op); /* or NULL */
/* These give -1 after an error. */
int tj_float_predicate(Lowerer *l, const Operation *op);
int tj_rounding(Lowerer *l, const Operation *op);

/* The template "NAME.TYPE", such as "llvm.intr.lround.f64"; or with `second` "NAME.TYPE.SECOND".
 * `name` is a literal: the look-up is cached by its address. */
Value tj_typed_template(Lowerer *l, const char *name, TypeRef type, TypeRef second,
                        const Value *args);

typedef enum CastOp {
    CAST_TRUNC,
    CAST_SEXT,
    CAST_ZEXT,
    CAST_SIGNED,   /* to any width, as index_cast */
    CAST_UNSIGNED, /* likewise; also ptrtoint, inttoptr and addrspacecast */
    CAST_FPTRUNC,
    CAST_FPEXT,
    CAST_FPTOSI,
    CAST_FPTOUI,
    CAST_SITOFP,
    CAST_UITOFP,
    CAST_BITS,
} CastOp;

bool tj_is_valid_cast(CastOp code, TypeRef from, TypeRef to); /* of scalars */

/* Fails unless every operand has the first one's type, of this kind. TYPE_INTEGER takes `index`
 * too, and TYPE_POINTER takes integers too. */
bool tj_check_operands(Lowerer *l, const Operation *op, TypeKind kind);

/* Lowerings for table rows, by OpDef.code. Compares read the attribute `predicate`. */
bool tj_lower_int(Lowerer *l, Operation *op);   /* IntOp; heeds overflowFlags */
bool tj_lower_float(Lowerer *l, Operation *op); /* FloatOp */
bool tj_lower_cast(Lowerer *l, Operation *op);  /* CastOp */
bool tj_lower_int_compare(Lowerer *l, Operation *op);
bool tj_lower_float_compare(Lowerer *l, Operation *op);
bool tj_lower_select(Lowerer *l, Operation *op);
bool tj_lower_fmuladd(Lowerer *l, Operation *op);
bool tj_lower_constant(Lowerer *l, Operation *op); /* the attribute `value`, as the result type */
bool tj_lower_undef(Lowerer *l, Operation *op);

#endif
