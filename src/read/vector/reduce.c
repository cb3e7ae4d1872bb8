/* Reduces a row to one element, and makes and tests masks. */
#include "read/vector/vector.h"

Val tj_reduce(Reader *r, Combiner combiner, const Val *start, Val row, bool may_reassociate)
{
    /* Halves are combined as LLVM does, so that a reassociated sum rounds as its would. */
    bool is_ordered = !may_reassociate && (combiner == COMBINE_ADDF || combiner == COMBINE_MULF);
    while (!is_ordered && row.type->count % 2 == 0) {
        TypeRef half = tj_row_type(r, row.type->element, row.type->count / 2);
        if (!half)
            break;
        Val low = tj_pick_run(r, half, row, 0);
        row = tj_apply_combiner(r, combiner, low, tj_pick_run(r, half, row, (int64_t)half->count));
    }
    Val result = start ? *start : tj_get_lane(r, row, 0);
    for (uint32_t i = start ? 0 : 1; i < row.type->count; i++)
        result = tj_combine(r, combiner, result, tj_get_lane(r, row, i));
    return result;
}

Val tj_neutralize(Reader *r, Combiner combiner, Val mask, Val vector)
{
    TypeRef element = vector.type->element;
    Val neutral = combiner == COMBINE_ADDF ? tj_float_const(r, element, -0.0)
                                           : tj_combiner_identity(r, combiner, element);
    return tj_apply_select(r, mask, vector, tj_splat(r, vector.type, neutral));
}

/* The first `count` bytes, which may be none or more than all. */
static Value prefix_part(Reader *r, Value count)
{
    Val clamped = tj_int_binary(r, INT_SMIN, tj_val(r->i64, count), tj_int_const(r, r->i64, 16));
    clamped = tj_int_binary(r, INT_SMAX, clamped, tj_zero(r, r->i64));
    int64_t known;
    bool is_known = tj_is_const(r, clamped.one, &known);
    uint8_t bytes[PART_BYTES];
    for (int i = 0; i < PART_BYTES; i++)
        bytes[i] = (uint8_t)(is_known ? -(i < known) : i);
    Value constant = tj_simd_constant(r, bytes);
    if (is_known)
        return constant;
    Value limit = tj_simd_splat(r, TY_I8, tj_int_cast(r, clamped, r->i8, false).one);
    return tj_simd(r, SIMD_ICMP + ICMP_SGT, TY_I8, (Value[]){limit, constant});
}

Val tj_prefix_mask(Reader *r, TypeRef type, Value count)
{
    Lanes lanes = tj_lanes(type);
    if (!lanes.type)
        return tj_splat(r, type, tj_val(r->i1, tj_index_compare(r, ICMP_SGT, count, tj_i64(r, 0))));
    Val mask;
    Value *parts = tj_new_val(r, &mask, type);
    if (!parts)
        return tj_undef(r, type);
    if (lanes.parts_per_row > 1) /* so that subtracting cannot wrap */
        count = tj_int_binary(r, INT_SMAX, tj_val(r->i64, count), tj_zero(r, r->i64)).one;
    for (uint32_t i = 0; i < type->num_parts; i++)
        parts[i] = i >= lanes.parts_per_row
                       ? parts[i - lanes.parts_per_row]
                       : prefix_part(r, tj_offset_address(r, count, -(int64_t)i * PART_BYTES));
    VectorState *state = tj_vector_state(r);
    if (state)
        state->prefixes[state->num_prefixes++ % NUM_PREFIXES] = (Prefix){r->function, mask, count};
    return mask;
}

Value tj_prefix_length(Reader *r, Val mask)
{
    const VectorState *state = tj_vector_state(r);
    for (unsigned i = 0; state && i < NUM_PREFIXES; i++) {
        const Prefix *prefix = &state->prefixes[i];
        if (prefix->function == r->function && prefix->mask.type == mask.type &&
            !memcmp(tj_parts(&prefix->mask), tj_parts(&mask), mask.type->num_parts * sizeof(Value)))
            return prefix->count;
    }
    return 0;
}

Val tj_box_mask(Reader *r, TypeRef type, const Value *counts)
{
    Lanes lanes = tj_lanes(type);
    TypeRef row_type = tj_row_type(r, r->i1, lanes.row_length);
    Val mask;
    Value *parts = row_type ? tj_new_val(r, &mask, type) : NULL;
    if (!parts)
        return tj_undef(r, type);
    uint32_t outer_rank = type->rank ? type->rank - 1 : 0;
    Val inside = tj_prefix_mask(r, row_type, counts[outer_rank]);
    for (uint32_t row = 0; row < lanes.num_rows; row++) {
        Value is_inside = tj_build_const(&r->builder, TY_I1, 1);
        int64_t rest = row;
        for (uint32_t dim = outer_rank; dim--; rest /= type->shape[dim]) {
            Value position = tj_i64(r, rest % type->shape[dim]);
            is_inside = tj_build_binary(&r->builder, OP_AND, is_inside,
                                        tj_index_compare(r, ICMP_SGT, counts[dim], position));
        }
        tj_put_row(parts, row, tj_select(r, is_inside, inside, tj_zero(r, row_type)));
    }
    return mask;
}

Value tj_all_true(Reader *r, Val mask)
{
    Builder *b = &r->builder;
    if (mask.type->count == 1)
        return mask.one;
    Value unset = tj_build_const(b, TY_I16, 0);
    for (uint32_t i = 0; i < mask.type->num_parts; i++) {
        uint64_t left = mask.type->count - (uint64_t)i * PART_BYTES;
        Value wanted = tj_build_const(b, TY_I16, left < PART_BYTES ? (1 << left) - 1 : -1);
        Value signs = tj_simd(r, SIMD_SIGNS, TY_I8, &tj_parts(&mask)[i]);
        Value missing =
            tj_build_binary(b, OP_XOR, tj_build_binary(b, OP_AND, signs, wanted), wanted);
        unset = tj_build_binary(b, OP_OR, unset, missing);
    }
    return tj_build_compare(b, OP_ICMP, ICMP_EQ, unset, tj_build_const(b, TY_I16, 0));
}
