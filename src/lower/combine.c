/* Combines scalars for reductions and atomic updates. */
#include "lower/combine.h"

#include "lower/floats/floats.h"

#include <math.h>

const CombinerInfo tj_combiners[NUM_COMBINERS] = {
    [COMBINE_ADDF] = {true, FP_ADD},       [COMBINE_ADDI] = {false, INT_ADD},
    [COMBINE_AND] = {false, INT_AND},      [COMBINE_MAXIMUMF] = {true, FP_MAXIMUM},
    [COMBINE_MAXNUMF] = {true, FP_MAXNUM}, [COMBINE_MAXS] = {false, INT_SMAX},
    [COMBINE_MAXU] = {false, INT_UMAX},    [COMBINE_MINIMUMF] = {true, FP_MINIMUM},
    [COMBINE_MINNUMF] = {true, FP_MINNUM}, [COMBINE_MINS] = {false, INT_SMIN},
    [COMBINE_MINU] = {false, INT_UMIN},    [COMBINE_MULF] = {true, FP_MUL},
    [COMBINE_MULI] = {false, INT_MUL},     [COMBINE_OR] = {false, INT_OR},
    [COMBINE_XOR] = {false, INT_XOR},
};

bool tj_check_combiner(Lowerer *l, Combiner combiner, TypeRef type)
{
    bool is_float = type->kind == TYPE_FLOAT;
    if ((is_float || tj_is_integer(type)) &&
        (combiner == COMBINE_ASSIGN || tj_combiners[combiner].is_float == is_float))
        return true;
    return tj_op_error(l, "cannot combine values of type %s in this way", tj_type_text(l, type));
}

bool tj_attr_combiner(Lowerer *l, Attr attr, TypeRef type, Combiner *combiner)
{
    int kind = tj_attr_enum(l, attr,
                            "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf "
                            "mins minu mulf muli ori xori");
    if (kind < 0)
        return false;
    *combiner = (Combiner)kind;
    if (kind > 1 && tj_char_is(*tj_attr_text(attr), CHAR_DIGIT))
        l->renumbered_kind = attr;
    return tj_check_combiner(l, *combiner, type);
}

TypedValue tj_combine(Lowerer *l, Combiner combiner, TypedValue a, TypedValue b)
{
    CombinerInfo info = tj_combiners[combiner];
    if (combiner == COMBINE_ASSIGN)
        return b;
    if (info.is_float)
        return tj_float_op(l, (FloatOp)info.code, 0, (TypedValue[]){a, b});
    return tj_int_binary(l, (IntOp)info.code, a, b);
}

static TypedValue largest_signed(Lowerer *l, TypeRef type)
{
    if (type->bits == 1)
        return tj_zero(l, type);
    return tj_int_binary(l, INT_LSHR, tj_int_const(l, type, -1), tj_int_const(l, type, 1));
}

static TypedValue extreme(Lowerer *l, TypeRef type, bool is_greatest)
{
    return tj_is_narrow_float(type) ? tj_narrow_extreme(l, type, is_greatest)
                                    : tj_float_const(l, type, is_greatest ? INFINITY : -INFINITY);
}

static bool has_nan(TypeRef type)
{
    return !tj_is_narrow_float(type) || tj_small_float(type)->specials != SPECIALS_NONE;
}

TypedValue tj_combiner_identity(Lowerer *l, Combiner combiner, TypeRef type)
{
    switch (combiner) {
    case COMBINE_MULF: return tj_float_const(l, type, 1);
    case COMBINE_MAXIMUMF: return extreme(l, type, false);
    case COMBINE_MINIMUMF: return extreme(l, type, true);
    case COMBINE_MAXNUMF:
    case COMBINE_MINNUMF:
        return has_nan(type) ? tj_float_const(l, type, NAN)
                             : extreme(l, type, combiner == COMBINE_MINNUMF);
    case COMBINE_MULI: return tj_int_const(l, type, 1);
    case COMBINE_AND:
    case COMBINE_MINU: return tj_int_const(l, type, -1);
    case COMBINE_MINS: return largest_signed(l, type);
    case COMBINE_MAXS:
        return tj_int_binary(l, INT_XOR, largest_signed(l, type), tj_int_const(l, type, -1));
    default: return tj_zero(l, type);
    }
}
