/* Reduces a row to one element, and makes and tests masks. */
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

/* The first `count` bytes, which may be none or more than all. */
static Value prefix_part(Lowerer *l, Value count)
{
    TypedValue clamped =
        tj_int_binary(l, INT_SMIN, tj_typed(l->i64, count), tj_int_const(l, l->i64, 16));
    clamped = tj_int_binary(l, INT_SMAX, clamped, tj_zero(l, l->i64));
    int64_t known;
    bool is_known = tj_is_const(l, clamped.one, &known);
    uint8_t bytes[PART_BYTES];
    for (int i = 0; i < PART_BYTES; i++)
        bytes[i] = (uint8_t)(is_known ? -(i < known) : i);
    Value constant = tj_simd_constant(l, bytes);
    if (is_known)
        return constant;
    Value limit = tj_simd_splat(l, TY_I8, tj_int_cast(l, clamped, l->i8, false).one);
    return tj_simd(l, SIMD_ICMP + ICMP_SGT, TY_I8, (Value[]){limit, constant});
}

TypedValue tj_prefix_mask(Lowerer *l, TypeRef type, Value count)
{
    Lanes lanes = tj_lanes(type);
    if (!lanes.type)
        return tj_splat(l, type,
                        tj_typed(l->i1, tj_index_compare(l, ICMP_SGT, count, tj_i64(l, 0))));
    TypedValue mask;
    Value *parts = tj_new_typed(l, &mask, type);
    if (!parts)
        return tj_undef(l, type);
    if (lanes.parts_per_row > 1) /* so that subtracting cannot wrap */
        count = tj_int_binary(l, INT_SMAX, tj_typed(l->i64, count), tj_zero(l, l->i64)).one;
    for (uint32_t i = 0; i < type->num_parts; i++)
        parts[i] = i >= lanes.parts_per_row
                       ? parts[i - lanes.parts_per_row]
                       : prefix_part(l, tj_offset_address(l, count, -(int64_t)i * PART_BYTES));
    VectorState *state = tj_vector_state(l);
    if (state)
        state->prefixes[state->num_prefixes++ % NUM_PREFIXES] = (Prefix){l->function, mask, count};
    return mask;
}

Value tj_prefix_length(Lowerer *l, TypedValue mask)
{
    const VectorState *state = tj_vector_state(l);
    for (unsigned i = 0; state && i < NUM_PREFIXES; i++) {
        const Prefix *prefix = &state->prefixes[i];
        if (prefix->function == l->function && prefix->mask.type == mask.type &&
            !memcmp(tj_parts(&prefix->mask), tj_parts(&mask), mask.type->num_parts * sizeof(Value)))
            return prefix->count;
    }
    return 0;
}

TypedValue tj_box_mask(Lowerer *l, TypeRef type, const Value *counts)
{
    Lanes lanes = tj_lanes(type);
    TypeRef row_type = tj_row_type(l, l->i1, lanes.row_length);
    TypedValue mask;
    Value *parts = row_type ? tj_new_typed(l, &mask, type) : NULL;
    if (!parts)
        return tj_undef(l, type);
    uint32_t outer_rank = type->rank ? type->rank - 1 : 0;
    TypedValue inside = tj_prefix_mask(l, row_type, counts[outer_rank]);
    for (uint32_t row = 0; row < lanes.num_rows; row++) {
        Value is_inside = tj_ir_const(&l->ir, TY_I1, 1);
        int64_t rest = row;
        for (uint32_t dim = outer_rank; dim--; rest /= type->shape[dim]) {
            Value position = tj_i64(l, rest % type->shape[dim]);
            is_inside = tj_ir_binary(&l->ir, OP_AND, is_inside,
                                     tj_index_compare(l, ICMP_SGT, counts[dim], position));
        }
        tj_put_row(parts, row, tj_select(l, is_inside, inside, tj_zero(l, row_type)));
    }
    return mask;
}

Value tj_all_true(Lowerer *l, TypedValue mask)
{
    IrBuilder *b = &l->ir;
    if (mask.type->count == 1)
        return mask.one;
    Value unset = tj_ir_const(b, TY_I16, 0);
    for (uint32_t i = 0; i < mask.type->num_parts; i++) {
        uint64_t left = mask.type->count - (uint64_t)i * PART_BYTES;
        Value wanted = tj_ir_const(b, TY_I16, left < PART_BYTES ? (1 << left) - 1 : -1);
        Value signs = tj_simd(l, SIMD_SIGNS, TY_I8, &tj_parts(&mask)[i]);
        Value missing = tj_ir_binary(b, OP_XOR, tj_ir_binary(b, OP_AND, signs, wanted), wanted);
        unset = tj_ir_binary(b, OP_OR, unset, missing);
    }
    return tj_ir_compare(b, OP_ICMP, ICMP_EQ, unset, tj_ir_const(b, TY_I16, 0));
}
