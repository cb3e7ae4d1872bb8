/* Casts between packed vectors, as steps that each keep, double or halve the width of a lane. */
#include "lower/vector/vector.h"

/* Packed rows on their way from one lane type to another. `parts` is NULL after an error. */
typedef struct Rows {
    const Value *parts;
    uint32_t bytes, row_length, count;
} Rows;

static Rows rows_of(TypeRef type, const Value *parts)
{
    Lanes lanes = tj_lanes(type);
    return (Rows){parts, lanes.bytes, lanes.row_length, lanes.num_rows};
}

static uint32_t parts_per_row(Rows rows)
{
    return (rows.row_length * rows.bytes + PART_BYTES - 1) / PART_BYTES;
}

/* A mask that was narrowed from wider lanes is still to be had in those. */
static Value widen_half(Lowerer *l, unsigned code, Type lane, Value part, unsigned half)
{
    SimdOrigin origin = tj_simd_origin(l, part);
    if (code == SIMD_SEXT_LOW && origin.code == SIMD_NARROW_MASK && origin.lane == lane + 1)
        return origin.args[half];
    return tj_simd(l, code + half, lane, &part);
}

/* Applies one template throughout. One that widens comes as a pair: `code` is for the low half. */
static Rows step(Lowerer *l, Rows from, unsigned code, Type lane, uint32_t bytes)
{
    Rows to = {NULL, bytes, from.row_length, from.count};
    size_t num_in = parts_per_row(from);
    size_t num_out = parts_per_row(to);
    Value *out = from.parts ? TJ_NEW(&l->local, Value, num_out * to.count) : NULL;
    to.parts = out;
    for (size_t row = 0; out && row < to.count; row++) {
        const Value *in = from.parts + row * num_in;
        for (size_t i = 0; i < num_out; i++) {
            if (bytes == from.bytes)
                *out++ = tj_simd(l, code, lane, &in[i]);
            else if (bytes > from.bytes)
                *out++ = widen_half(l, code, lane, in[i / 2], i % 2);
            else
                *out++ =
                    tj_simd(l, code, lane, (Value[]){in[2 * i], in[2 * i + (2 * i + 1 < num_in)]});
        }
    }
    return to;
}

static Rows resize(Lowerer *l, Rows rows, uint32_t bytes, bool is_signed)
{
    while (rows.bytes < bytes)
        rows = step(l, rows, is_signed ? SIMD_SEXT_LOW : SIMD_ZEXT_LOW, tj_int_lane(rows.bytes),
                    2 * rows.bytes);
    while (rows.bytes > bytes) /* the low halves are the even lanes of the narrower type */
        rows = step(l, rows, SIMD_EVENS, tj_int_lane(rows.bytes / 2), rows.bytes / 2);
    return rows;
}

static TypedValue finish(Lowerer *l, TypeRef type, Rows rows)
{
    return rows.parts ? tj_typed_of_parts(l, type, rows.parts) : tj_undef(l, type);
}

const Value *tj_widen_mask(Lowerer *l, TypedValue mask, TypeRef vector)
{
    const Value *parts =
        tj_arena_copy(&l->local, tj_parts(&mask), mask.type->num_parts * sizeof(Value));
    return resize(l, rows_of(mask.type, parts), tj_lanes(vector).bytes, true).parts;
}

TypedValue tj_narrow_mask(Lowerer *l, TypeRef mask, const Value *parts, TypeRef vector)
{
    Rows rows = rows_of(vector, parts);
    while (rows.bytes > 1)
        rows = step(l, rows, SIMD_NARROW_MASK, tj_int_lane(rows.bytes), rows.bytes / 2);
    return finish(l, mask, rows);
}

/* The source, which may be a mask, as integers of another width. */
static Rows integers(Lowerer *l, const TypedValue *source, uint32_t bytes, bool is_signed)
{
    bool is_mask = source->type->element->bits == 1;
    Rows rows = resize(l, rows_of(source->type, tj_parts(source)), bytes, is_signed || is_mask);
    if (!is_mask || is_signed || !rows.parts)
        return rows;
    size_t count = (size_t)parts_per_row(rows) * rows.count;
    Type lane = tj_int_lane(bytes);
    Value ones = tj_simd_splat(l, lane, tj_ir_const(&l->ir, lane, 1));
    Value *bits = TJ_NEW(&l->local, Value, count);
    for (size_t i = 0; bits && i < count; i++)
        bits[i] = tj_simd_bitwise(l, INT_AND, rows.parts[i], ones);
    rows.parts = bits;
    return rows;
}

static bool int_to_float(Lowerer *l, const TypedValue *source, Type to, bool is_signed, Rows *rows)
{
    uint32_t bits = source->type->element->bits;
    if (bits < 32 || (bits == 32 && is_signed)) {
        *rows = step(l, integers(l, source, 4, is_signed),
                     to == TY_F32 ? SIMD_SITOFP : SIMD_SITOFP_LOW, TY_I32, tj_type_bytes(to));
        return true;
    }
    unsigned code = is_signed ? SIMD_SITOFP : SIMD_UITOFP;
    uint32_t bytes = tj_type_bytes(to);
    if (bits > 8 * bytes || !tj_simd_has(l, code, tj_int_lane(bytes)))
        return false;
    *rows = step(l, integers(l, source, bytes, is_signed), code, tj_int_lane(bytes), bytes);
    return true;
}

/* A result out of range is poison, so a narrow one may be cut from a signed 32-bit conversion. */
static bool float_to_int(Lowerer *l, Type from, Type to, bool is_signed, Rows *rows)
{
    if (to < TY_I32 || (to == TY_I32 && is_signed)) {
        *rows = step(l, *rows, from == TY_F32 ? SIMD_FPTOSI : SIMD_FPTOSI_NARROW, from, 4);
        *rows = resize(l, *rows, tj_type_bytes(to), true);
        return true;
    }
    unsigned code = is_signed ? SIMD_FPTOSI : SIMD_FPTOUI;
    if (tj_type_bytes(from) != tj_type_bytes(to) || !tj_simd_has(l, code, from))
        return false;
    *rows = step(l, *rows, code, from, rows->bytes);
    return true;
}

static bool suits_int_cast(CastOp code, uint32_t from_bits, uint32_t to_bits)
{
    if (code == CAST_TRUNC)
        return from_bits > to_bits;
    if (code == CAST_SEXT || code == CAST_ZEXT)
        return from_bits < to_bits;
    return code == CAST_SIGNED || code == CAST_UNSIGNED;
}

bool tj_simd_cast(Lowerer *l, CastOp code, TypedValue source, TypeRef type, TypedValue *result)
{
    TypeRef element = source.type->element;
    Type from = element->machine == TY_I1 ? TY_I1 : tj_exact_lane(source.type);
    Type to = tj_exact_lane(type);
    if (!from || !to)
        return false;
    bool is_signed =
        code == CAST_SEXT || code == CAST_SIGNED || code == CAST_SITOFP || code == CAST_FPTOSI;
    Rows rows = rows_of(source.type, tj_parts(&source));
    bool ok = true;
    if (tj_type_is_int(from) && tj_type_is_int(to)) {
        ok = suits_int_cast(code, element->bits, type->element->bits);
        if (ok)
            rows = integers(l, &source, tj_type_bytes(to), is_signed);
    } else if (tj_type_is_int(from)) {
        ok = (code == CAST_SITOFP || code == CAST_UITOFP) &&
             int_to_float(l, &source, to, is_signed, &rows);
    } else if (tj_type_is_int(to)) {
        ok = (code == CAST_FPTOSI || code == CAST_FPTOUI) &&
             float_to_int(l, from, to, is_signed, &rows);
    } else if (code == CAST_FPEXT && from < to) {
        rows = step(l, rows, SIMD_FPEXT_LOW, from, 8);
    } else if (code == CAST_FPTRUNC && from > to) {
        rows = step(l, rows, SIMD_FPTRUNC, from, 4);
    } else {
        ok = false;
    }
    if (ok)
        *result = finish(l, type, rows);
    return ok;
}
