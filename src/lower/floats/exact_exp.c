/* e^x on vectors of f32, with the bits of the C library's expf, by Ziv's method.
 *
 * The library rounds a double whose relative error is under 1.69 * 2^-34. So does this, with an
 * error under 0.70 * 2^-34, and the two can round apart only if they are that near the midpoint of
 * two floats. For such a lane, one in 200, the library is called after all; and so it is for NaNs
 * and for results that are not normal. */
#include "lower/floats/precision.h"
#include "lower/flow.h"

#include <math.h>

enum {
    MANTISSA_BITS = 52,
    DROPPED_BITS = 29, /* in rounding a double to a float */
    MARGIN = 5 << 18,  /* in a double's last place: at least 2.5 * 2^-34 of it */
    NORMAL_LIMIT = 87,
    ZERO_LIMIT = 105,
};

/* 2^r for |r| <= 1/2, with the least relative error. The even and odd terms are two chains. */
static TypedValue power_of_two(Lowerer *l, TypedValue r)
{
    static const double terms[] = {
        0x1.ffffffffabbcep-1, 0x1.62e42ff11628ep-1,  0x1.ebfbe0a4be7d0p-3,  0x1.c6b08aaf2e28ep-5,
        0x1.3b29dc40d8018p-7, 0x1.5d8a70891131fp-10, 0x1.446a1fda590dbp-13, 0x1.fe17830929dd0p-17};
    TypedValue square = multiply(l, r, r);
    TypedValue sums[] = {real(l, r, terms[6]), real(l, r, terms[7])};
    for (int i = 5; i >= 0; i--)
        sums[i % 2] = tj_multiply_add(l, sums[i % 2], square, real(l, r, terms[i]));
    return tj_multiply_add(l, sums[1], r, sums[0]);
}

/* The bits of e^x as a double: 2^n * 2^r, with n the integer nearest to x / ln 2. */
static TypedValue wide_bits(Lowerer *l, TypedValue x)
{
    TypedValue wide = tj_apply_cast(l, CAST_FPEXT, x, l->f64);
    Multiple multiple = tj_nearest_multiple(l, wide, M_LOG2E, 0);
    TypedValue r = subtract(l, times(l, wide, M_LOG2E), multiple.n);
    return tj_apply_int(l, INT_ADD, bits_of(l, power_of_two(l, r)),
                        with(l, multiple.bits, INT_SHL, MANTISSA_BITS));
}

static TypedValue is_near_midpoint(Lowerer *l, TypedValue bits)
{
    TypedValue low = tj_apply_cast(l, CAST_TRUNC, bits, l->i32);
    low = with(l, low, INT_ADD, MARGIN - (1 << (DROPPED_BITS - 1)));
    return test_int(l, with(l, low, INT_AND, (1 << DROPPED_BITS) - 1), ICMP_SLT, 2 * MARGIN + 1);
}

/* `lanes` is an I64 with a bit for each lane of `y` that the library is to replace. */
static TypedValue mend(Lowerer *l, TypedValue x, TypedValue y, Value lanes)
{
    IrBuilder *b = &l->ir;
    Value inputs = tj_spill(l, x);
    Value outputs = tj_spill(l, y);
    BlockId again = tj_ir_new_block(b);
    BlockId done = tj_ir_new_block(b);
    tj_ir_jump(b, (Successor){again, 1, &lanes});
    tj_ir_begin_block(b, again);
    Value left = tj_ir_param(b, TY_I64);
    Value lane = tj_int_unary(l, INT_CTTZ, tj_typed(l->i64, left)).one;
    TypedValue input = tj_get_spilled(l, x.type, inputs, lane);
    tj_set_spilled(l, x.type, outputs, lane, tj_float_op(l, FP_EXP, 0, &input));
    left = tj_ir_binary(b, OP_AND, left, tj_ir_binary(b, OP_SUB, left, tj_i64(l, 1)));
    tj_ir_branch(b, tj_index_compare(l, ICMP_NE, left, tj_i64(l, 0)), (Successor){again, 1, &left},
                 tj_plain_edge(done));
    tj_ir_begin_block(b, done);
    return tj_unspill(l, x.type, outputs);
}

TypedValue tj_exact_exp(Lowerer *l, TypedValue x)
{
    TypedValue bits = wide_bits(l, x);
    TypedValue y = tj_apply_cast(l, CAST_FPTRUNC, float_of(l, bits), l->f32);
    /* Masked softmaxes are full of zeros. */
    y = choose(l, test(l, x, FCMP_OLT, -ZERO_LIMIT), real(l, x, 0), y);
    TypedValue is_extreme = test(l, unary(l, FP_ABS, x), FCMP_UGE, NORMAL_LIMIT);
    TypedValue is_unsure = tj_apply_int(l, INT_OR, is_extreme, is_near_midpoint(l, bits));
    is_unsure = tj_apply_int(l, INT_AND, is_unsure, test(l, x, FCMP_UGE, -ZERO_LIMIT));
    TypedValue result;
    Value *parts = tj_failed(l->diag) ? NULL : tj_new_typed(l, &result, x.type);
    if (!parts)
        return x;
    Value lanes = tj_ir_binary(&l->ir, OP_AND, tj_mask_bits(l, is_unsure),
                               tj_i64(l, ((int64_t)1 << x.type->count) - 1));
    tj_put_row(parts, 0, y);
    Guard unsure = tj_begin_rare_guard(l, tj_index_compare(l, ICMP_EQ, lanes, tj_i64(l, 0)), parts,
                                       x.type->num_parts);
    tj_put_row(parts, 0, mend(l, x, y, lanes));
    tj_end_guard(l, unsure);
    return result;
}
