/* Float ops that have no instruction, as formulas that serve scalars and vectors alike.
 *
 * A *narrow* float has fewer than 32 bits: f16, bf16 and those of FLOAT_OTHER. Functions on
 * TypedValues trust their types, and a vector's shape is that of every operand and the result. */
#ifndef TJ_LOWER_FLOATS_FLOATS_H
#define TJ_LOWER_FLOATS_FLOATS_H

#include "lower/lower.h"

static inline TypeRef tj_element_type(TypeRef type)
{
    return type->kind == TYPE_VECTOR ? type->element : type;
}

static inline bool tj_is_narrow_float(TypeRef scalar)
{
    return scalar->bits < 32 && scalar->kind == TYPE_FLOAT;
}

/* What an op's flags afn, nnan and ninf allow. --fast-math gives every op the first. */
enum { MAY_APPROXIMATE = 1, MAY_IGNORE_NANS = 2, MAY_IGNORE_INFINITIES = 4 };

/* ops.c */

unsigned tj_liberties(Lowerer *l, const Operation *op);
/* tj_float_op, for vectors too. */
TypedValue tj_apply_float(Lowerer *l, FloatOp code, unsigned liberties, const TypedValue *args);

/* Whether it is made from other ops, by tj_expand_float. */
static inline bool tj_is_expanded(FloatOp code)
{
    return code == FP_RSQRT || code == FP_EXPM1 || code == FP_LOG1P;
}

/* Whether the C library does it, and so for scalars only. */
static inline bool tj_calls_library(FloatOp code)
{
    return code == FP_REM || code == FP_CBRT || code == FP_POW || code >= FP_EXP;
}

TypedValue tj_expand_float(Lowerer *l, FloatOp code, TypedValue a);
TypedValue tj_constant_power(Lowerer *l, TypedValue base, int64_t exponent);
/* Whether an element-wise op on vectors is one for tj_lower_by_formula. */
bool tj_has_formula(Lowerer *l, const Operation *op);
bool tj_lower_by_formula(Lowerer *l, Operation *op);

/* Rows with TRAIT_TAKES_VECTORS. The code of the first is CAST_FPEXT or CAST_FPTRUNC. */
bool tj_lower_scaling_cast(Lowerer *l, Operation *op);
bool tj_lower_clamp(Lowerer *l, Operation *op);
bool tj_lower_sine_cosine(Lowerer *l, Operation *op);
bool tj_lower_powi(Lowerer *l, Operation *op);

/* narrow.c: each rounds once. */

/* Between any two float types, of which at least one is narrow. */
TypedValue tj_narrow_cast(Lowerer *l, TypedValue a, TypeRef element, Rounding rounding);
TypedValue tj_int_to_narrow(Lowerer *l, TypedValue a, TypeRef element, bool is_signed);
TypedValue tj_narrow_op(Lowerer *l, FloatOp code, unsigned liberties, const TypedValue *args);
/* `a` times or divided by `scale`, for FP_MUL or FP_DIV. Any of the types may be wide. */
TypedValue tj_scaling_cast(Lowerer *l, FloatOp code, TypedValue a, TypedValue scale,
                           TypeRef element, Rounding rounding);

/* narrow_bits.c */

TypedValue tj_decode_narrow(Lowerer *l, TypedValue a); /* as f32, which is exact */
TypedValue tj_encode_narrow(Lowerer *l, TypedValue f32, TypeRef element, Rounding rounding);
/* The greatest or least value of a narrow scalar type, which may have no infinities. */
TypedValue tj_narrow_extreme(Lowerer *l, TypeRef type, bool is_greatest);

/* exact_exp.c: of one row of f32, with at most so many elements. */

enum { MAX_EXACT_EXP_LANES = 32 };

TypedValue tj_exact_exp(Lowerer *l, TypedValue x);

/* approximate.c: for f32 and f64. */

static inline bool tj_has_polynomial(FloatOp code)
{
    return code == FP_EXP || code == FP_LOG || code == FP_TANH || code == FP_ERF ||
           code == FP_POW || code == FP_SIN || code == FP_COS;
}

bool tj_can_approximate(Lowerer *l, FloatOp code, const TypedValue *args);
/* A vector must have one row. */
TypedValue tj_approximate(Lowerer *l, FloatOp code, unsigned liberties, const TypedValue *args);

#endif
