/* Chooses among the approximate functions, and has the steps that they share. docs/floats.md gives
 * their error bounds, which hold whether or not multiplies and adds are fused. */
#include "lower/floats/precision.h"

#include <math.h>

#include "lower/floats/coefficients.inc"

enum { MAX_SMALL_POWER = 8 };

const Precision *tj_precision(TypedValue like)
{
    static const Precision f32 = {.fraction_bits = 23, .bias = 127, .exp_limit = 105, .tanh_limit = 10, .erf_limit = 4,
                                  .turn_limit = 0x1p17, .short_turn_limit = 0x1p12, .of = &f32_coefficients};
    static const Precision f64 = {.fraction_bits = 52, .bias = 1023, .exp_limit = 746, .tanh_limit = 20, .erf_limit = 6,
                                  .turn_limit = 0x1p30, .short_turn_limit = 0x1p21, .of = &f64_coefficients};
    return tj_element_type(like.type)->bits == 32 ? &f32 : &f64;
}

TypedValue tj_polynomial(Lowerer *l, Numbers coefficients, TypedValue x)
{
    TypedValue sum = real(l, x, coefficients.at[coefficients.count - 1]);
    for (uint32_t i = coefficients.count - 1; i--;)
        sum = tj_multiply_add(l, sum, x, real(l, x, coefficients.at[i]));
    return sum;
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
    int64_t bits;
    if (!tj_is_uniform(l, y, &bits))
        return false;
    *value = tj_decode_float(tj_element_type(y.type)->format, (const uint8_t *)&bits);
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

bool tj_can_approximate(Lowerer *l, FloatOp code, const TypedValue *args)
{
    TypeRef element = tj_element_type(args[0].type);
    return tj_has_polynomial(code) && (element == l->f32 || element == l->f64);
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
