/* Makes masks, changes their lanes' width, and selects by them. */
#include "simd/simd.h"

#include <string.h>

static bool has_bits(const Simd *s, Row mask)
{
    return tj_row_register(s, mask) == TY_V512;
}

static Row map_parts(Simd *s, unsigned code, Row row)
{
    const Value *inputs = row.parts;
    Value *parts = inputs ? tj_row_begin(s, &row) : NULL;
    for (uint32_t i = 0, count = tj_row_num_parts(s, row); parts && i < count; i++)
        parts[i] = tj_simd(s, code, row.lane, TY_V512, &inputs[i]);
    return row;
}

Row tj_mask_to_ones(Simd *s, Row mask)
{
    return has_bits(s, mask) ? map_parts(s, SIMD_TO_ONES, mask) : mask;
}

Row tj_mask_from_ones(Simd *s, Row ones)
{
    return has_bits(s, ones) ? map_parts(s, SIMD_FROM_ONES, ones) : ones;
}

Row tj_mask_compare(Simd *s, Opcode compare, unsigned predicate, Row a, Row b)
{
    Type reg = tj_row_register(s, a);
    unsigned family = compare == OP_ICMP ? SIMD_ICMP : SIMD_FCMP;
    /* Only a NaN differs from itself, and equality is the shorter test on some CPUs. */
    if (compare == OP_FCMP && a.parts && a.parts == b.parts &&
        (predicate == FCMP_UNO || predicate == FCMP_ORD))
        predicate = predicate == FCMP_UNO ? FCMP_UNE : FCMP_OEQ;
    bool swaps = !tj_simd_has(s, family + predicate, a.lane, reg);
    unsigned code = family + (swaps ? tj_predicate_swapped(compare, predicate) : predicate);
    if (!tj_simd_has(s, code, a.lane, reg))
        return (Row){0};
    Row mask = {NULL, tj_int_lane(tj_type_bytes(a.lane)), a.length};
    Value *parts = a.parts && b.parts ? tj_row_begin(s, &mask) : NULL;
    for (uint32_t i = 0, count = tj_row_num_parts(s, mask); parts && i < count; i++)
        parts[i] = tj_simd(s, code, a.lane, reg,
                           (Value[]){(swaps ? b : a).parts[i], (swaps ? a : b).parts[i]});
    return mask;
}

Row tj_mask_resize(Simd *s, Row mask, Type lane)
{
    return lane == mask.lane
               ? mask
               : tj_mask_from_ones(s, tj_row_repack(s, tj_mask_to_ones(s, mask), lane));
}

Row tj_mask_bitwise(Simd *s, unsigned code, Row a, Row b)
{
    Row mask = {NULL, a.lane, a.length};
    Value *parts = a.parts && b.parts ? tj_row_begin(s, &mask) : NULL;
    for (uint32_t i = 0, count = tj_row_num_parts(s, mask); parts && i < count; i++)
        parts[i] = tj_simd_bitwise(s, code, a.parts[i], b.parts[i]);
    return mask;
}

Row tj_mask_constant(Simd *s, Type lane, uint32_t length, const uint8_t *flags)
{
    Row mask = {NULL, lane, length};
    Value *parts = tj_row_begin(s, &mask);
    uint32_t per_part = tj_row_lanes_per_part(s, mask);
    size_t lane_bytes = tj_type_bytes(lane);
    for (uint32_t first = 0; parts && first < length; first += per_part) {
        uint8_t bytes[MAX_VECTOR_BYTES] = {0};
        uint64_t bits = 0;
        for (uint32_t i = 0; i < per_part && first + i < length; i++) {
            memset(bytes + i * lane_bytes, flags[first + i] ? UINT8_MAX : 0, lane_bytes);
            bits |= (uint64_t)(flags[first + i] != 0) << i;
        }
        *parts++ = has_bits(s, mask) ? tj_simd_const(s, TY_BITS, (int64_t)bits)
                                     : tj_simd_constant(s, tj_row_register(s, mask), bytes);
    }
    return mask;
}

static Value pick_if(Simd *s, IntPredicate predicate, Value a, int64_t bound)
{
    Value b = tj_simd_const(s, TY_I64, bound);
    Value holds =
        tj_simd_put(s, (Op){.code = OP_ICMP, .type = TY_I1, .aux = predicate, .a = a, .b = b});
    return tj_simd_put(s, (Op){.code = OP_SELECT, .type = TY_I64, .a = holds, .b = a, .c = b});
}

static Value clamped(Simd *s, Value count, uint32_t most)
{
    return pick_if(s, ICMP_SGT, pick_if(s, ICMP_SLT, count, most), 0);
}

/* `first`, `first` + 1 and so on. */
static Value lane_numbers(Simd *s, Type lane, Type reg, uint64_t first)
{
    uint8_t bytes[MAX_VECTOR_BYTES];
    for (unsigned at = 0; at < tj_type_bytes(reg); at += tj_type_bytes(lane), first++)
        memcpy(bytes + at, &first, tj_type_bytes(lane));
    return tj_simd_constant(s, reg, bytes);
}

static Value splat_count(Simd *s, Type lane, Type reg, Value count)
{
    if (lane != TY_I64)
        count = tj_simd_put(s, (Op){.code = OP_TRUNC, .type = lane, .a = count});
    return tj_simd_splat(s, lane, reg, count);
}

static Row known_prefix(Simd *s, Type lane, uint32_t length, size_t count)
{
    uint8_t *flags = tj_arena_zeroed(s->arena, length);
    return flags ? tj_mask_constant(s, lane, length, memset(flags, 1, count))
                 : (Row){NULL, lane, length};
}

/* Compares the count with the lanes' numbers. Those start afresh where they would not fit. */
Row tj_mask_of_count(Simd *s, Type lane, uint32_t length, Value count)
{
    Row mask = {NULL, lane, length};
    if (tj_ir_op(s->ir, count)->code == OP_CONST)
        return known_prefix(s, lane, length, (size_t)tj_const_bits(tj_ir_op(s->ir, count)));
    uint32_t span = lane == TY_I8 ? MAX_VECTOR_BYTES : 1 << 14;
    uint32_t per_part = tj_row_lanes_per_part(s, mask);
    Type reg = tj_row_register(s, mask);
    Value *parts = tj_row_begin(s, &mask);
    Value limit = 0;
    for (uint32_t first = 0; parts && first < length; first += per_part) {
        if (first % span == 0) {
            Value done = tj_simd_const(s, TY_I64, first);
            Value left =
                tj_simd_put(s, (Op){.code = OP_SUB, .type = TY_I64, .a = count, .b = done});
            limit = splat_count(s, lane, reg, length > span ? clamped(s, left, span) : left);
        }
        *parts++ = tj_simd(s, SIMD_ICMP + ICMP_SGT, lane, reg,
                           (Value[]){limit, lane_numbers(s, lane, reg, first % span)});
    }
    return mask;
}

Row tj_mask_prefix(Simd *s, Type lane, uint32_t length, Value count)
{
    return tj_mask_of_count(s, lane, length, clamped(s, count, length));
}

/* A select of the two values that were compared is one instruction, on some CPUs. */
static unsigned extreme_of(const Simd *s, Type lane, Value mask, Value if_true, Value if_false)
{
    SimdOrigin origin = tj_simd_origin(s, mask);
    bool is_same = origin.inputs[0] == if_true && origin.inputs[1] == if_false;
    bool is_swapped = origin.inputs[0] == if_false && origin.inputs[1] == if_true;
    if (origin.lane != lane || !(is_same || is_swapped))
        return SIMD_NONE;
    switch (origin.code) {
    case SIMD_FCMP + FCMP_OGT: return is_same ? SIMD_GREATER : SIMD_LESSER;
    case SIMD_ICMP + ICMP_SGT:
    case SIMD_ICMP + ICMP_SGE: return is_same ? SIMD_SMAX : SIMD_SMIN;
    case SIMD_ICMP + ICMP_UGT:
    case SIMD_ICMP + ICMP_UGE: return is_same ? SIMD_UMAX : SIMD_UMIN;
    default: return SIMD_NONE;
    }
}

static bool is_zero(const Simd *s, Value part)
{
    uint64_t bits;
    return tj_simd_is_uniform(s, part, TY_I64, &bits) && !bits;
}

Value tj_simd_select(Simd *s, Type lane, Value mask, Value if_true, Value if_false)
{
    Type reg = tj_simd_type(s, if_true);

    unsigned extreme = extreme_of(s, lane, mask, if_true, if_false);
    if (extreme && tj_simd_has(s, extreme, lane, reg))
        return tj_simd(s, extreme, lane, reg, (Value[]){if_true, if_false});
    if (reg != TY_V512 && is_zero(s, if_false))
        return tj_simd_bitwise(s, SIMD_AND, mask, if_true);
    if (reg != TY_V512 && is_zero(s, if_true))
        return tj_simd_bitwise(s, SIMD_AND_NOT, mask, if_false);
    return tj_simd(s, SIMD_SELECT, tj_int_lane(tj_type_bytes(lane)), reg,
                   (Value[]){mask, if_true, if_false});
}

Row tj_row_select(Simd *s, Row mask, Row if_true, Row if_false)
{
    Row row = {NULL, if_true.lane, if_true.length};
    Value *parts = mask.parts && if_true.parts && if_false.parts ? tj_row_begin(s, &row) : NULL;
    for (uint32_t i = 0, count = tj_row_num_parts(s, row); parts && i < count; i++)
        parts[i] = tj_simd_select(s, row.lane, mask.parts[i], if_true.parts[i], if_false.parts[i]);
    return row;
}
