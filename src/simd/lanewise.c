/* Arithmetic on the lanes of registers, with cheaper templates where something is known of the
 * operands. */
#include "ir/fold.h"
#include "simd/simd.h"

#include <math.h>
#include <string.h>

Value tj_simd_uniform(Simd *s, Type lane, Value like, uint64_t bits)
{
    return tj_simd_splat(s, lane, tj_simd_type(s, like), tj_simd_const(s, lane, (int64_t)bits));
}

static bool has_narrow_lanes(const Simd *s, Value part)
{
    LaneRange range = tj_simd_range(s, part, TY_I64);
    return range.min >= 0 && range.max <= UINT32_MAX;
}

static Value as_it_is(Simd *s, unsigned code, Type lane, const Value *inputs)
{
    Type reg = tj_simd_type(s, inputs[0]);
    return tj_simd_has(s, code, lane, reg) ? tj_simd(s, code, lane, reg, inputs) : 0;
}

/* The even bytes and then the odd ones, in lanes of two. */
static Value multiply_bytes(Simd *s, const Value *inputs)
{
    Value even = as_it_is(s, SIMD_MUL, TY_I16, inputs);
    Value odd = as_it_is(s, SIMD_MUL, TY_I16,
                         (Value[]){tj_simd_with(s, SIMD_AND, TY_I16, inputs[0], 0xff00),
                                   tj_simd_with(s, SIMD_LSHR, TY_I16, inputs[1], 8)});
    return tj_simd_bitwise(s, SIMD_OR, tj_simd_with(s, SIMD_AND, TY_I16, even, 0xff), odd);
}

/* Where I32s have no multiply of one instruction, a sum of the products of their halves will do
 * for small numbers. */
static bool suits_halves(Simd *s, const Value *inputs)
{
    Type reg = tj_simd_type(s, inputs[0]);
    const Template *whole = tj_simd_template(s, SIMD_MUL, TY_I32, reg);
    if (!whole || whole->num_instructions == 1)
        return false;
    for (int side = 0; side < 2; side++) {
        LaneRange range = tj_simd_range(s, inputs[side], TY_I32);
        if (range.min < INT16_MIN || range.max > INT16_MAX)
            return false;
    }
    return tj_simd_has(s, SIMD_MADD, TY_I16, reg);
}

static Value multiply(Simd *s, Type lane, const Value *inputs)
{
    uint64_t bits;
    for (int side = 0; side < 2; side++) {
        Value other = inputs[!side];
        if (tj_simd_is_uniform(s, inputs[side], lane, &bits) && bits > 1 && !(bits & (bits - 1)))
            return tj_simd_lanewise(
                s, SIMD_SHL, lane,
                (Value[]){other, tj_simd_uniform(s, lane, other, (unsigned)__builtin_ctzll(bits))});
    }
    if (lane == TY_I8 && !tj_simd_has(s, SIMD_MUL, lane, tj_simd_type(s, inputs[0])))
        return multiply_bytes(s, inputs);
    if (lane == TY_I32 && suits_halves(s, inputs))
        return as_it_is(
            s, SIMD_MADD, TY_I16,
            (Value[]){tj_simd_with(s, SIMD_AND, TY_I32, inputs[0], UINT16_MAX), inputs[1]});
    bool is_narrow =
        lane == TY_I64 && has_narrow_lanes(s, inputs[0]) && has_narrow_lanes(s, inputs[1]);
    return as_it_is(s, is_narrow ? SIMD_MUL_HALVES : SIMD_MUL, lane, inputs);
}

static Value shift(Simd *s, unsigned code, Type lane, const Value *inputs)
{
    uint64_t count;
    if (tj_simd_is_uniform(s, inputs[1], lane, &count) && count <= (code == SIMD_SHL))
        return count ? as_it_is(s, SIMD_ADD, lane, (Value[]){inputs[0], inputs[0]}) : inputs[0];
    /* Where lanes can shift by counts of their own, that is no slower unless the count is known. */
    const Template *each = tj_simd_template(s, code, lane, tj_simd_type(s, inputs[0]));
    bool is_known = tj_ir_op(s->ir, inputs[1])->code == OP_CONST;
    Value all =
        tj_simd_is_splat(s, inputs[1], lane) && (is_known || !each || each->num_instructions > 2)
            ? as_it_is(s, code - SIMD_SHL + SIMD_SHL_ALL, lane, inputs)
            : 0;
    return all ? all : as_it_is(s, code, lane, inputs);
}

/* Shifting by one and then the rest avoids a shift by the whole width. */
static Value funnel(Simd *s, unsigned code, Type lane, const Value *inputs)
{
    Type reg = tj_simd_type(s, inputs[0]);
    bool is_left = code == SIMD_FSHL;
    unsigned toward = is_left ? SIMD_SHL : SIMD_LSHR;
    unsigned away = is_left ? SIMD_LSHR : SIMD_SHL;
    uint64_t last = tj_type_bits(lane) - 1;
    uint64_t known;
    Value kept = inputs[!is_left];
    Value other = inputs[is_left];
    if (tj_simd_is_uniform(s, inputs[2], lane, &known)) {
        if (!(known &= last))
            return kept;
        kept = tj_simd_with(s, toward, lane, kept, known);
        other = tj_simd_with(s, away, lane, other, last + 1 - known);
    } else if (tj_simd_has(s, SIMD_SHL, lane, reg) && tj_simd_has(s, SIMD_LSHR, lane, reg)) {
        Value count = tj_simd_with(s, SIMD_AND, lane, inputs[2], last);
        kept = as_it_is(s, toward, lane, (Value[]){kept, count});
        other = as_it_is(s, away, lane,
                         (Value[]){tj_simd_with(s, away, lane, other, 1),
                                   tj_simd_with(s, SIMD_XOR, lane, count, last)});
    } else {
        return 0;
    }
    return kept && other ? tj_simd_bitwise(s, SIMD_OR, kept, other) : 0;
}

static bool is_number(const Simd *s, Value part, Type lane, double *number)
{
    uint64_t bits;
    float narrow;
    if (!tj_simd_is_uniform(s, part, lane, &bits))
        return false;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(number, &bits, sizeof *number);
    *number = lane == TY_F32 ? narrow : *number;
    return !isnan(*number);
}

/* Against a number, the order of the operands of one compare and select decides whether a NaN
 * passes. Only a zero can still come out with the wrong sign, and adding +0 mends a maximum's. */
static Value extreme_with_number(Simd *s, unsigned code, Type lane, Value a, Value bound)
{
    bool is_maximum = code == SIMD_MAXIMUMF || code == SIMD_MAXNUMF;
    unsigned plain = is_maximum ? SIMD_GREATER : SIMD_LESSER;
    double number;
    if (!is_number(s, bound, lane, &number) || (number == 0 && (!is_maximum || signbit(number))))
        return 0;
    if (code == SIMD_MAXNUMF || code == SIMD_MINNUMF)
        return as_it_is(s, plain, lane, (Value[]){a, bound});
    Value result = as_it_is(s, plain, lane, (Value[]){bound, a});
    return result && number == 0 ? as_it_is(s, SIMD_ADDF, lane, (Value[]){result, bound}) : result;
}

static Value extreme(Simd *s, unsigned code, Type lane, const Value *inputs)
{
    Value result = extreme_with_number(s, code, lane, inputs[0], inputs[1]);
    if (!result)
        result = extreme_with_number(s, code, lane, inputs[1], inputs[0]);
    return result ? result : as_it_is(s, code, lane, inputs);
}

static Value divide(Simd *s, Type lane, const Value *inputs)
{
    double divisor;
    if (!is_number(s, inputs[1], lane, &divisor) || !tj_has_exact_reciprocal(divisor))
        return as_it_is(s, SIMD_DIVF, lane, inputs);
    double wide = 1 / divisor;
    float narrow = (float)wide;
    uint64_t bits = 0;
    memcpy(&bits, lane == TY_F32 ? (const void *)&narrow : &wide, tj_type_bytes(lane));
    return as_it_is(s, SIMD_MULF, lane,
                    (Value[]){inputs[0], tj_simd_uniform(s, lane, inputs[0], bits)});
}

Value tj_simd_lanewise(Simd *s, unsigned code, Type lane, const Value *inputs)
{
    switch (code) {
    case SIMD_AND:
    case SIMD_OR:
    case SIMD_XOR: return tj_simd_bitwise(s, code, inputs[0], inputs[1]);
    case SIMD_MUL: return multiply(s, lane, inputs);
    case SIMD_SHL:
    case SIMD_LSHR:
    case SIMD_ASHR: return shift(s, code, lane, inputs);
    case SIMD_MINIMUMF:
    case SIMD_MAXIMUMF:
    case SIMD_MINNUMF:
    case SIMD_MAXNUMF: return extreme(s, code, lane, inputs);
    case SIMD_SDIV:
    case SIMD_UDIV:
    case SIMD_SREM:
    case SIMD_UREM: return tj_simd_divide(s, code, lane, inputs);
    case SIMD_FSHL:
    case SIMD_FSHR: return funnel(s, code, lane, inputs);
    case SIMD_DIVF: return divide(s, lane, inputs);
    default: return as_it_is(s, code, lane, inputs);
    }
}
