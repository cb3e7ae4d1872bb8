/* The words in which this folder's formulas are written. Each takes scalars or vectors, and a
 * constant takes its type and shape from the value beside it. */
#ifndef TJ_LOWER_FLOATS_FORMULA_H
#define TJ_LOWER_FLOATS_FORMULA_H

#include "lower/floats/floats.h"
#include "lower/vector/vector.h"

/* FAMILY_INT_COMPARE with an IntPredicate, or FAMILY_FLOAT_COMPARE with a FloatPredicate. */
TypedValue tj_apply_compare(Lowerer *l, Family family, unsigned predicate, TypedValue a,
                            TypedValue b);
/* Gives `a` itself if it has such elements already. */
TypedValue tj_apply_cast(Lowerer *l, CastOp code, TypedValue a, TypeRef element);
/* The same parts as elements of another type that has the same machine type. */
TypedValue tj_view_as(Lowerer *l, TypedValue a, TypeRef element);
/* A value of the type of `like`, with this scalar for each element. */
TypedValue tj_fill(Lowerer *l, TypedValue like, TypedValue element);
/* Whether every element is one constant, and which. */
bool tj_is_uniform(Lowerer *l, TypedValue a, int64_t *bits);
/* The same for f16, bf16, f32 or f64. A NaN does not count, since its bits would be lost. */
bool tj_is_uniform_float(Lowerer *l, TypedValue a, double *value);

typedef TypedValue Formula(Lowerer *l, const Operation *op, const TypedValue *args);

/* Applies a formula to the op's operands, of which there are at most three, a register or two at
 * a time. Step by step over a long vector, every value would be spilled. The result has elements
 * of type `element`. */
TypedValue tj_in_pieces(Lowerer *l, const Operation *op, Formula *formula, TypeRef element);

static inline TypedValue choose(Lowerer *l, TypedValue holds, TypedValue a, TypedValue otherwise)
{
    return tj_apply_select(l, holds, a, otherwise);
}

/* Floats. */

static inline TypedValue real(Lowerer *l, TypedValue like, double value)
{
    return tj_fill(l, like, tj_float_const(l, tj_element_type(like.type), value));
}

static inline TypedValue unary(Lowerer *l, FloatOp code, TypedValue a)
{
    return tj_apply_float(l, code, 0, &a);
}

static inline TypedValue binary(Lowerer *l, FloatOp code, TypedValue a, TypedValue b)
{
    return tj_apply_float(l, code, 0, (TypedValue[]){a, b});
}

static inline TypedValue add(Lowerer *l, TypedValue a, TypedValue b)
{
    return binary(l, FP_ADD, a, b);
}

static inline TypedValue subtract(Lowerer *l, TypedValue a, TypedValue b)
{
    return binary(l, FP_SUB, a, b);
}

static inline TypedValue multiply(Lowerer *l, TypedValue a, TypedValue b)
{
    return binary(l, FP_MUL, a, b);
}

static inline TypedValue plus(Lowerer *l, TypedValue a, double b)
{
    return add(l, a, real(l, a, b));
}

static inline TypedValue times(Lowerer *l, TypedValue a, double b)
{
    return multiply(l, a, real(l, a, b));
}

static inline TypedValue compare(Lowerer *l, TypedValue a, FloatPredicate predicate, TypedValue b)
{
    return tj_apply_compare(l, FAMILY_FLOAT_COMPARE, predicate, a, b);
}

static inline TypedValue test(Lowerer *l, TypedValue a, FloatPredicate predicate, double b)
{
    return compare(l, a, predicate, real(l, a, b));
}

/* The bits of f32 and f64. */

static inline TypedValue bits_of(Lowerer *l, TypedValue a)
{
    return tj_apply_cast(l, CAST_BITS, a, tj_element_type(a.type) == l->f32 ? l->i32 : l->i64);
}

static inline TypedValue float_of(Lowerer *l, TypedValue bits)
{
    return tj_apply_cast(l, CAST_BITS, bits,
                         tj_element_type(bits.type) == l->i32 ? l->f32 : l->f64);
}

/* Integers. */

static inline TypedValue integer(Lowerer *l, TypedValue like, int64_t value)
{
    return tj_fill(l, like, tj_int_const(l, tj_element_type(like.type), value));
}

static inline TypedValue with(Lowerer *l, TypedValue a, IntOp code, int64_t b)
{
    return tj_apply_int(l, code, a, integer(l, a, b));
}

static inline TypedValue test_int(Lowerer *l, TypedValue a, IntPredicate predicate, int64_t b)
{
    return tj_apply_compare(l, FAMILY_INT_COMPARE, predicate, a, integer(l, a, b));
}

/* The highest bit alone. */
static inline TypedValue sign_bit(Lowerer *l, TypedValue bits)
{
    return with(l, bits, INT_AND, (int64_t)(1ULL << (tj_element_type(bits.type)->bits - 1) % 64));
}

#endif
