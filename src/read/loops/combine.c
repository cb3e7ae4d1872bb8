/* Combines scalars for reductions and atomic updates. */
#include "read/loops/combine.h"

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

bool tj_check_combiner(Reader *r, Combiner combiner, TypeRef type)
{
    bool is_float = type->kind == TYPE_FLOAT;
    if ((is_float || tj_is_integer(type)) &&
        (combiner == COMBINE_ASSIGN || tj_combiners[combiner].is_float == is_float))
        return true;
    return tj_op_error(r, "cannot combine values of type %s in this way", tj_type_text(r, type));
}

bool tj_attr_combiner(Reader *r, Attr attr, TypeRef type, Combiner *combiner)
{
    int kind = tj_attr_enum(r, attr,
                            "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf "
                            "mins minu mulf muli ori xori");
    if (kind < 0)
        return false;
    *combiner = (Combiner)kind;
    if (kind > 1 && tj_char_is(*attr, CHAR_DIGIT))
        r->renumbered_kind = attr;
    return tj_check_combiner(r, *combiner, type);
}

Val tj_combine(Reader *r, Combiner combiner, Val a, Val b)
{
    CombinerInfo info = tj_combiners[combiner];
    if (combiner == COMBINE_ASSIGN)
        return b;
    if (info.is_float)
        return tj_float_op(r, (FloatOp)info.code, 0, (Val[]){a, b});
    return tj_int_binary(r, (IntOp)info.code, a, b);
}

static Val largest_signed(Reader *r, TypeRef type)
{
    if (type->bits == 1)
        return tj_zero(r, type);
    return tj_int_binary(r, INT_LSHR, tj_int_const(r, type, -1), tj_int_const(r, type, 1));
}

Val tj_combiner_identity(Reader *r, Combiner combiner, TypeRef type)
{
    switch (combiner) {
    case COMBINE_MULF: return tj_float_const(r, type, 1);
    case COMBINE_MAXIMUMF: return tj_float_const(r, type, -INFINITY);
    case COMBINE_MINIMUMF: return tj_float_const(r, type, INFINITY);
    case COMBINE_MAXNUMF:
    case COMBINE_MINNUMF: return tj_float_const(r, type, NAN);
    case COMBINE_MULI: return tj_int_const(r, type, 1);
    case COMBINE_AND:
    case COMBINE_MINU: return tj_int_const(r, type, -1);
    case COMBINE_MINS: return largest_signed(r, type);
    case COMBINE_MAXS:
        return tj_int_binary(r, INT_XOR, largest_signed(r, type), tj_int_const(r, type, -1));
    default: return tj_zero(r, type);
    }
}
