/* e^x, and tanh and erf from it. With x = n ln 2 + r it is 2^n e^r, where r is small. */
#include "lower/floats/precision.h"

#include <math.h>

/* e^r - 1 */
static TypedValue near_zero(Lowerer *l, TypedValue r)
{
    TypedValue tail = tj_polynomial(l, tj_precision(r)->of->exp, r);
    return tj_multiply_add(l, multiply(l, r, r), tail, r);
}

/* From a biased exponent in the low bits. */
static TypedValue power_of_two(Lowerer *l, TypedValue bits)
{
    return float_of(l, with(l, bits, INT_SHL, tj_precision(bits)->fraction_bits));
}

TypedValue tj_approximate_exp(Lowerer *l, TypedValue x, const TypedValue *low)
{
    const Precision *p = tj_precision(x);
    /* Those that give 0 are computed as e^0, since an underflow is slow on some CPUs. */
    TypedValue zero = real(l, x, 0);
    TypedValue vanishes = test(l, x, FCMP_OLT, -p->exp_limit);
    TypedValue limited = choose(l, vanishes, zero, at_most(l, x, p->exp_limit));
    Multiple multiple = tj_nearest_multiple(l, limited, M_LOG2E, 2 * p->bias);
    TypedValue r = tj_subtract_multiple(l, limited, multiple.n, p->of->ln2);
    if (low)
        r = add(l, r, choose(l, test(l, unary(l, FP_ABS, x), FCMP_OLT, p->exp_limit), *low, zero));
    /* 2^n may be out of range, but its two halves are not. */
    TypedValue half = with(l, multiple.bits, INT_LSHR, 1);
    TypedValue first = power_of_two(l, half);
    TypedValue second = power_of_two(l, tj_apply_int(l, INT_SUB, multiple.bits, half));
    TypedValue scaled = tj_multiply_add(l, near_zero(l, r), first, first);
    return choose(l, vanishes, zero, multiply(l, scaled, second));
}

/* e^x - 1, where e^x is a normal number. */
static TypedValue exp_minus_one(Lowerer *l, TypedValue x)
{
    const Precision *p = tj_precision(x);
    Multiple multiple = tj_nearest_multiple(l, x, M_LOG2E, p->bias);
    TypedValue small = near_zero(l, tj_subtract_multiple(l, x, multiple.n, p->of->ln2));
    TypedValue scale = power_of_two(l, multiple.bits);
    return tj_multiply_add(l, small, scale, plus(l, scale, -1));
}

/* With t = e^2|x| - 1, it is t / (t + 2). */
TypedValue tj_approximate_tanh(Lowerer *l, TypedValue x)
{
    TypedValue a = at_most(l, unary(l, FP_ABS, x), tj_precision(x)->tanh_limit);
    TypedValue t = exp_minus_one(l, add(l, a, a));
    TypedValue magnitude = binary(l, FP_DIV, t, plus(l, t, 2));
    return flip_sign(l, magnitude, sign_bit(l, bits_of(l, x)));
}

/* The logarithm of 1 - erf x is so smooth that one polynomial serves the whole range. */
TypedValue tj_approximate_erf(Lowerer *l, TypedValue x)
{
    const Precision *p = tj_precision(x);
    TypedValue a = at_most(l, unary(l, FP_ABS, x), p->erf_limit);
    TypedValue logarithm = multiply(l, a, tj_polynomial(l, p->of->erf, a));
    TypedValue magnitude = unary(l, FP_ABS, exp_minus_one(l, logarithm));
    return flip_sign(l, magnitude, sign_bit(l, bits_of(l, x)));
}
