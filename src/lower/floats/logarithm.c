/* log x, and x^y from it. With x = 2^e (1 + f), where 1 + f lies between the roots of 1/2 and 2,
 * log x = e ln 2 + 2 atanh s, for s = f / (2 + f). */
#include "lower/floats/precision.h"

#include <math.h>

typedef struct Reduced {
    TypedValue e, f;
} Reduced;

static int64_t bits_of_constant(TypedValue like, double value)
{
    int64_t bits = 0;
    tj_encode_float(tj_element_type(like.type)->format, value, (uint8_t *)&bits);
    return bits;
}

/* Of a positive, finite number. */
static Reduced reduce(Lowerer *l, TypedValue x)
{
    const Precision *p = tj_precision(x);
    double whole = ldexp(1, p->fraction_bits); /* its last place is 1 */
    int64_t root = bits_of_constant(x, M_SQRT1_2);
    TypedValue is_subnormal = test(l, x, FCMP_OLT, ldexp(1, 1 - p->bias));
    TypedValue normal = bits_of(l, choose(l, is_subnormal, times(l, x, whole), x));
    /* This carries into the exponent from a significand of root 2 on. */
    TypedValue bits = with(l, normal, INT_ADD, bits_of_constant(x, 1) - root);
    TypedValue fraction = with(l, bits, INT_AND, (INT64_C(1) << p->fraction_bits) - 1);
    TypedValue f = plus(l, float_of(l, with(l, fraction, INT_ADD, root)), -1);
    TypedValue field = with(l, bits, INT_LSHR, p->fraction_bits);
    TypedValue e = float_of(l, with(l, field, INT_OR, bits_of_constant(x, whole)));
    TypedValue excess = choose(l, is_subnormal, real(l, x, whole + p->bias + p->fraction_bits),
                               real(l, x, whole + p->bias));
    return (Reduced){subtract(l, e, excess), f};
}

/* `result`, unless x is 0, +infinity or NaN. */
static TypedValue log_at_ends(Lowerer *l, TypedValue x, TypedValue result)
{
    result = choose(l, test(l, x, FCMP_OLT, INFINITY), result, x);
    return choose(l, test(l, x, FCMP_OEQ, 0), real(l, x, -INFINITY), result);
}

TypedValue tj_approximate_log(Lowerer *l, TypedValue x, unsigned liberties)
{
    const Coefficients *c = tj_precision(x)->of;
    Reduced reduced = reduce(l, x);
    TypedValue f = reduced.f;
    TypedValue s = binary(l, FP_DIV, f, plus(l, f, 2));
    TypedValue z = multiply(l, s, s);
    /* 2s = f - sf, so the error of s touches only the smaller term. */
    TypedValue factor = subtract(l, multiply(l, z, tj_polynomial(l, c->log, z)), f);
    TypedValue small = tj_multiply_add(l, s, factor, times(l, reduced.e, c->ln2.at[1]));
    TypedValue result = tj_multiply_add(l, reduced.e, real(l, x, c->ln2.at[0]), add(l, small, f));
    if (!(liberties & MAY_IGNORE_NANS))
        result = choose(l, test(l, x, FCMP_OLT, 0), real(l, x, NAN), result);
    bool is_finite = liberties & MAY_IGNORE_NANS && liberties & MAY_IGNORE_INFINITIES;
    return is_finite ? result : log_at_ends(l, x, result);
}

/* A number of nearly twice the precision, as a sum. Its products rely on fused multiplies and adds.
 */
typedef struct Pair {
    TypedValue high, low;
} Pair;

/* Exact if `large` is 0, or its exponent is at least that of `small`. */
static Pair exact_sum(Lowerer *l, TypedValue large, TypedValue small)
{
    TypedValue high = add(l, large, small);
    return (Pair){high, add(l, subtract(l, large, high), small)};
}

static Pair scale_pair(Lowerer *l, Pair a, TypedValue b)
{
    TypedValue high = multiply(l, a.high, b);
    TypedValue error = tj_multiply_add(l, a.high, b, unary(l, FP_NEG, high));
    return (Pair){high, tj_multiply_add(l, a.low, b, error)};
}

static Pair multiply_pairs(Lowerer *l, Pair a, Pair b)
{
    Pair product = scale_pair(l, a, b.high);
    return (Pair){product.high, tj_multiply_add(l, a.high, b.low, product.low)};
}

/* f / (2 + f) */
static Pair long_ratio(Lowerer *l, TypedValue f)
{
    Pair divisor = exact_sum(l, real(l, f, 2), f);
    TypedValue inverse = binary(l, FP_DIV, real(l, f, 1), divisor.high);
    TypedValue high = multiply(l, f, inverse);
    TypedValue minus = unary(l, FP_NEG, high);
    TypedValue rest =
        tj_multiply_add(l, minus, divisor.low, tj_multiply_add(l, minus, divisor.high, f));
    return (Pair){high, multiply(l, rest, inverse)};
}

/* x^y multiplies the logarithm's error by up to exp_limit, so it needs ten more bits. */
static Pair long_log(Lowerer *l, TypedValue x)
{
    const Coefficients *c = tj_precision(x)->of;
    Reduced reduced = reduce(l, x);
    Pair s = long_ratio(l, reduced.f);
    Pair z = multiply_pairs(l, s, s);
    TypedValue tail = tj_multiply_add(l, z.high, tj_polynomial(l, c->long_log, z.high),
                                      real(l, x, c->two_thirds.at[1]));
    Pair cube = multiply_pairs(l, z, s);
    Pair rest = multiply_pairs(l, cube, exact_sum(l, real(l, x, c->two_thirds.at[0]), tail));
    TypedValue exponent = times(l, reduced.e, c->ln2.at[0]);
    Pair first = exact_sum(l, exponent, add(l, s.high, s.high));
    Pair second = exact_sum(l, first.high, rest.high);
    TypedValue low = tj_multiply_add(l, s.low, real(l, x, 2), rest.low);
    low = add(l, low, add(l, first.low, second.low));
    return (Pair){second.high, tj_multiply_add(l, reduced.e, real(l, x, c->ln2.at[1]), low)};
}

/* x^y from |x|^y: an odd y keeps the sign of x, and a fraction has no power of a negative x. */
static TypedValue signed_power(Lowerer *l, TypedValue x, TypedValue y, TypedValue magnitude,
                               unsigned liberties)
{
    double whole = ldexp(1, tj_precision(x)->fraction_bits);   /* no fractions from here on */
    TypedValue a = at_most(l, unary(l, FP_ABS, y), 2 * whole); /* nor odd numbers from here */
    TypedValue shifter = choose(l, test(l, a, FCMP_OLT, whole), real(l, x, whole), real(l, x, 0));
    TypedValue rounded = add(l, a, shifter);
    TypedValue parity = with(l, bits_of(l, rounded), INT_SHL, tj_element_type(x.type)->bits - 1);
    TypedValue result = flip_sign(l, magnitude, tj_apply_int(l, INT_AND, parity, bits_of(l, x)));
    if (!(liberties & MAY_IGNORE_NANS)) {
        TypedValue negative =
            choose(l, test(l, x, FCMP_OEQ, -INFINITY), magnitude, real(l, x, NAN));
        magnitude = choose(l, test(l, x, FCMP_OLT, 0), negative, magnitude);
    }
    TypedValue is_fraction = compare(l, subtract(l, rounded, shifter), FCMP_ONE, a);
    return choose(l, is_fraction, magnitude, result);
}

TypedValue tj_approximate_pow(Lowerer *l, TypedValue x, TypedValue y, unsigned liberties)
{
    /* Any larger exponent gives the same result, and an infinite one times log 1 would be NaN. */
    const double huge = 0x1p70;
    TypedValue a = unary(l, FP_ABS, x);
    Pair logarithm = long_log(l, a);
    logarithm.high = log_at_ends(l, a, logarithm.high);
    bool is_finite = liberties & MAY_IGNORE_INFINITIES;
    Pair product =
        scale_pair(l, logarithm, is_finite ? y : at_least(l, at_most(l, y, huge), -huge));
    TypedValue magnitude = tj_approximate_exp(l, product.high, &product.low);
    TypedValue result = signed_power(l, x, y, magnitude, liberties);
    TypedValue one = real(l, x, 1);
    result = choose(l, test(l, y, FCMP_OEQ, 0), one, result);
    return liberties & MAY_IGNORE_NANS ? result : choose(l, test(l, x, FCMP_OEQ, 1), one, result);
}
