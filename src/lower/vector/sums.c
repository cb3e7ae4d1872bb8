/* Reductions of integers that need not add up every lane: of masks, which are tested or counted as
 * bits, and of extended narrow integers, which some instructions sum as they widen them. */
#include "lower/vector/vector.h"

/* One part's bits in an I64, with ones in `*valid` for those of the row's lanes. */
static Value bits_of(Lowerer *l, Row mask, uint32_t index, uint64_t *valid)
{
    Simd *s = tj_simd_of(l);
    Type reg = tj_row_register(s, mask);
    uint32_t per_part = tj_row_lanes_per_part(s, mask);
    uint32_t left = mask.length - index * per_part;
    uint32_t count =
        (left < per_part ? left : per_part) * (reg == TY_V512 ? 1 : tj_type_bytes(mask.lane));
    Value signs = tj_simd(s, SIMD_SIGNS, TY_I8, reg == TY_V512 ? TY_BITS : reg, &mask.parts[index]);
    Value bits = tj_ir_unary(&l->ir, OP_ZEXT, TY_I64, signs);
    *valid = UINT64_MAX >> (64 - count);
    return count == tj_type_bits(tj_ir_type(&l->ir, signs))
               ? bits
               : tj_ir_binary(&l->ir, OP_AND, bits, tj_i64(l, (int64_t)*valid));
}

/* With whatever lanes it was made in. */
static Row as_mask(Lowerer *l, Row bytes)
{
    RowOrigin known = tj_recall_row(l, bytes);
    return known.how == MADE_OF_MASK ? known.source : tj_mask_of_bytes(l, bytes, TY_I8);
}

static Value test_mask(Lowerer *l, Row mask, bool wants_all)
{
    Value found = tj_i64(l, 0);
    for (uint32_t i = 0; mask.parts && i < tj_row_num_parts(tj_simd_of(l), mask); i++) {
        uint64_t valid;
        Value bits = bits_of(l, mask, i, &valid);
        bits = tj_ir_binary(&l->ir, OP_XOR, bits, tj_i64(l, wants_all ? (int64_t)valid : 0));
        found = tj_ir_binary(&l->ir, OP_OR, found, bits);
    }
    return tj_index_compare(l, wants_all ? ICMP_EQ : ICMP_NE, found, tj_i64(l, 0));
}

static TypedValue count_mask(Lowerer *l, Row mask)
{
    TypedValue count = tj_zero(l, l->i64);
    for (uint32_t i = 0; mask.parts && i < tj_row_num_parts(tj_simd_of(l), mask); i++) {
        uint64_t valid;
        TypedValue bits = tj_typed(l->i64, bits_of(l, mask, i, &valid));
        count = tj_int_binary(l, INT_ADD, count, tj_int_unary(l, INT_CTPOP, bits));
    }
    int64_t shift = tj_row_register(tj_simd_of(l), mask) == TY_V512 ? 0 : mask.lane - TY_I8;
    return tj_int_binary(l, INT_LSHR, count, tj_int_const(l, l->i64, shift));
}

bool tj_reduce_mask(Lowerer *l, Combiner combiner, TypedValue row, TypedValue *result)
{
    TypeRef element = row.type->element;
    Row lanes = tj_packed_row(&row, 0);
    if (element->bits == 1 && (combiner == COMBINE_AND || combiner == COMBINE_OR)) {
        *result = tj_typed(element, test_mask(l, as_mask(l, lanes), combiner == COMBINE_AND));
        return true;
    }
    RowOrigin known = tj_recall_row(l, lanes);
    if (combiner != COMBINE_ADDI || known.how != MADE_BY_EXTENDING_I1)
        return false;
    TypedValue count = count_mask(l, as_mask(l, known.source));
    if (known.is_signed)
        count = tj_int_binary(l, INT_SUB, tj_zero(l, l->i64), count);
    *result = tj_int_cast(l, count, element, true);
    return true;
}

/* What each part took as one input, if `code` made them all. Otherwise it has no parts. */
static Row inputs_of(Simd *s, Row row, unsigned code, unsigned side)
{
    Row inputs = {NULL, row.lane, row.length};
    Value *parts =
        row.parts && tj_simd_origin(s, *row.parts).code == code ? tj_row_begin(s, &inputs) : NULL;
    for (uint32_t i = 0; parts && i < tj_row_num_parts(s, row); i++) {
        SimdOrigin origin = tj_simd_origin(s, row.parts[i]);
        if (origin.code != code || origin.lane != row.lane)
            return (Row){0};
        parts[i] = origin.inputs[side];
    }
    return inputs;
}

static bool is_zero_extended_byte(RowOrigin known)
{
    return known.how == MADE_BY_EXTENDING && known.source.lane == TY_I8 && !known.is_signed;
}

static bool fits_signed_word(RowOrigin known)
{
    return known.how == MADE_BY_EXTENDING &&
           (known.source.lane == TY_I8 || (known.source.lane == TY_I16 && known.is_signed));
}

/* Applies an op to whole parts, or to one and zeros, and takes the outcome as a row of sums. It is
 * `whole` if the CPU lacks the op. */
static TypedValue sum_parts(Lowerer *l, unsigned code, Row a, Row b, TypedValue whole)
{
    Simd *s = tj_simd_of(l);
    Type reg = tj_row_register(s, a);
    if (!a.parts || !b.lane || a.length % tj_row_lanes_per_part(s, a) ||
        !tj_simd_has(s, code, a.lane, reg))
        return whole;
    TypeRef element = code == SIMD_DISTANCES ? l->i64 : whole.type->element;
    TypeRef type =
        tj_row_type(l, element, (uint64_t)a.length * tj_type_bytes(a.lane) / element->size_bytes);
    TypedValue sums;
    Value *parts = type ? tj_new_typed(l, &sums, type) : NULL;
    for (uint32_t i = 0; parts && i < type->num_parts; i++)
        parts[i] = tj_simd(s, code, a.lane, reg,
                           (Value[]){a.parts[i], b.parts ? b.parts[i] : tj_simd_const(s, reg, 0)});
    return parts ? sums : whole;
}

TypedValue tj_shorten_sum(Lowerer *l, TypedValue row)
{
    Simd *s = tj_simd_of(l);
    Row lanes = tj_packed_row(&row, 0);
    RowOrigin a = tj_recall_row(l, lanes);
    if (is_zero_extended_byte(a))
        return sum_parts(l, SIMD_DISTANCES, a.source, (Row){.lane = TY_I8}, row);
    Row differences = inputs_of(s, lanes, SIMD_ABS, 0);
    a = tj_recall_row(l, inputs_of(s, differences, SIMD_SUB, 0));
    RowOrigin b = tj_recall_row(l, inputs_of(s, differences, SIMD_SUB, 1));
    if (is_zero_extended_byte(a) && is_zero_extended_byte(b))
        return sum_parts(l, SIMD_DISTANCES, a.source, b.source, row);
    a = tj_recall_row(l, inputs_of(s, lanes, SIMD_MUL, 0));
    b = tj_recall_row(l, inputs_of(s, lanes, SIMD_MUL, 1));
    if (lanes.lane != TY_I32 || !fits_signed_word(a) || !fits_signed_word(b))
        return row;
    Row first = tj_row_convert(s, a.source, TY_I16, a.is_signed);
    return sum_parts(l, SIMD_MADD, first, tj_row_convert(s, b.source, TY_I16, b.is_signed), row);
}
