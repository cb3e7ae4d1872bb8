/* Casts between packed vectors, a row at a time. */
#include "lower/vector/vector.h"

typedef struct Cast {
    TypeRef from, to; /* the elements */
    Type lane;        /* the result's */
    bool is_signed;
} Cast;

static bool suits(CastOp code, TypeRef from, TypeRef to)
{
    bool are_floats[] = {from->kind == TYPE_FLOAT, to->kind == TYPE_FLOAT};
    if (are_floats[0] && are_floats[1])
        return code == (from->bits < to->bits ? CAST_FPEXT : CAST_FPTRUNC) &&
               from->bits != to->bits;
    if (are_floats[0] || are_floats[1])
        return are_floats[0] ? code == CAST_FPTOSI || code == CAST_FPTOUI
                             : code == CAST_SITOFP || code == CAST_UITOFP;
    if (code == CAST_TRUNC)
        return from->bits > to->bits;
    if (code == CAST_SEXT || code == CAST_ZEXT)
        return from->bits < to->bits;
    return code == CAST_SIGNED || code == CAST_UNSIGNED;
}

/* Each lane with a number. Every CPU has these shifts, if only in several instructions. */
static Row with_number(Simd *s, unsigned code, Row row, int64_t number)
{
    const Value *inputs = row.parts;
    Value *parts = inputs ? tj_row_begin(s, &row) : NULL;
    for (uint32_t i = 0, count = tj_row_num_parts(s, row); parts && i < count; i++) {
        Value scalar = tj_simd_const(s, row.lane, number);
        Value operands[] = {inputs[i], tj_simd_splat(s, row.lane, tj_row_register(s, row), scalar)};
        parts[i] = tj_simd(s, code, code == SIMD_AND || code == SIMD_OR ? TY_I64 : row.lane,
                           tj_row_register(s, row), operands);
    }
    return row;
}

/* Gives a value to the bits above an odd integer. */
static Row fill_lanes(Simd *s, Row row, uint32_t bits, bool is_signed)
{
    int64_t spare = (int64_t)tj_type_bits(row.lane) - bits;
    if (!spare)
        return row;
    if (!is_signed)
        return with_number(s, SIMD_AND, row, (int64_t)(UINT64_MAX >> (64 - bits)));
    return with_number(s, SIMD_ASHR_ALL, with_number(s, SIMD_SHL_ALL, row, spare), spare);
}

static bool is_half(TypeRef type)
{
    return type->kind == TYPE_FLOAT && type->format == FLOAT_F16;
}

static bool is_in_lanes(TypeRef type)
{
    return type->kind != TYPE_FLOAT || type->machine == TY_F32 || type->machine == TY_F64;
}

static Row convert(Simd *s, const Cast *cast, Row row)
{
    if (is_half(cast->from) && cast->lane == TY_F32)
        return tj_row_from_halves(s, row);
    if (is_half(cast->to) && row.lane == TY_F32)
        return tj_row_to_halves(s, row);
    if (!is_in_lanes(cast->from) || !is_in_lanes(cast->to))
        return (Row){0};
    if (cast->from->kind != TYPE_FLOAT &&
        (cast->to->kind == TYPE_FLOAT || cast->from->bits < cast->to->bits))
        row = fill_lanes(s, row, cast->from->bits, cast->is_signed);
    return tj_row_convert(s, row, cast->lane, cast->is_signed);
}

static Row convert_mask(Lowerer *l, const Cast *cast, Row bytes)
{
    Simd *s = tj_simd_of(l);
    Type lane = tj_type_is_int(cast->lane) ? cast->lane : TY_I32;
    Row ones = tj_mask_to_ones(s, tj_mask_of_bytes(l, bytes, lane));
    return tj_row_convert(s, cast->is_signed ? ones : with_number(s, SIMD_AND, ones, 1), cast->lane,
                          true);
}

static Row lowest_bits(Simd *s, Row row)
{
    Row bits = with_number(s, SIMD_AND, row, 1);
    return tj_mask_compare(s, OP_ICMP, ICMP_EQ, bits, with_number(s, SIMD_OR, bits, 1));
}

static void note_extension(Lowerer *l, const Cast *cast, Row source, Row made)
{
    uint32_t bits = cast->from->bits;
    if (cast->from->kind == TYPE_FLOAT || cast->to->kind == TYPE_FLOAT || bits >= cast->to->bits ||
        (bits != 1 && bits != tj_type_bits(source.lane)))
        return;
    source.parts = tj_arena_copy(&l->local, source.parts,
                                 tj_row_num_parts(tj_simd_of(l), source) * sizeof(Value));
    if (source.parts)
        tj_remember_row(l, (RowOrigin){made, bits == 1 ? MADE_BY_EXTENDING_I1 : MADE_BY_EXTENDING,
                                       cast->is_signed, source, 0});
}

bool tj_simd_cast(Lowerer *l, CastOp code, TypedValue source, TypeRef type, TypedValue *result)
{
    if (source.type->kind != TYPE_VECTOR || !tj_lanes(source.type).type || !tj_lanes(type).type)
        return false;
    Simd *s = tj_simd_of(l);
    Lanes lanes = tj_lanes(source.type);
    Cast cast = {source.type->element, type->element, tj_lanes(type).type,
                 code == CAST_SEXT || code == CAST_SIGNED || code == CAST_SITOFP ||
                     code == CAST_FPTOSI};
    if (!suits(code, cast.from, cast.to) || (cast.to->bits == 1 && cast.from->kind == TYPE_FLOAT) ||
        !convert(s, &cast, (Row){NULL, lanes.type, lanes.row_length}).lane)
        return false;
    Value *parts = tj_new_typed(l, result, type);
    for (uint32_t i = 0; parts && i < lanes.num_rows; i++) {
        Row row = tj_packed_row(&source, i);
        if (cast.to->bits == 1) {
            tj_put_mask(l, parts, i, lowest_bits(s, row));
            continue;
        }
        Row made = cast.from->bits == 1 ? convert_mask(l, &cast, row) : convert(s, &cast, row);
        tj_put_packed_row(l, parts, i, made);
        note_extension(l, &cast, row, made);
    }
    return parts != NULL;
}
