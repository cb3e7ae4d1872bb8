/* What the ops that made a part tell of its lanes. */
#include "simd/simd.h"

enum { MAX_DEPTH = 3 };

bool tj_simd_is_uniform(const Simd *s, Value part, Type lane, uint64_t *bits)
{
    const Op *op = tj_ir_op(s->ir, part);
    *bits = tj_zero_extend(lane, tj_const_bits(op));
    return op->code == OP_CONST && tj_simd_is_splat(s, part, lane);
}

static LaneRange signed_range(unsigned bits)
{
    int64_t max = INT64_MAX >> (64 - bits);
    return (LaneRange){-max - 1, max};
}

/* Splits the inputs of a commuting op into a number and the other one. */
static bool has_number(const Simd *s, SimdOrigin origin, Type lane, int64_t *number, Value *other)
{
    uint64_t bits;
    int side = !tj_simd_is_uniform(s, origin.inputs[0], lane, &bits);
    *other = origin.inputs[!side];
    bool is_known = tj_simd_is_uniform(s, origin.inputs[side], lane, &bits);
    *number = tj_sign_extend(lane, (int64_t)bits);
    return is_known;
}

static LaneRange extended_range(SimdOrigin origin, Type lane)
{
    bool is_signed =
        origin.code == SIMD_SEXT_LOW || origin.code == SIMD_SEXT_HIGH || origin.code == SIMD_SEXT4;
    if (lane != origin.lane + (origin.code >= SIMD_SEXT4 ? 2 : 1))
        return signed_range(tj_type_bits(lane));
    unsigned bits = tj_type_bits(origin.lane);
    return is_signed ? signed_range(bits) : (LaneRange){0, (INT64_C(1) << bits) - 1};
}

static LaneRange range_within(const Simd *s, Value part, Type lane, unsigned depth)
{
    SimdOrigin origin = tj_simd_origin(s, part);
    LaneRange any = signed_range(tj_type_bits(lane));
    uint64_t bits;
    int64_t number;
    Value other;
    if (tj_simd_is_uniform(s, part, lane, &bits))
        return (LaneRange){tj_sign_extend(lane, (int64_t)bits),
                           tj_sign_extend(lane, (int64_t)bits)};
    if (origin.code >= SIMD_SEXT_LOW && origin.code <= SIMD_ZEXT4)
        return extended_range(origin, lane);
    if (!depth || (origin.lane != lane && origin.code != SIMD_AND) ||
        !has_number(s, origin, lane, &number, &other))
        return any;
    LaneRange before = range_within(s, other, lane, depth - 1);
    bool shifts = other == origin.inputs[0] && number > 0 && number < tj_type_bits(lane);
    switch (origin.code) {
    case SIMD_AND:
    case SIMD_UMIN: return number >= 0 ? (LaneRange){0, number} : any;
    case SIMD_SMIN: return number >= before.min ? (LaneRange){before.min, number} : any;
    case SIMD_SMAX: return number <= before.max ? (LaneRange){number, before.max} : any;
    case SIMD_LSHR_ALL: return shifts ? (LaneRange){0, any.max >> (number - 1)} : any;
    case SIMD_ASHR_ALL:
        return shifts ? (LaneRange){before.min >> number, before.max >> number} : any;
    default: return any;
    }
}

LaneRange tj_simd_range(const Simd *s, Value part, Type lane)
{
    return range_within(s, part, lane, MAX_DEPTH);
}

Value tj_simd_unclamped(const Simd *s, Value part, Type lane, LaneRange range)
{
    bool has_bound[2] = {false, false};
    for (int i = 0; i < 2; i++) {
        SimdOrigin origin = tj_simd_origin(s, part);
        bool is_upper = origin.code == SIMD_SMIN;
        int64_t number;
        if ((!is_upper && origin.code != SIMD_SMAX) || origin.lane != lane || has_bound[is_upper] ||
            !has_number(s, origin, lane, &number, &part) ||
            number != (is_upper ? range.max : range.min))
            return 0;
        has_bound[is_upper] = true;
    }
    return part;
}
