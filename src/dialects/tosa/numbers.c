#include "dialects/tosa/numbers.h"

#include "mlir/held_types.h"

bool tj_number_of(Lowerer *l, TypeRef element, Number *number)
{
    *number = (Number){element, false};
    if (element->quantization)
        *number = (Number){element->element, element->quantization->is_unsigned};
    else if (element->kind == TYPE_INTEGER)
        *number = (Number){tj_type_integer(l, element->bits, SIGNLESS),
                           element->signedness == UNSIGNED || element->bits == 1};
    else if (element->kind != TYPE_FLOAT)
        return tj_op_error(l, "takes floats, integers or quantized values, not %s",
                           tj_type_text(l, element));
    return element->kind != TYPE_INTEGER ||
           (element->bits <= 64 ? number->type != NULL
                                : tj_refuse(l, "cannot take integers of more than 64 bits"));
}

Combiner tj_combiner_for(Combiner of_floats, Number number)
{
    if (number.type->kind == TYPE_FLOAT)
        return of_floats;
    switch (of_floats) {
    case COMBINE_ADDF: return COMBINE_ADDI;
    case COMBINE_MULF: return COMBINE_MULI;
    case COMBINE_MAXIMUMF: return number.is_unsigned ? COMBINE_MAXU : COMBINE_MAXS;
    case COMBINE_MINIMUMF: return number.is_unsigned ? COMBINE_MINU : COMBINE_MINS;
    default: return of_floats;
    }
}

Range tj_range_of(Number integer)
{
    uint64_t ones = UINT64_MAX >> (64 - integer.type->bits);
    return integer.is_unsigned ? (Range){0, ones} : (Range){(int64_t)~(ones >> 1), ones >> 1};
}

TypedValue tj_convert_number(Lowerer *l, TypedValue a, bool is_unsigned, TypeRef element)
{
    TypeRef from = tj_element_type(a.type);
    bool narrows = element->bits < from->bits;
    if (from == element)
        return a;
    if (from->kind == TYPE_FLOAT)
        return tj_is_narrow_float(from) || tj_is_narrow_float(element)
                   ? tj_narrow_cast(l, a, element, ROUND_TO_EVEN)
                   : tj_apply_cast(l, narrows ? CAST_FPTRUNC : CAST_FPEXT, a, element);
    if (element->kind != TYPE_FLOAT)
        return tj_apply_cast(l,
                             narrows       ? CAST_TRUNC
                             : is_unsigned ? CAST_ZEXT
                                           : CAST_SEXT,
                             a, element);
    if (from->bits < 32) /* every CPU converts vectors of i32 */
        return tj_apply_cast(l, CAST_SITOFP, tj_convert_number(l, a, is_unsigned, l->i32), element);
    return tj_apply_cast(l, is_unsigned ? CAST_UITOFP : CAST_SITOFP, a, element);
}

/* The nearest towards zero that a float of at least 32 bits holds exactly. */
static uint64_t held_exactly(uint64_t magnitude, TypeRef type)
{
    int precision = type->bits == 32 ? 24 : type->bits == 64 ? 53 : 64;
    int excess = magnitude ? 64 - __builtin_clzll(magnitude) - precision : 0;
    return excess > 0 ? magnitude >> excess << excess : magnitude;
}

static TypedValue float_beside(Lowerer *l, TypedValue like, int64_t bits, bool is_signed)
{
    TypeRef type = tj_element_type(like.type);
    if (type->bits <= 64)
        return real(l, like, is_signed ? (double)bits : (double)(uint64_t)bits);
    return tj_fill(l, like, tj_int_to_float(l, tj_int_const(l, l->i64, bits), type, is_signed));
}

/* The float is clamped first, since converting one that is out of range gives poison. */
TypedValue tj_float_into_range(Lowerer *l, TypedValue a, TypeRef element, Range range)
{
    if (tj_is_narrow_float(tj_element_type(a.type)))
        a = tj_decode_narrow(l, a);
    TypeRef type = tj_element_type(a.type);
    bool is_huge = range.least >= 0 && range.greatest > INT64_MAX;
    int64_t ends[] = {range.least, (int64_t)range.greatest};
    int64_t held[2];
    TypedValue limits[2];
    for (unsigned i = 0; i < 2; i++) {
        uint64_t sign = ends[i] < 0 && !is_huge ? UINT64_MAX : 0;
        held[i] = (int64_t)((held_exactly(((uint64_t)ends[i] ^ sign) - sign, type) ^ sign) - sign);
        limits[i] = float_beside(l, a, held[i], !is_huge);
    }
    TypedValue within = choose(l, compare(l, a, FCMP_OLT, limits[1]), a, limits[1]);
    within = choose(l, compare(l, within, FCMP_OGT, limits[0]), within, limits[0]);
    TypeRef wide = !is_huge && ends[0] >= INT32_MIN && ends[1] <= INT32_MAX ? l->i32 : l->i64;
    TypedValue whole = tj_apply_cast(l, is_huge ? CAST_FPTOUI : CAST_FPTOSI, within, wide);
    for (unsigned i = 0; i < 2; i++)
        if (held[i] != ends[i])
            whole = choose(l, compare(l, a, i ? FCMP_UGT : FCMP_OLT, limits[i]),
                           integer(l, whole, ends[i]), whole);
    return tj_convert_number(l, whole, false, element);
}

TypedValue tj_saturate(Lowerer *l, TypedValue a, Number to)
{
    Range range = tj_range_of(to);
    bool narrows = to.type->bits < tj_element_type(a.type)->bits;
    if (narrows || to.is_unsigned)
        a = with(l, a, INT_SMAX, range.least);
    if (narrows)
        a = with(l, a, INT_SMIN, (int64_t)range.greatest);
    return tj_convert_number(l, a, false, to.type);
}

TypedValue tj_scale(Lowerer *l, TypedValue a, TypedValue multiplier, TypedValue shift,
                    bool rounds_twice)
{
    a = tj_convert_number(l, a, false, l->i64);
    shift = with(l, tj_convert_number(l, shift, true, l->i64), INT_AND, 63);
    TypedValue half = with(l, tj_apply_int(l, INT_SHL, integer(l, a, 1), shift), INT_LSHR, 1);
    if (rounds_twice) {
        TypedValue nudge =
            choose(l, test_int(l, shift, ICMP_SGT, 31), integer(l, a, 1 << 30), integer(l, a, 0));
        half = choose(l, test_int(l, a, ICMP_SLT, 0), tj_apply_int(l, INT_SUB, half, nudge),
                      tj_apply_int(l, INT_ADD, half, nudge));
    }
    TypedValue product =
        tj_apply_int(l, INT_MUL, a, tj_convert_number(l, multiplier, false, l->i64));
    return tj_apply_int(l, INT_ASHR, tj_apply_int(l, INT_ADD, product, half), shift);
}

static bool build_step(Lowerer *l, const Body *body, const TypedValue *args, TypedValue *results)
{
    const Step *step = body->context;
    if (tj_failed(l->diag))
        return false;
    *results = step->compute(l, step, args);
    return !tj_failed(l->diag);
}

Body tj_step_body(Lowerer *l, Step step, uint32_t cost)
{
    const Step *kept = tj_arena_copy(&l->local, &step, sizeof step);
    Text key = kept ? (Text){(const char *)kept, sizeof step} : tj_text_of("");
    return (Body){.build = build_step, .context = kept, .key = key, .cost = cost};
}

TypedValue tj_compute_conversion(Lowerer *l, const Step *step, const TypedValue *args)
{
    return tj_convert_number(l, args[0], step->flags & STEP_UNSIGNED, step->element);
}

TypedValue tj_compute_combination(Lowerer *l, const Step *step, const TypedValue *args)
{
    TypedValue a = tj_compute_conversion(l, step, args);
    TypedValue both = tj_apply_combiner(l, step->code, a, args[1]);
    if (!(step->flags & STEP_IGNORES_NANS))
        return both;
    both = choose(l, compare(l, a, FCMP_UNO, a), args[1], both);
    return choose(l, compare(l, args[1], FCMP_UNO, args[1]), a, both);
}
