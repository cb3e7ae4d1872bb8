/* Computes on narrow floats in a wider type, in such a way that the result is rounded only once.
 *
 * A sum, product, quotient or root may be rounded twice if the first format has twice the precision
 * and two bits more. Anything else is first *rounded to odd*: cut short, with the last bit set if
 * something was lost. With two bits to spare, that can never look like a tie or an exact value. */
#include "lower/floats/formula.h"

static TypedValue to_odd(Lowerer *l, TypedValue nearest, TypedValue is_inexact,
                         TypedValue went_outward)
{
    TypedValue bits = bits_of(l, nearest);
    TypedValue cut = choose(l, went_outward, with(l, bits, INT_SUB, 1), bits);
    return float_of(l, choose(l, is_inexact, with(l, cut, INT_OR, 1), bits));
}

static TypedValue to_odd_f32(Lowerer *l, TypedValue a)
{
    TypedValue nearest = tj_apply_cast(l, CAST_FPTRUNC, a, l->f32);
    TypedValue back = tj_apply_cast(l, CAST_FPEXT, nearest, tj_element_type(a.type));
    TypedValue is_inexact = compare(l, back, FCMP_ONE, a);
    TypedValue magnitude = unary(l, FP_ABS, a);
    return to_odd(l, nearest, is_inexact, compare(l, unary(l, FP_ABS, back), FCMP_OGT, magnitude));
}

/* Between any two float types. */
static TypedValue cast(Lowerer *l, TypedValue a, TypeRef element, Rounding rounding)
{
    TypeRef from = tj_element_type(a.type);
    if (tj_is_narrow_float(from) || tj_is_narrow_float(element))
        return tj_narrow_cast(l, a, element, rounding);
    if (rounding == ROUND_TO_EVEN || from->bits <= element->bits)
        return tj_apply_cast(l, from->bits < element->bits ? CAST_FPEXT : CAST_FPTRUNC, a, element);
    if (a.type->kind != TYPE_VECTOR)
        return tj_float_truncate(l, a, element, rounding);
    TypeRef type = tj_type_like(l, a.type, element);
    TypedValue *lanes = type ? TJ_NEW(&l->local, TypedValue, type->count) : NULL;
    for (uint32_t i = 0; lanes && i < type->count; i++)
        lanes[i] = tj_float_truncate(l, tj_get_lane(l, a, i), element, rounding);
    return lanes ? tj_vector_of(l, type, lanes) : a;
}

TypedValue tj_narrow_cast(Lowerer *l, TypedValue a, TypeRef element, Rounding rounding)
{
    TypeRef from = tj_element_type(a.type);
    if (from == element)
        return a;
    if (tj_is_narrow_float(from))
        a = tj_decode_narrow(l, a);
    else if (from != l->f32)
        a = to_odd_f32(l, a);
    return tj_is_narrow_float(element) ? tj_encode_narrow(l, a, element, rounding)
                                       : tj_apply_cast(l, CAST_FPEXT, a, element);
}

/* Whether f32 reaches far beyond the type's largest and least numbers. */
static bool has_short_range(TypeRef type)
{
    return tj_is_narrow_float(type) && tj_small_float(type)->exponent_bits < 8;
}

/* Rounds a large integer to odd, so that a float of its width with this precision holds it. What
 * counts as large leaves more bits than any narrow format has, and two to spare. */
static TypedValue shorten_integer(Lowerer *l, TypedValue a, uint32_t precision, bool is_signed)
{
    enum { KEPT_BITS = 14 };
    int64_t unit = INT64_C(1) << (tj_element_type(a.type)->bits - precision);
    int64_t large = unit << KEPT_BITS;
    TypedValue carry = with(l, with(l, a, INT_AND, unit - 1), INT_ADD, unit - 1);
    TypedValue odd = with(l, tj_apply_int(l, INT_OR, a, carry), INT_AND, -unit);
    TypedValue is_large = is_signed ? test_int(l, with(l, a, INT_ADD, large), ICMP_UGT, 2 * large)
                                    : test_int(l, a, ICMP_UGT, large);
    return choose(l, is_large, odd, a);
}

TypedValue tj_int_to_narrow(Lowerer *l, TypedValue a, TypeRef element, bool is_signed)
{
    static const struct {
        uint8_t bits, precision, format;
    } steps[] = {{32, 24, FLOAT_F32}, {64, 53, FLOAT_F64}, {128, 113, FLOAT_F128}};
    uint32_t bits = tj_element_type(a.type)->bits;
    unsigned step = 0;
    /* What f32 cannot hold is an overflow in a short range, however it is rounded. */
    if (bits > steps[0].precision && !has_short_range(element)) {
        step = (bits > 32) + (bits > 64);
        a = tj_apply_cast(l, is_signed ? CAST_SIGNED : CAST_UNSIGNED, a,
                          tj_type_integer(l, steps[step].bits, SIGNLESS));
        if (bits > steps[step].precision && !tj_failed(l->diag))
            a = shorten_integer(l, a, steps[step].precision, is_signed);
    }
    a = tj_apply_cast(l, is_signed ? CAST_SITOFP : CAST_UITOFP, a,
                      tj_type_float(l, steps[step].format));
    return tj_narrow_cast(l, a, element, ROUND_TO_EVEN);
}

static TypedValue change_sign(Lowerer *l, FloatOp code, const TypedValue *args)
{
    TypeRef element = tj_element_type(args[0].type);
    TypeRef carrier = tj_type_integer(l, tj_type_bits(element->machine), SIGNLESS);
    int64_t sign = INT64_C(1) << (element->bits - 1);
    TypedValue bits = tj_view_as(l, args[0], carrier);
    bits = code == FP_NEG ? with(l, bits, INT_XOR, sign) : with(l, bits, INT_AND, sign - 1);
    if (code == FP_COPYSIGN)
        bits =
            tj_apply_int(l, INT_OR, bits, with(l, tj_view_as(l, args[1], carrier), INT_AND, sign));
    return tj_view_as(l, bits, element);
}

/* The product must be exact. The error of the sum is found by Knuth's six steps. */
static TypedValue multiply_add_to_odd(Lowerer *l, const TypedValue *args)
{
    TypedValue product = multiply(l, args[0], args[1]);
    TypedValue sum = add(l, product, args[2]);
    TypedValue added = subtract(l, sum, product);
    TypedValue lost_of_product = subtract(l, product, subtract(l, sum, added));
    TypedValue error = add(l, lost_of_product, subtract(l, args[2], added));
    TypedValue is_inexact = test(l, error, FCMP_ONE, 0);
    TypedValue signs = tj_apply_int(l, INT_XOR, bits_of(l, error), bits_of(l, sum));
    return to_odd(l, sum, is_inexact, test_int(l, signs, ICMP_SLT, 0));
}

/* Among f32's subnormals there are enough bits for bf16's products, but not for tf32's. */
static TypeRef work_type(const Lowerer *l, FloatOp code, TypeRef element)
{
    bool fits = has_short_range(element) || (code != FP_FMA && element->bits <= 16);
    return fits ? l->f32 : l->f64;
}

TypedValue tj_narrow_op(Lowerer *l, FloatOp code, unsigned liberties, const TypedValue *args)
{
    TypeRef element = tj_element_type(args[0].type);
    const SmallFloat *format = tj_small_float(element);
    bool has_free_sign = format->fraction_bits && format->specials != SPECIALS_NAN_FOR_MINUS_ZERO;
    if (has_free_sign && (code == FP_NEG || code == FP_ABS || code == FP_COPYSIGN))
        return change_sign(l, code, args);
    /* Stock MLIR rounds each step of these, in the types that it has. */
    if (element->format != FLOAT_OTHER && tj_is_expanded(code))
        return tj_expand_float(l, code, args[0]);
    TypedValue wide[3] = {0};
    for (unsigned i = 0; i < tj_float_arity(code); i++)
        wide[i] = tj_narrow_cast(l, args[i], work_type(l, code, element), ROUND_TO_EVEN);
    if (tj_failed(l->diag))
        return args[0];
    TypedValue result =
        code == FP_FMA ? multiply_add_to_odd(l, wide) : tj_apply_float(l, code, liberties, wide);
    return tj_narrow_cast(l, result, element, ROUND_TO_EVEN);
}

/* Scaling by a power of two is exact unless it leaves the range. Rounding to nearest does not mind
 * that if the result's range is short, or is the same. */
static TypeRef scaling_type(Lowerer *l, TypeRef from, TypeRef to, Rounding rounding)
{
    uint32_t bits = from->bits > to->bits ? from->bits : to->bits;
    bool is_nearest = rounding == ROUND_TO_EVEN;
    bool has_room = has_short_range(from) && from->bits <= 8;
    if (bits <= 32 && is_nearest && (to == l->f32 || has_short_range(to) || has_room))
        return l->f32;
    return bits <= 32 || (bits == 64 && is_nearest) ? l->f64 : tj_type_float(l, FLOAT_F128);
}

TypedValue tj_scaling_cast(Lowerer *l, FloatOp code, TypedValue a, TypedValue scale,
                           TypeRef element, Rounding rounding)
{
    TypeRef work = scaling_type(l, tj_element_type(a.type), element, rounding);
    TypeRef exponent = tj_type_small_float(l, "f8E8M0FNU");
    if (!work || !exponent)
        return a;
    if (tj_element_type(scale.type)->bits > exponent->bits)
        scale = tj_narrow_cast(l, scale, exponent, ROUND_TO_EVEN);
    a = cast(l, a, work, ROUND_TO_EVEN);
    return cast(l, binary(l, code, a, cast(l, scale, work, ROUND_TO_EVEN)), element, rounding);
}
