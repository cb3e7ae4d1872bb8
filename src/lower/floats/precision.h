/* What the approximate functions know about f32 and f64, and the steps that they share. */
#ifndef TJ_LOWER_FLOATS_PRECISION_H
#define TJ_LOWER_FLOATS_PRECISION_H

#include "lower/floats/formula.h"

typedef struct Numbers {
    uint32_t count;
    const double *at;
} Numbers;

typedef struct Coefficients {
    /* Polynomials P, lowest power first. */
    Numbers exp;      /* e^r = 1 + r + r^2 P(r), for |r| < 0.35 */
    Numbers log;      /* 2 atanh s = 2s + s^3 P(s^2), for |s| < 0.1716 */
    Numbers long_log; /* 2 atanh s = 2s + s^3 (2/3 + s^2 P(s^2)), likewise */
    Numbers erf;      /* erf x = 1 - e^(x P(x)), for x from 0 to Precision.erf_limit */
    Numbers sin;      /* sin r = r + r^3 P(r^2), for |r| < 0.8 */
    Numbers cos;      /* cos r = 1 + r^2 P(r^2), likewise */
    /* Constants as sums, largest piece first. */
    Numbers ln2; /* the first piece times any exponent is exact */
    Numbers two_thirds;
    Numbers half_pi;
    Numbers short_half_pi; /* all but the last are exact times a count below short_turn_limit */
} Coefficients;

typedef struct Precision {
    int fraction_bits, bias;
    double exp_limit;             /* e^x overflows above it, and is 0 below its negative */
    double tanh_limit, erf_limit; /* from these on the functions round to 1 */
    /* How far half_pi and short_half_pi can reduce an angle. */
    double turn_limit, short_turn_limit;
    const Coefficients *of;
} Precision;

const Precision *tj_precision(TypedValue like);
TypedValue tj_polynomial(Lowerer *l, Numbers coefficients, TypedValue x);
/* x - n * constant, a piece at a time. */
TypedValue tj_subtract_multiple(Lowerer *l, TypedValue x, TypedValue n, Numbers constant);

/* A whole number near x * factor. */
typedef struct Multiple {
    TypedValue n;
    TypedValue bits; /* n + offset, in the low bits of an integer */
} Multiple;

Multiple tj_nearest_multiple(Lowerer *l, TypedValue x, double factor, int offset);

/* The bound, where x is beyond it. A NaN stays. */
static inline TypedValue at_most(Lowerer *l, TypedValue x, double bound)
{
    return choose(l, test(l, x, FCMP_OGT, bound), real(l, x, bound), x);
}

static inline TypedValue at_least(Lowerer *l, TypedValue x, double bound)
{
    return choose(l, test(l, x, FCMP_OLT, bound), real(l, x, bound), x);
}

/* `sign` has no other bit set. */
static inline TypedValue flip_sign(Lowerer *l, TypedValue x, TypedValue sign)
{
    return float_of(l, tj_apply_int(l, INT_XOR, bits_of(l, x), sign));
}

/* exponential.c */

/* Of x + *low, unless that is NULL. It may be anything if x is out of range. */
TypedValue tj_approximate_exp(Lowerer *l, TypedValue x, const TypedValue *low);
TypedValue tj_approximate_tanh(Lowerer *l, TypedValue x);
TypedValue tj_approximate_erf(Lowerer *l, TypedValue x);

/* logarithm.c */

TypedValue tj_approximate_log(Lowerer *l, TypedValue x, unsigned liberties);
/* Only where tj_fuses_multiply_add. */
TypedValue tj_approximate_pow(Lowerer *l, TypedValue x, TypedValue y, unsigned liberties);

/* sine.c */

/* FP_SIN or FP_COS, of a vector. */
TypedValue tj_approximate_sine(Lowerer *l, FloatOp code, TypedValue x);

#endif
