/* Vectors of i1. Their parts are bytes, but what makes or obeys one has wider lanes, so each row is
 * also remembered as it was made. */
#include "lower/vector/vector.h"

static KnownMask *entry_for(Lowerer *l, Row bytes)
{
    return &((VectorState *)l->vectors)->masks[bytes.parts[0] % NUM_KNOWN_MASKS];
}

static size_t parts_bytes(Lowerer *l, Row row)
{
    return tj_row_num_parts(tj_simd_of(l), row) * sizeof(Value);
}

static KnownMask recall(Lowerer *l, Row bytes)
{
    const KnownMask *known = entry_for(l, bytes);
    bool is_known = known->bytes.length == bytes.length &&
                    !memcmp(known->bytes.parts, bytes.parts, parts_bytes(l, bytes));
    return is_known ? *known : (KnownMask){0};
}

static void remember(Lowerer *l, KnownMask known)
{
    ((VectorState *)l->vectors)->knows_masks = true;
    if (known.bytes.parts)
        *entry_for(l, known.bytes) = known;
}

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

Row tj_mask_of_row(Lowerer *l, const TypedValue *mask, uint32_t index, Type lane)
{
    Simd *s = tj_simd_of(l);
    Row bytes = tj_packed_row(mask, index);
    lane = tj_int_lane(tj_type_bytes(lane));
    const uint8_t *flags = constant_flags(l, bytes);
    if (flags)
        return tj_mask_constant(s, lane, bytes.length, flags);
    KnownMask known = recall(l, bytes);
    if (known.count)
        return tj_mask_prefix(s, lane, bytes.length, known.count);
    return known.lanes.lane ? tj_mask_resize(s, known.lanes, lane)
                            : tj_mask_from_ones(s, tj_row_repack(s, bytes, lane));
}

void tj_put_mask(Lowerer *l, Value *parts, uint32_t index, Row mask)
{
    Simd *s = tj_simd_of(l);
    Row bytes = tj_row_repack(s, tj_mask_to_ones(s, mask), TY_I8);
    tj_put_packed_row(l, parts, index, bytes);
    remember(l, (KnownMask){bytes, mask, 0});
}

bool tj_combine_masks(Lowerer *l, unsigned code, const TypedValue *masks, TypedValue *result)
{
    Type lane = recall(l, tj_packed_row(&masks[0], 0)).lanes.lane;
    lane = lane ? lane : recall(l, tj_packed_row(&masks[1], 0)).lanes.lane;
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
    if (!lanes.type)
        return tj_splat(l, type,
                        tj_typed(l->i1, tj_index_compare(l, ICMP_SGT, count, tj_i64(l, 0))));
    TypedValue mask;
    Value *parts = tj_new_typed(l, &mask, type);
    if (!parts)
        return tj_undef(l, type);
    Simd *s = tj_simd_of(l);
    Row bytes = tj_mask_to_ones(s, tj_mask_prefix(s, TY_I8, lanes.row_length, count));
    for (uint32_t i = 0; i < lanes.num_rows; i++)
        tj_put_packed_row(l, parts, i, bytes);
    remember(l, (KnownMask){.bytes = bytes, .count = count});
    return mask;
}

Value tj_prefix_length(Lowerer *l, TypedValue mask)
{
    return tj_lanes(mask.type).type ? recall(l, tj_packed_row(&mask, 0)).count : 0;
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
    Value signs =
        tj_simd(tj_simd_of(l), SIMD_SIGNS, TY_I8, tj_lanes(mask->type).reg, &tj_parts(mask)[index]);
    return tj_ir_unary(&l->ir, OP_ZEXT, TY_I64, signs);
}

Value tj_all_true(Lowerer *l, TypedValue mask)
{
    IrBuilder *b = &l->ir;
    if (mask.type->count == 1)
        return mask.one;
    uint64_t per_part = tj_lanes(mask.type).per_part;
    Value unset = tj_i64(l, 0);
    for (uint32_t i = 0; i < mask.type->num_parts; i++) {
        uint64_t left = mask.type->count - i * per_part;
        Value wanted =
            tj_i64(l, (int64_t)(UINT64_MAX >> (64 - (left < per_part ? left : per_part))));
        Value set = tj_ir_binary(b, OP_AND, bits_of_part(l, &mask, i), wanted);
        unset = tj_ir_binary(b, OP_OR, unset, tj_ir_binary(b, OP_XOR, set, wanted));
    }
    return tj_index_compare(l, ICMP_EQ, unset, tj_i64(l, 0));
}

Value tj_mask_bits(Lowerer *l, TypedValue mask)
{
    IrBuilder *b = &l->ir;
    Value bits = tj_i64(l, 0);
    for (uint32_t i = 0; i < mask.type->num_parts; i++) {
        Value shift = tj_i64(l, (int64_t)i * tj_lanes(mask.type).per_part);
        bits =
            tj_ir_binary(b, OP_OR, bits, tj_ir_binary(b, OP_SHL, bits_of_part(l, &mask, i), shift));
    }
    return bits;
}
