/* Applies single ops, and whole formulas, to scalars and vectors alike. */
#include "lower/floats/formula.h"

#include <math.h>

enum { MAX_OPERANDS = 3 };

/* After an error it is the type of `like`, which is as good as any. */
static TypeRef shaped(Lowerer *l, TypedValue like, TypeRef element)
{
    TypeRef type = element ? tj_type_like(l, like.type, element) : NULL;
    return type ? type : like.type;
}

TypedValue tj_apply_compare(Lowerer *l, Family family, unsigned predicate, TypedValue a,
                            TypedValue b)
{
    bool is_int = family == FAMILY_INT_COMPARE;
    TypeRef type = shaped(l, a, l->i1);
    if (tj_failed(l->diag))
        return tj_undef(l, type);
    if (type == l->i1)
        return tj_typed(type, is_int ? tj_int_compare(l, predicate, a, b)
                                     : tj_float_compare(l, predicate, a, b));
    OpDef def = {.name = "",
                 .lower = is_int ? tj_lower_int_compare : tj_lower_float_compare,
                 .traits = family};
    NamedAttr attr = {"predicate", strlen("predicate"), tj_integer_attr(l, l->i64, predicate)};
    TypedValue result;
    Operation op = {.def = &def,
                    .start = l->op->start,
                    .operands = {(TypedValue[]){a, b}, 2, 2},
                    .result_types = {&type, 1, 1},
                    .attrs = {&attr, 1, 1},
                    .results = {&result, 0, 1}};
    return attr.value && tj_lower_elementwise(l, &op) ? result : tj_undef(l, type);
}

TypedValue tj_apply_cast(Lowerer *l, CastOp code, TypedValue a, TypeRef element)
{
    TypeRef type = shaped(l, a, element);
    return type == a.type ? a : tj_apply(l, FAMILY_CAST, code, type, (TypedValues){&a, 1});
}

TypedValue tj_view_as(Lowerer *l, TypedValue a, TypeRef element)
{
    TypeRef type = shaped(l, a, element);
    return tj_failed(l->diag) ? tj_undef(l, type) : tj_typed_of_parts(l, type, tj_parts(&a));
}

TypedValue tj_fill(Lowerer *l, TypedValue like, TypedValue element)
{
    return like.type->kind == TYPE_VECTOR ? tj_splat(l, like.type, element) : element;
}

bool tj_is_uniform(Lowerer *l, TypedValue a, int64_t *bits)
{
    if (tj_element_type(a.type)->num_parts != 1)
        return false;
    if (a.type->kind != TYPE_VECTOR)
        return tj_is_const(l, a.one, bits);
    if (!tj_is_constant_vector(l, a) || !tj_is_const(l, tj_get_lane(l, a, 0).one, bits))
        return false;
    int64_t other;
    for (uint32_t i = 1; i < a.type->count; i++)
        if (!tj_is_const(l, tj_get_lane(l, a, i).one, &other) || other != *bits)
            return false;
    return true;
}

bool tj_is_uniform_float(Lowerer *l, TypedValue a, double *value)
{
    int64_t bits;
    if (!tj_is_uniform(l, a, &bits))
        return false;
    *value = tj_decode_float(tj_element_type(a.type)->format, (const uint8_t *)&bits);
    return !isnan(*value);
}

typedef struct Pieces {
    const Operation *op;
    Formula *formula;
    TypeRef element;
    uint32_t length; /* whole registers of the narrowest of the op's types */
} Pieces;

static TypedValue one_piece(Lowerer *l, const Pieces *pieces, TypeRef type, uint32_t first)
{
    TypedValue args[MAX_OPERANDS];
    for (uint32_t k = 0; k < pieces->op->operands.count; k++) {
        TypedValue whole = pieces->op->operands.at[k];
        TypeRef piece = tj_row_type(l, whole.type->element, type->count);
        if (!piece)
            return tj_undef(l, type);
        args[k] = tj_pick_run(l, piece, whole, first);
    }
    TypedValue result = pieces->formula(l, pieces->op, args);
    return tj_failed(l->diag) ? tj_undef(l, type) : result;
}

/* The elements from `first` on, as a row of this type. Joining halves keeps the time n log n. */
static TypedValue run_of_pieces(Lowerer *l, const Pieces *pieces, TypeRef type, uint32_t first)
{
    uint32_t count = (uint32_t)type->count;
    if (count <= pieces->length)
        return one_piece(l, pieces, type, first);
    uint32_t low_count = (count + pieces->length - 1) / pieces->length / 2 * pieces->length;
    TypeRef low_type = tj_row_type(l, pieces->element, low_count);
    TypeRef high_type = tj_row_type(l, pieces->element, count - low_count);
    int64_t *picks = tj_new_picks(l, type);
    if (!low_type || !high_type || !picks || tj_failed(l->diag))
        return tj_undef(l, type);
    for (uint32_t i = 0; i < count; i++)
        picks[i] = i;
    TypedValue low = run_of_pieces(l, pieces, low_type, first);
    return tj_pick(l, type, low, run_of_pieces(l, pieces, high_type, first + low_count), picks);
}

TypedValue tj_in_pieces(Lowerer *l, const Operation *op, Formula *formula, TypeRef element)
{
    TypeRef type = shaped(l, op->operands.at[0], element);
    if (type->kind != TYPE_VECTOR || !type->rank)
        return formula(l, op, op->operands.at);
    Lanes lanes = tj_lanes(type);
    Pieces pieces = {op, formula, element, lanes.per_part};
    for (uint32_t k = 0; k < op->operands.count; k++) {
        uint32_t length = tj_lanes(op->operands.at[k].type).per_part;
        pieces.length = length > pieces.length ? length : pieces.length;
    }
    /* Two registers share each constant, and hide each other's latency. */
    if (pieces.length == lanes.per_part && element->bits >= 32)
        pieces.length *= 2;
    TypedValue result;
    TypeRef row = tj_row_type(l, element, lanes.row_length);
    Value *parts = row && !tj_failed(l->diag) ? tj_new_typed(l, &result, type) : NULL;
    if (!parts)
        return tj_undef(l, type);
    for (uint32_t i = 0; i < lanes.num_rows; i++)
        tj_put_row(parts, i, run_of_pieces(l, &pieces, row, i * lanes.row_length));
    return result;
}
