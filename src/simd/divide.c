/* Divides integer lanes by a constant. No CPU here divides them otherwise. Any step may give 0, for
 * want of a template, and then so does the whole. */
#include "ir/reciprocal.h"
#include "simd/simd.h"

static Value combine(Simd *s, unsigned code, Type lane, Value a, Value b)
{
    return a && b ? tj_simd_lanewise(s, code, lane, (Value[]){a, b}) : 0;
}

static Value divide_unsigned(Simd *s, Type lane, Value x, uint64_t divisor)
{
    unsigned bits = tj_type_bits(lane);
    if (!(divisor & (divisor - 1)))
        return tj_simd_with(s, SIMD_LSHR, lane, x, (unsigned)__builtin_ctzll(divisor));
    if (!tj_simd_has(s, SIMD_UMULH, lane, tj_simd_type(s, x)))
        return 0;
    Reciprocal r = tj_reciprocal(divisor, bits, bits);
    if (r.shift >= 2 * bits + (unsigned)(r.multiplier >> bits))
        return 0;
    Value high = tj_simd_with(s, SIMD_UMULH, lane, x, (uint64_t)r.multiplier);
    if (!(r.multiplier >> bits))
        return tj_simd_with(s, SIMD_LSHR, lane, high, r.shift - bits);
    /* The multiplier's extra bit adds x; halving first keeps the sum from overflowing. */
    Value half = tj_simd_with(s, SIMD_LSHR, lane, combine(s, SIMD_SUB, lane, x, high), 1);
    return tj_simd_with(s, SIMD_LSHR, lane, combine(s, SIMD_ADD, lane, half, high),
                        r.shift - bits - 1);
}

static Value divide_by_magnitude(Simd *s, Type lane, Value x, uint64_t divisor)
{
    unsigned bits = tj_type_bits(lane);
    Value sign = tj_simd_with(s, SIMD_ASHR, lane, x, bits - 1);
    if (!(divisor & (divisor - 1))) {
        Value bias = tj_simd_with(s, SIMD_AND, lane, sign, divisor - 1);
        return tj_simd_with(s, SIMD_ASHR, lane, combine(s, SIMD_ADD, lane, x, bias),
                            (unsigned)__builtin_ctzll(divisor));
    }
    if (!tj_simd_has(s, SIMD_SMULH, lane, tj_simd_type(s, x)))
        return 0;
    Reciprocal r = tj_reciprocal(divisor, bits - 1, bits);
    Value floor = tj_simd_with(s, SIMD_SMULH, lane, x, (uint64_t)r.multiplier);
    if (r.multiplier >> (bits - 1))
        floor = combine(s, SIMD_ADD, lane, floor, x);
    return combine(s, SIMD_SUB, lane, tj_simd_with(s, SIMD_ASHR, lane, floor, r.shift - bits),
                   sign);
}

Value tj_simd_divide(Simd *s, unsigned code, Type lane, const Value *inputs)
{
    Value x = inputs[0];
    uint64_t divisor;
    if (!tj_simd_is_uniform(s, inputs[1], lane, &divisor))
        return 0;
    bool is_signed = code == SIMD_SDIV || code == SIMD_SREM;
    bool is_negative = is_signed && tj_sign_extend(lane, (int64_t)divisor) < 0;
    uint64_t magnitude = is_negative ? tj_zero_extend(lane, (int64_t)(0 - divisor)) : divisor;
    if (magnitude < 2)
        return 0;
    if (code == SIMD_UREM && !(divisor & (divisor - 1)))
        return tj_simd_with(s, SIMD_AND, lane, x, divisor - 1);
    Value quotient = (is_signed ? divide_by_magnitude : divide_unsigned)(s, lane, x, magnitude);
    if (code == SIMD_SREM || code == SIMD_UREM)
        return combine(s, SIMD_SUB, lane, x, tj_simd_with(s, SIMD_MUL, lane, quotient, magnitude));
    return is_negative ? combine(s, SIMD_SUB, lane, tj_simd_uniform(s, lane, x, 0), quotient)
                       : quotient;
}
