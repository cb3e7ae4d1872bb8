/* Vectors of i1. Their parts are bytes, but what makes or obeys one has wider lanes, so each row is
 * also remembered as it was made. */
#include "lower/vector/vector.h"

/* A byte for each lane, or NULL unless the row is constant. */
static const uint8_t *constant_flags(Lowerer *l, Row bytes)
{
    Simd *s = tj_simd_of(l);
    uint8_t *flags = tj_arena_alloc(&l->local, (size_t)bytes.length + MAX_VECTOR_BYTES);
    uint32_t per_part = tj_row_lanes_per_part(s, bytes);
    for (uint32_t first = 0; flags && first < bytes.length; first += per_part)
        if (!tj_simd_is_constant(s, bytes.parts[first / per_part], flags + first))
            return NULL;
    return flags;
}

Row tj_mask_of_bytes(Lowerer *l, Row bytes, Type lane)
{
    Simd *s = tj_simd_of(l);
    lane = tj_int_lane(tj_type_bytes(lane));
    const uint8_t *flags = constant_flags(l, bytes);
    if (flags)
        return tj_mask_constant(s, lane, bytes.length, flags);
    RowOrigin known = tj_recall_row(l, bytes);
    if (known.how == MADE_OF_PREFIX)
        return tj_mask_prefix(s, lane, bytes.length, known.count);
    return known.how == MADE_OF_MASK ? tj_mask_resize(s, known.source, lane)
                                     : tj_mask_from_ones(s, tj_row_repack(s, bytes, lane));
}

Row tj_mask_of_row(Lowerer *l, const TypedValue *mask, uint32_t index, Type lane)
{
    return tj_mask_of_bytes(l, tj_packed_row(mask, index), lane);
}

/* VOID unless its first row is known as a mask. */
static Type known_lane(Lowerer *l, const TypedValue *mask)
{
    RowOrigin known = tj_recall_row(l, tj_packed_row(mask, 0));
    return known.how == MADE_OF_MASK ? known.source.lane : TY_VOID;
}

void tj_put_mask(Lowerer *l, Value *parts, uint32_t index, Row mask)
{
    Simd *s = tj_simd_of(l);
    Row bytes = tj_row_repack(s, tj_mask_to_ones(s, mask), TY_I8);
    tj_put_packed_row(l, parts, index, bytes);
    tj_remember_row(l, (RowOrigin){.row = bytes, .how = MADE_OF_MASK, .source = mask});
}

bool tj_combine_masks(Lowerer *l, unsigned code, const TypedValue *masks, TypedValue *result)
{
    Type lane = known_lane(l, &masks[0]);
    lane = lane ? lane : known_lane(l, &masks[1]);
    Value *parts = lane ? tj_new_typed(l, result, masks[0].type) : NULL;
    for (uint32_t i = 0, count = tj_lanes(masks[0].type).num_rows; parts && i < count; i++) {
        Row first = tj_mask_of_row(l, &masks[0], i, lane);
        Row second = tj_mask_of_row(l, &masks[1], i, lane);
        tj_put_mask(l, parts, i, tj_mask_bitwise(tj_simd_of(l), code, first, second));
    }
    return parts != NULL;
}

TypedValue tj_prefix_mask(Lowerer *l, TypeRef type, Value count)
{
    Lanes lanes = tj_lanes(type);
    TypedValue mask;
    Value *parts = tj_new_typed(l, &mask, type);
    if (!parts)
        return tj_undef(l, type);
    if (!lanes.type) {
        for (uint32_t i = 0; i < type->count; i++)
            parts[i] = i < lanes.row_length ? tj_index_compare(l, ICMP_SGT, count, tj_i64(l, i))
                                            : parts[i - lanes.row_length];
        return mask;
    }
    Simd *s = tj_simd_of(l);
    Row bytes = tj_mask_to_ones(s, tj_mask_prefix(s, TY_I8, lanes.row_length, count));
    for (uint32_t i = 0; i < lanes.num_rows; i++)
        tj_put_packed_row(l, parts, i, bytes);
    tj_remember_row(l, (RowOrigin){.row = bytes, .how = MADE_OF_PREFIX, .count = count});
    return mask;
}

Value tj_prefix_length(Lowerer *l, TypedValue mask)
{
    return tj_lanes(mask.type).type ? tj_recall_row(l, tj_packed_row(&mask, 0)).count : 0;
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

/* An I64 with a bit for each lane of a part, and zeros above them. */
static Value bits_of_part(Lowerer *l, const TypedValue *mask, uint32_t index)
{
    if (!tj_lanes(mask->type).type)
        return tj_ir_unary(&l->ir, OP_ZEXT, TY_I64, tj_parts(mask)[index]);
    Value signs =
        tj_simd(tj_simd_of(l), SIMD_SIGNS, TY_I8, tj_lanes(mask->type).reg, &tj_parts(mask)[index]);
    return tj_ir_unary(&l->ir, OP_ZEXT, TY_I64, signs);
}

Value tj_all_true(Lowerer *l, TypedValue mask)
{
    return tj_reduce(l, COMBINE_AND, NULL, mask, 0).one;
}

/* Of a mask that is in mask registers. */
static Value bits_of_registers(Lowerer *l, Row mask)
{
    IrBuilder *b = &l->ir;
    Simd *s = tj_simd_of(l);
    uint32_t per_part = tj_row_lanes_per_part(s, mask), count = tj_row_num_parts(s, mask);
    Value bits = tj_i64(l, 0);
    for (uint32_t i = 0; i < count; i++) {
        Value part = tj_simd(s, SIMD_SIGNS, TY_I8, TY_BITS, &mask.parts[i]);
        part = tj_ir_binary(b, OP_AND, part, tj_i64(l, (int64_t)(UINT64_MAX >> (64 - per_part))));
        bits = tj_ir_binary(b, OP_OR, bits,
                            tj_ir_binary(b, OP_SHL, part, tj_i64(l, (int64_t)i * per_part)));
    }
    return bits;
}

Value tj_mask_bits(Lowerer *l, TypedValue mask)
{
    IrBuilder *b = &l->ir;
    Lanes lanes = tj_lanes(mask.type);
    if (lanes.type && lanes.num_rows == 1) {
        RowOrigin known = tj_recall_row(l, tj_packed_row(&mask, 0));
        if (known.how == MADE_OF_MASK && tj_row_register(tj_simd_of(l), known.source) == TY_V512)
            return bits_of_registers(l, known.source);
    }
    Value bits = tj_i64(l, 0);
    for (uint32_t i = 0; i < mask.type->num_parts; i++) {
        Value shift = tj_i64(l, (int64_t)i * tj_lanes(mask.type).per_part);
        bits =
            tj_ir_binary(b, OP_OR, bits, tj_ir_binary(b, OP_SHL, bits_of_part(l, &mask, i), shift));
    }
    return bits;
}
