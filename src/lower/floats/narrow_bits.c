/* Converts between f32 and each narrow format, on their bits and with no branch.
 *
 * A number's *code* is its bits without the sign. Codes rise with the magnitude, and the one after
 * the largest finite number's is what an overflow gives, unless the format has no such value. */
#include "lower/floats/formula.h"

#include <math.h>

enum {
    F32_FRACTION_BITS = 23,
    F32_BIAS = 127,
    F32_EXPONENT_ONE = 1 << F32_FRACTION_BITS, /* also the least normal number */
    F32_INFINITY = 0xff << F32_FRACTION_BITS,
    F32_NAN = F32_INFINITY | F32_EXPONENT_ONE / 2,
};

/* f8E8M0FNU, which has no sign, no fraction and no zero. */
static bool is_exponent_only(const SmallFloat *format)
{
    return !format->fraction_bits;
}

/* bf16 and tf32. */
static bool is_top_of_f32(const SmallFloat *format)
{
    return format->bias == F32_BIAS && !is_exponent_only(format);
}

static int code_bits(const SmallFloat *format)
{
    return format->exponent_bits + format->fraction_bits;
}

static int64_t last_code(const SmallFloat *format)
{
    return (1 << code_bits(format)) - 1;
}

static int dropped_bits(const SmallFloat *format)
{
    return F32_FRACTION_BITS - format->fraction_bits;
}

static int64_t largest_finite_code(const SmallFloat *format)
{
    if (format->specials == SPECIALS_IEEE)
        return last_code(format) - (1 << format->fraction_bits);
    return last_code(format) - (format->specials == SPECIALS_NAN_ALL_ONES);
}

static int64_t overflow_code(const SmallFloat *format)
{
    return largest_finite_code(format) + (format->specials != SPECIALS_NONE);
}

/* The bits of the f32 that this code would stand for if it were a normal number's. */
static int64_t f32_bits_of_code(const SmallFloat *format, int64_t code)
{
    return (code << dropped_bits(format)) + (int64_t)(F32_BIAS - format->bias) * F32_EXPONENT_ONE;
}

/* The integer type that fills the same register or lane. */
static TypeRef carrier_of(const Lowerer *l, TypeRef narrow)
{
    return narrow->bits <= 8 ? l->i8 : narrow->bits <= 16 ? l->i16 : l->i32;
}

/* Read as a normal number, a subnormal one is v = least/2 + value/2, where `least` is the least
 * normal number. So the value is 2v - least, which is below v for subnormals alone. No step makes
 * a subnormal f32, which would be slow. */
static TypedValue decode_finite(Lowerer *l, const SmallFloat *format, TypedValue code)
{
    TypedValue normal =
        with(l, with(l, code, INT_SHL, dropped_bits(format)), INT_ADD, f32_bits_of_code(format, 0));
    TypedValue v = float_of(l, normal);
    TypedValue subnormal = plus(l, add(l, v, v), -ldexp(1, 1 - format->bias));
    return tj_apply_int(l, INT_SMIN, normal, bits_of(l, subnormal));
}

static TypedValue decode(Lowerer *l, const SmallFloat *format, TypedValue bits)
{
    if (is_top_of_f32(format))
        return with(l, bits, INT_SHL, dropped_bits(format));
    TypedValue nan = integer(l, bits, F32_NAN);
    if (is_exponent_only(format)) {
        TypedValue power = with(l, bits, INT_SHL, F32_FRACTION_BITS);
        return choose(l, test_int(l, bits, ICMP_EQ, last_code(format)), nan,
                      with(l, power, INT_SMAX, F32_EXPONENT_ONE / 2));
    }
    TypedValue code = with(l, bits, INT_AND, last_code(format));
    TypedValue value = decode_finite(l, format, code);
    if (largest_finite_code(format) < last_code(format))
        value = choose(
            l, test_int(l, code, ICMP_SGT, largest_finite_code(format)),
            format->specials == SPECIALS_IEEE ? with(l, value, INT_OR, F32_INFINITY) : nan, value);
    TypedValue sign = sign_bit(l, with(l, bits, INT_SHL, 31 - code_bits(format)));
    value = tj_apply_int(l, INT_OR, value, sign);
    if (format->specials == SPECIALS_NAN_FOR_MINUS_ZERO)
        return choose(l, test_int(l, bits, ICMP_EQ, overflow_code(format)), nan, value);
    return value;
}

/* Between f16 and f32, which a CPU may do itself. */
static bool cast_natively(Lowerer *l, CastOp code, TypedValue a, TypeRef element,
                          TypedValue *result)
{
    TypeRef type = tj_type_like(l, a.type, element);
    if (!type)
        return false;
    if (type->kind == TYPE_VECTOR)
        return tj_simd_cast(l, code, a, type, result);
    if (!tj_has_half_casts(l))
        return false;
    const char *name = code == CAST_FPEXT ? "arith.extf" : "arith.truncf";
    *result = tj_typed(type, tj_typed_template(l, name, a.type, type, &a.one));
    return true;
}

TypedValue tj_decode_narrow(Lowerer *l, TypedValue a)
{
    TypeRef element = tj_element_type(a.type);
    TypedValue result;
    double known;
    if (tj_failed(l->diag))
        return tj_view_as(l, a, l->f32);
    if (element->format != FLOAT_OTHER && tj_is_uniform_float(l, a, &known)) {
        TypeRef type = tj_type_like(l, a.type, l->f32);
        return type ? real(l, tj_undef(l, type), known) : a;
    }
    if (element->format == FLOAT_F16 && cast_natively(l, CAST_FPEXT, a, l->f32, &result))
        return result;
    TypedValue bits = tj_apply_cast(l, CAST_ZEXT, tj_view_as(l, a, carrier_of(l, element)), l->i32);
    return float_of(l, decode(l, tj_small_float(element), bits));
}

/* For a directed rounding: `outward` where it makes the magnitude larger, else `inward`. */
static TypedValue by_direction(Lowerer *l, Rounding rounding, TypedValue bits, TypedValue outward,
                               TypedValue inward)
{
    if (rounding == ROUND_TO_ZERO)
        return inward;
    TypedValue is_negative = test_int(l, bits, ICMP_SLT, 0);
    return rounding == ROUND_DOWN ? choose(l, is_negative, outward, inward)
                                  : choose(l, is_negative, inward, outward);
}

static bool is_directed(Rounding rounding)
{
    return rounding != ROUND_TO_EVEN && rounding != ROUND_AWAY;
}

/* With f32's exponent, rounding is a carry out of the bits that are dropped. */
static TypedValue add_carry(Lowerer *l, TypedValue bits, int dropped, Rounding rounding)
{
    int64_t half = 1 << (dropped - 1);
    if (is_directed(rounding))
        return by_direction(l, rounding, bits, with(l, bits, INT_ADD, 2 * half - 1), bits);
    if (rounding == ROUND_AWAY)
        return with(l, bits, INT_ADD, half);
    TypedValue is_odd = with(l, with(l, bits, INT_LSHR, dropped), INT_AND, 1);
    return tj_apply_int(l, INT_ADD, with(l, bits, INT_ADD, half - 1), is_odd);
}

static TypedValue encode_top(Lowerer *l, const SmallFloat *format, TypedValue a, Rounding rounding)
{
    TypedValue bits = bits_of(l, a);
    TypedValue rounded = choose(l, compare(l, a, FCMP_UNO, a), with(l, bits, INT_OR, F32_NAN),
                                add_carry(l, bits, dropped_bits(format), rounding));
    return with(l, rounded, INT_LSHR, dropped_bits(format));
}

/* The sign is dropped. Every significand is 1, which is odd, so a tie goes up. */
static TypedValue encode_exponent(Lowerer *l, TypedValue a, Rounding rounding)
{
    TypedValue bits = with(l, bits_of(l, a), INT_AND, INT32_MAX);
    /* The exponent 0 is an ordinary one here, so subnormals move up by a bit. */
    TypedValue low = with(l, with(l, bits, INT_SHL, 1), INT_SUB, F32_EXPONENT_ONE);
    bits = choose(l, test_int(l, bits, ICMP_SLT, F32_EXPONENT_ONE), with(l, low, INT_SMAX, 0),
                  with(l, bits, INT_SMIN, F32_INFINITY));
    bits = add_carry(l, bits, F32_FRACTION_BITS, is_directed(rounding) ? rounding : ROUND_AWAY);
    return with(l, bits, INT_LSHR, F32_FRACTION_BITS);
}

/* The magnitude's bits, but no more than the result may be. A NaN counts as an infinity. */
static TypedValue limited_magnitude(Lowerer *l, const SmallFloat *format, TypedValue bits,
                                    Rounding rounding)
{
    TypedValue magnitude = with(l, bits, INT_AND, INT32_MAX);
    TypedValue limit = integer(l, bits, f32_bits_of_code(format, overflow_code(format)));
    if (is_directed(rounding)) {
        TypedValue finite = integer(l, bits, f32_bits_of_code(format, largest_finite_code(format)));
        limit = choose(l, test_int(l, magnitude, ICMP_SLT, F32_INFINITY),
                       by_direction(l, rounding, bits, limit, finite), limit);
    }
    return tj_apply_int(l, INT_SMIN, magnitude, limit);
}

/* Adding `shifter`, a power of two whose last place is the result's, rounds to nearest even and
 * leaves the significand in the low bits, for subnormals too. */
static TypedValue round_to_code(Lowerer *l, const SmallFloat *format, TypedValue bits,
                                Rounding rounding)
{
    int dropped = dropped_bits(format);
    int64_t least_normal = f32_bits_of_code(format, 1 << format->fraction_bits);
    TypedValue magnitude = limited_magnitude(l, format, bits, rounding);
    TypedValue exponent =
        with(l, with(l, magnitude, INT_AND, F32_INFINITY), INT_SMAX, least_normal);
    TypedValue shifter = with(l, exponent, INT_ADD, (int64_t)dropped * F32_EXPONENT_ONE);
    TypedValue sum = add(l, float_of(l, magnitude), float_of(l, shifter));
    TypedValue field = with(l, with(l, exponent, INT_SUB, least_normal), INT_LSHR, dropped);
    TypedValue code =
        tj_apply_int(l, INT_ADD, tj_apply_int(l, INT_SUB, bits_of(l, sum), shifter), field);
    if (rounding == ROUND_TO_EVEN)
        return code;
    TypedValue rounded = subtract(l, sum, float_of(l, shifter));
    TypedValue lost = subtract(l, float_of(l, magnitude), rounded);
    TypedValue next = with(l, code, INT_ADD, 1);
    if (rounding == ROUND_AWAY)
        return choose(l, compare(l, lost, FCMP_OEQ, times(l, float_of(l, shifter), 0x1p-24)), next,
                      code);
    TypedValue outward = choose(l, test(l, lost, FCMP_OGT, 0), next, code);
    TypedValue inward = choose(l, test(l, lost, FCMP_OLT, 0), with(l, code, INT_SUB, 1), code);
    return by_direction(l, rounding, bits, outward, inward);
}

static TypedValue encode(Lowerer *l, const SmallFloat *format, TypedValue a, Rounding rounding)
{
    if (is_top_of_f32(format))
        return encode_top(l, format, a, rounding);
    if (is_exponent_only(format))
        return encode_exponent(l, a, rounding);
    TypedValue bits = bits_of(l, a);
    TypedValue code = round_to_code(l, format, bits, rounding);
    if (format->specials == SPECIALS_IEEE) {
        int64_t quiet_nan = overflow_code(format) | 1 << (format->fraction_bits - 1);
        TypedValue payload =
            with(l, with(l, bits, INT_LSHR, dropped_bits(format)), INT_AND, last_code(format));
        code = choose(l, compare(l, a, FCMP_UNO, a), with(l, payload, INT_OR, quiet_nan), code);
    }
    TypedValue sign = with(l, sign_bit(l, bits), INT_LSHR, 31 - code_bits(format));
    TypedValue whole = tj_apply_int(l, INT_OR, code, sign);
    if (format->specials == SPECIALS_NAN_FOR_MINUS_ZERO)
        return choose(l, test_int(l, code, ICMP_EQ, 0), code, whole);
    return whole;
}

TypedValue tj_encode_narrow(Lowerer *l, TypedValue f32, TypeRef element, Rounding rounding)
{
    TypedValue result;
    if (element->format == FLOAT_F16 && rounding == ROUND_TO_EVEN &&
        cast_natively(l, CAST_FPTRUNC, f32, element, &result))
        return result;
    TypedValue bits = encode(l, tj_small_float(element), f32, rounding);
    return tj_view_as(l, tj_apply_cast(l, CAST_TRUNC, bits, carrier_of(l, element)), element);
}

TypedValue tj_narrow_extreme(Lowerer *l, TypeRef type, bool is_greatest)
{
    const SmallFloat *format = tj_small_float(type);
    int64_t bits = largest_finite_code(format) + (format->specials == SPECIALS_IEEE);
    if (!is_greatest)
        bits = is_exponent_only(format) ? 0 : bits | 1 << code_bits(format);
    return tj_typed(type, tj_ir_const(&l->ir, type->machine, bits));
}
