/* Reduces a row to one element. */
#include "lower/floats/floats.h"
#include "lower/floats/formula.h"
#include "lower/vector/vector.h"

/* With no NaN to pass over, a compare and a select are one instruction on some CPUs. */
static TypedValue combine_rows(Lowerer *l, Combiner combiner, bool has_no_nans, TypedValue a,
                               TypedValue b)
{
    Type lane = tj_exact_lane(a.type);
    if (!has_no_nans || (combiner != COMBINE_MAXNUMF && combiner != COMBINE_MINNUMF) || !lane ||
        !tj_simd_has(tj_simd_of(l), SIMD_GREATER, lane, tj_lanes(a.type).reg))
        return tj_apply_combiner(l, combiner, a, b);
    FloatPredicate predicate = combiner == COMBINE_MAXNUMF ? FCMP_OGT : FCMP_OLT;
    return tj_apply_select(l, tj_apply_compare(l, FAMILY_FLOAT_COMPARE, predicate, a, b), a, b);
}

/* Halves are combined as LLVM does, so that a reassociated sum rounds as its would. The last two
 * elements stay in their register, unless the CPU would take them out one by one. */
static TypedValue fold_halves(Lowerer *l, Combiner combiner, bool has_no_nans, TypedValue row)
{
    while (row.type->count % 2 == 0) {
        TypeRef half = tj_row_type(l, row.type->element, row.type->count / 2);
        if (!half)
            break;
        if (half->count == 1 && tj_exact_lane(row.type) && combiner != COMBINE_MULI) {
            TypedValue second = tj_pick(l, row.type, row, row, (int64_t[]){1, NO_PICK});
            return tj_pick_run(l, half, combine_rows(l, combiner, has_no_nans, row, second), 0);
        }
        /* The upper half first, since the lower can then stay where it is. */
        TypedValue high = tj_pick_run(l, half, row, (int64_t)half->count);
        row = combine_rows(l, combiner, has_no_nans, tj_pick_run(l, half, row, 0), high);
    }
    return row;
}

unsigned tj_reduction_flags(Lowerer *l, const Operation *op)
{
    return (tj_fast_math(l, op) & FLOAT_REASSOCIATE ? REDUCE_IN_ANY_ORDER : 0) |
           (tj_liberties(l, op) & MAY_IGNORE_NANS ? REDUCE_WITHOUT_NANS : 0);
}

TypedValue tj_reduce(Lowerer *l, Combiner combiner, const TypedValue *start, TypedValue row,
                     unsigned flags)
{
    bool is_float = tj_combiners[combiner].is_float;
    TypedValue result;
    if (!is_float && tj_lanes(row.type).type && tj_reduce_mask(l, combiner, row, &result))
        return start ? tj_combine(l, combiner, *start, result) : result;
    TypeRef element = row.type->element;
    if (combiner == COMBINE_ADDI && tj_exact_lane(row.type) > TY_I8)
        row = tj_shorten_sum(l, row);
    if (row.type->element != element) { /* sums of bytes come as i64 */
        result = tj_int_cast(l, tj_reduce(l, combiner, NULL, row, flags), element, false);
        return start ? tj_combine(l, combiner, *start, result) : result;
    }
    if ((combiner != COMBINE_ADDF && combiner != COMBINE_MULF) || flags & REDUCE_IN_ANY_ORDER)
        row = fold_halves(l, combiner, flags & REDUCE_WITHOUT_NANS, row);
    result = start ? *start : tj_get_lane(l, row, 0);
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
