/* Reduces a row to one element. */
#include "lower/vector/vector.h"

TypedValue tj_reduce(Lowerer *l, Combiner combiner, const TypedValue *start, TypedValue row,
                     bool may_reassociate)
{
    /* Halves are combined as LLVM does, so that a reassociated sum rounds as its would. */
    bool is_ordered = !may_reassociate && (combiner == COMBINE_ADDF || combiner == COMBINE_MULF);
    while (!is_ordered && row.type->count % 2 == 0) {
        TypeRef half = tj_row_type(l, row.type->element, row.type->count / 2);
        if (!half)
            break;
        TypedValue low = tj_pick_run(l, half, row, 0);
        row = tj_apply_combiner(l, combiner, low, tj_pick_run(l, half, row, (int64_t)half->count));
    }
    TypedValue result = start ? *start : tj_get_lane(l, row, 0);
    for (uint32_t i = start ? 0 : 1; i < row.type->count; i++)
        result = tj_combine(l, combiner, result, tj_get_lane(l, row, i));
    return result;
}

TypedValue tj_neutralize(Lowerer *l, Combiner combiner, TypedValue mask, TypedValue vector)
{
    TypeRef element = vector.type->element;
    TypedValue neutral = combiner == COMBINE_ADDF ? tj_float_const(l, element, -0.0)
                                                  : tj_combiner_identity(l, combiner, element);
    return tj_apply_select(l, mask, vector, tj_splat(l, vector.type, neutral));
}
