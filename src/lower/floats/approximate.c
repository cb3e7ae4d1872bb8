/* Chooses among the approximate functions, and has the steps that they share. docs/floats.md gives
 * their error bounds, which hold whether or not multiplies and adds are fused. */
#include "lower/floats/precision.h"

#include <math.h>

#include "lower/floats/coefficients.inc"

enum { MAX_SMALL_POWER = 8, MAX_ONE_CHAIN = 7 };

const Precision *tj_precision(TypedValue like)
{
    static const Precision f32 = {.fraction_bits = 23,
                                  .bias = 127,
                                  .exp_limit = 105,
                                  .tanh_limit = 10,
                                  .erf_limit = 4,
                                  .turn_limit = 0x1p17,
                                  .short_turn_limit = 0x1p12,
                                  .of = &f32_coefficients};
    static const Precision f64 = {.fraction_bits = 52,
                                  .bias = 1023,
                                  .exp_limit = 746,
                                  .tanh_limit = 20,
                                  .erf_limit = 6,
                                  .turn_limit = 0x1p30,
                                  .short_turn_limit = 0x1p21,
                                  .of = &f64_coefficients};
    return tj_element_type(like.type)->bits == 32 ? &f32 : &f64;
}

/* Horner's rule on every `step`th coefficient from `first` on. */
static TypedValue horner(Lowerer *l, Numbers coefficients, uint32_t first, uint32_t step,
                         TypedValue x)
{
    TypedValue coefficient = real(l, x, coefficients.at[first]);
    if (first + step >= coefficients.count)
        return coefficient;
    return tj_multiply_add(l, horner(l, coefficients, first + step, step, x), x, coefficient);
}

/* A long one is two chains, which run side by side. Its largest term is still added last. */
TypedValue tj_polynomial(Lowerer *l, Numbers coefficients, TypedValue x)
{
    if (coefficients.count <= MAX_ONE_CHAIN)
        return horner(l, coefficients, 0, 1, x);
    TypedValue square = multiply(l, x, x);
    TypedValue odd = horner(l, coefficients, 1, 2, square);
    TypedValue rest = tj_multiply_add(l, horner(l, coefficients, 2, 2, square), x, odd);
    return tj_multiply_add(l, rest, x, real(l, x, coefficients.at[0]));
}

TypedValue tj_subtract_multiple(Lowerer *l, TypedValue x, TypedValue n, Numbers constant)
{
    for (uint32_t i = 0; i < constant.count; i++)
        x = tj_multiply_add(l, n, real(l, x, -constant.at[i]), x);
    return x;
}

/* The last place of `shifter` is 1, so adding it rounds. */
Multiple tj_nearest_multiple(Lowerer *l, TypedValue x, double factor, int offset)
{
    double shifter = ldexp(1.5, tj_precision(x)->fraction_bits) + offset;
    TypedValue sum = tj_multiply_add(l, x, real(l, x, factor), real(l, x, shifter));
    return (Multiple){plus(l, sum, -shifter), bits_of(l, sum)};
}

/* Whether it is a constant that products or a root can stand for. */
static bool is_simple_exponent(Lowerer *l, TypedValue y, double *value)
{
    if (!tj_is_uniform_float(l, y, value))
        return false;
    return fabs(*value) == 0.5 || (fabs(*value) <= MAX_SMALL_POWER && *value == trunc(*value));
}

static TypedValue simple_power(Lowerer *l, TypedValue x, double exponent)
{
    if (fabs(exponent) == 0.5) {
        /* Unlike a root, this power of -0 is +0, and that of -infinity is +infinity. */
        TypedValue root = choose(l, test(l, x, FCMP_OEQ, -INFINITY), real(l, x, INFINITY),
                                 unary(l, FP_ABS, unary(l, FP_SQRT, x)));
        return exponent > 0 ? root : binary(l, FP_DIV, real(l, x, 1), root);
    }
    /* Dividing last would lose the results that are subnormal. */
    TypedValue base = exponent < 0 ? binary(l, FP_DIV, real(l, x, 1), x) : x;
    return tj_constant_power(l, base, (int64_t)fabs(exponent));
}

/* A scalar's polynomial pays only once its loop is vectorised. That of pow is too long for this,
 * and those of sin and cos have a branch. The C library wins too where nothing is fused. */
bool tj_can_approximate(Lowerer *l, FloatOp code, const TypedValue *args)
{
    TypeRef element = tj_element_type(args[0].type);
    bool is_vector = args[0].type != element;
    double exponent;
    if (!tj_has_polynomial(code) || (element != l->f32 && element != l->f64))
        return false;
    if (code == FP_POW)
        return is_simple_exponent(l, args[1], &exponent) || (is_vector && tj_fuses_multiply_add(l));
    return is_vector || (code != FP_SIN && code != FP_COS && tj_fuses_multiply_add(l));
}

TypedValue tj_approximate(Lowerer *l, FloatOp code, unsigned liberties, const TypedValue *args)
{
    double exponent;
    switch (code) {
    case FP_EXP: return tj_approximate_exp(l, args[0], NULL);
    case FP_TANH: return tj_approximate_tanh(l, args[0]);
    case FP_ERF: return tj_approximate_erf(l, args[0]);
    case FP_LOG: return tj_approximate_log(l, args[0], liberties);
    case FP_POW:
        return is_simple_exponent(l, args[1], &exponent)
                   ? simple_power(l, args[0], exponent)
                   : tj_approximate_pow(l, args[0], args[1], liberties);
    default: return tj_approximate_sine(l, code, args[0]);
    }
}
