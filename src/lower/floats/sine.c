/* sin and cos. With x = n pi/2 + r, each is sin r or cos r, or the negative of one.
 *
 * A large angle needs hundreds of bits of pi, so it takes a branch to the C library. */
#include "lower/floats/precision.h"
#include "lower/flow.h"

#include <math.h>

static TypedValue of_small_angle(Lowerer *l, FloatOp code, TypedValue x, TypedValue magnitude)
{
    const Coefficients *c = tj_precision(x)->of;
    /* The cosine is a quarter turn ahead. */
    Multiple quarters = tj_nearest_multiple(l, magnitude, M_2_PI, code == FP_COS);
    TypedValue r = tj_subtract_multiple(l, magnitude, quarters.n,
                                        tj_fuses_multiply_add(l) ? c->half_pi : c->short_half_pi);
    TypedValue z = multiply(l, r, r);
    TypedValue cube = multiply(l, r, z);
    TypedValue sine = tj_multiply_add(l, cube, tj_polynomial(l, c->sin, z), r);
    TypedValue cosine = tj_multiply_add(l, z, tj_polynomial(l, c->cos, z), real(l, x, 1));
    TypedValue is_even = test_int(l, with(l, quarters.bits, INT_AND, 1), ICMP_EQ, 0);
    TypedValue result = choose(l, is_even, sine, cosine);
    TypedValue sign = with(l, quarters.bits, INT_SHL, tj_element_type(x.type)->bits - 2);
    if (code == FP_SIN)
        sign = tj_apply_int(l, INT_XOR, sign, bits_of(l, x));
    return flip_sign(l, result, sign_bit(l, sign));
}

/* A loop, so that this rare code is short. */
static TypedValue from_library(Lowerer *l, FloatOp code, TypedValue x)
{
    Value memory = tj_spill(l, x);
    CountedLoop loop = tj_counting_loop(l, tj_i64(l, (int64_t)x.type->count));
    TypedValues none = {0};
    if (!tj_begin_loop(l, &loop, none))
        return x;
    Value index = loop.params[0].one;
    TypedValue angle = tj_get_spilled(l, x.type, memory, index);
    tj_set_spilled(l, x.type, memory, index, tj_float_op(l, code, 0, &angle));
    return tj_end_loop(l, &loop, &none) ? tj_unspill(l, x.type, memory) : x;
}

TypedValue tj_approximate_sine(Lowerer *l, FloatOp code, TypedValue x)
{
    const Precision *p = tj_precision(x);
    double limit = tj_fuses_multiply_add(l) ? p->turn_limit : p->short_turn_limit;
    TypedValue magnitude = unary(l, FP_ABS, x);
    TypedValue near = of_small_angle(l, code, x, magnitude);
    TypedValue is_small = test(l, magnitude, FCMP_ULE, limit);
    TypedValue result;
    Value *parts = tj_failed(l->diag) ? NULL : tj_new_typed(l, &result, x.type);
    if (!parts)
        return x;
    Value are_small = tj_all_true(l, is_small);
    tj_put_row(parts, 0, near);
    Guard large = tj_begin_rare_guard(l, are_small, parts, x.type->num_parts);
    /* A lane's result must not depend on its neighbours. */
    TypedValue far = from_library(l, code, x);
    tj_put_row(parts, 0, choose(l, test(l, unary(l, FP_ABS, x), FCMP_ULE, limit), near, far));
    tj_end_guard(l, large);
    return result;
}
