/* The vector dialect's ops that only move elements. */
#include "dialects/dialect.h"
#include "lower/vector/vector.h"

static bool check_vectors(Lowerer *l, TypeRef a, TypeRef b)
{
    return tj_check_vector(l, a) && tj_check_vector(l, b) &&
           tj_check_type(l, b->element, a->element);
}

static bool misfit(Lowerer *l, TypeRef a, TypeRef b)
{
    return tj_op_error(l, "has types that do not fit together: %s and %s", tj_type_text(l, a),
                       tj_type_text(l, b));
}

/* Whether the last `count` dimensions of both exist and agree. */
static bool end_alike(TypeRef a, TypeRef b, uint32_t count)
{
    return a->rank >= count && b->rank >= count &&
           (!count || !memcmp(a->shape + a->rank - count, b->shape + b->rank - count,
                              count * sizeof *a->shape));
}

static bool lower_broadcast(Lowerer *l, Operation *op)
{
    TypedValue source = op->operands.at[0];
    TypeRef from = source.type;
    TypeRef type = tj_result_type(l, op);
    if (from->kind != TYPE_VECTOR)
        return tj_check_vector(l, type) && tj_check_type(l, from, type->element) &&
               tj_result(l, op, tj_splat(l, type, source));
    if (!check_vectors(l, from, type))
        return false;
    if (from->rank > type->rank)
        return misfit(l, from, type);
    int64_t strides[MAX_RANK] = {0};
    uint32_t added = type->rank - from->rank;
    tj_row_major_strides(from, strides + added);
    for (uint32_t i = 0; i < from->rank; i++) {
        if (from->shape[i] == 1)
            strides[added + i] = 0;
        else if (from->shape[i] != type->shape[added + i])
            return misfit(l, from, type);
    }
    return tj_result(l, op, tj_pick_strided(l, type, source, 0, strides));
}

/* A scalar or smaller vector inside a vector. */
typedef struct Spot {
    Value row, column; /* the column is 0 for a vector */
    bool is_known;
    int64_t first; /* the first element's number, if known */
} Spot;

static bool find_spot(Lowerer *l, const Operation *op, uint32_t first_index, TypeRef piece,
                      TypeRef whole, Spot *spot)
{
    MixedList position;
    if (!tj_check_vector(l, whole) ||
        !tj_take_mixed_list(l, op, "static_position", &(MixedCursor){.operand = first_index},
                            &position))
        return false;
    bool is_scalar = piece->kind != TYPE_VECTOR;
    uint32_t rank = is_scalar ? 0 : piece->rank;
    if ((is_scalar ? piece : piece->element) != whole->element ||
        position.count + rank != whole->rank || !end_alike(piece, whole, rank))
        return misfit(l, piece, whole);
    *spot = (Spot){.row = tj_i64(l, 0), .column = tj_i64(l, 0)};
    for (uint32_t i = 0; i < whole->rank; i++) {
        Value index = tj_i64(l, 0);
        if (i < position.count) {
            int64_t number = position.numbers[i];
            if (number != DYNAMIC && (number < -1 || number >= whole->shape[i])) /* -1: poison */
                return tj_op_error(l, "has a position outside %s", tj_type_text(l, whole));
            index = tj_clamp_position(l, position.values[i], whole->shape[i]);
        }
        if (i + 1 == whole->rank)
            spot->column = index;
        else
            spot->row =
                tj_index_add(l, tj_index_mul(l, spot->row, tj_i64(l, whole->shape[i])), index);
    }
    int64_t row, column;
    spot->is_known = tj_is_const(l, spot->row, &row) && tj_is_const(l, spot->column, &column);
    if (spot->is_known)
        spot->first = row * tj_lanes(whole).row_length + column;
    return true;
}

static bool is_one_element(TypeRef piece)
{
    return piece->kind != TYPE_VECTOR || piece->rank == 0;
}

static bool parse_extract(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_parse_mixed_list(p, op, '[') &&
           tj_parse_attr_dict(p, op) && tj_add_result_type(p->l, op, tj_parse_colon_type(p)) &&
           tj_expect_word(p, "from") && tj_resolve(p, op, 0, tj_parse_type(p));
}

static bool lower_extract(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    Spot spot = {0};
    if (!tj_require_operands(l, op, 1) ||
        !find_spot(l, op, 1, type, op->operands.at[0].type, &spot))
        return false;
    TypedValue whole = op->operands.at[0];
    TypedValue piece;
    if (spot.is_known) {
        piece = is_one_element(type) ? tj_get_lane(l, whole, (uint32_t)spot.first)
                                     : tj_pick_run(l, type, whole, spot.first);
    } else {
        Value row = tj_spilled_row(l, whole.type, tj_spill(l, whole), spot.row);
        piece = is_one_element(type) ? tj_get_spilled(l, whole.type, row, spot.column)
                                     : tj_unspill(l, type, row);
    }
    piece.type = type; /* a vector of rank 0 has its element's parts */
    return tj_result(l, op, piece);
}

/* `attr-dict : piece into whole`, for operands 0 and 1. */
static bool parse_into(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && tj_resolve(p, op, 0, tj_parse_colon_type(p)) &&
           tj_expect_word(p, "into") && tj_resolve(p, op, 1, tj_parse_type(p));
}

static bool parse_insert(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_expect(p, ',') && tj_parse_operand(p, op) &&
           tj_parse_mixed_list(p, op, '[') && parse_into(p, op);
}

static bool lower_insert(Lowerer *l, Operation *op)
{
    if (!tj_require_operands(l, op, 2))
        return false;
    TypedValue piece = op->operands.at[0];
    TypedValue whole = op->operands.at[1];
    Spot spot = {0};
    if (!find_spot(l, op, 2, piece.type, whole.type, &spot))
        return false;
    bool is_element = is_one_element(piece.type);
    if (is_element)
        piece.type = whole.type->element;
    if (spot.is_known)
        return tj_result(l, op,
                         is_element ? tj_set_lane(l, whole, (uint32_t)spot.first, piece)
                                    : tj_place_run(l, whole, piece, spot.first));
    if (is_element && whole.type->rank == 1)
        return tj_result(l, op, tj_set_lane_at(l, whole, spot.column, piece));
    Value memory = tj_spill(l, whole);
    Value row = tj_spilled_row(l, whole.type, memory, spot.row);
    if (is_element)
        tj_set_spilled(l, whole.type, row, spot.column, piece);
    else
        tj_spill_at(l, piece, row);
    return tj_result(l, op, tj_unspill(l, whole.type, memory));
}

/* Finds the first element of a slice, whose dimensions are the last of `whole`. */
static bool find_slice(Lowerer *l, const Operation *op, TypeRef slice, TypeRef whole,
                       int64_t *first, int64_t *strides)
{
    Ints offsets;
    if (!check_vectors(l, whole, slice) ||
        !tj_attr_ints(l, tj_require_attr(l, op, "offsets"), &offsets))
        return false;
    if (slice->rank > whole->rank || offsets.count > whole->rank)
        return misfit(l, slice, whole);
    tj_row_major_strides(whole, strides);
    uint32_t outer = whole->rank - slice->rank;
    *first = 0;
    for (uint32_t i = 0; i < whole->rank; i++) {
        int64_t offset = i < offsets.count ? offsets.at[i] : 0;
        if (offset < 0 || offset > whole->shape[i] - (i < outer ? 1 : slice->shape[i - outer]))
            return tj_op_error(l, "has a slice that reaches outside %s", tj_type_text(l, whole));
        *first += offset * strides[i];
    }
    memmove(strides, strides + outer, slice->rank * sizeof *strides);
    return true;
}

static bool lower_extract_slice(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    int64_t first = 0;
    int64_t strides[MAX_RANK];
    return find_slice(l, op, type, op->operands.at[0].type, &first, strides) &&
           tj_result(l, op, tj_pick_strided(l, type, op->operands.at[0], first, strides));
}

static bool parse_insert_slice(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_expect(p, ',') && tj_parse_operand(p, op) &&
           parse_into(p, op);
}

static bool lower_insert_slice(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    int64_t first = 0;
    int64_t strides[MAX_RANK];
    return find_slice(l, op, args[0].type, args[1].type, &first, strides) &&
           tj_result(l, op, tj_place_strided(l, args[1], args[0], first, strides));
}

static bool parse_shuffle(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_add_attr(p->l, op, "mask", tj_parse_untyped_attr(p)) &&
           tj_parse_attr_dict(p, op) && tj_expect(p, ':') && tj_parse_operand_types(p, op, 0);
}

/* The mask picks along the first dimension. */
bool tj_lower_shuffle(Lowerer *l, Operation *op)
{
    TypedValue a = op->operands.at[0];
    TypedValue b = op->operands.at[1];
    Ints mask;
    if (!check_vectors(l, a.type, b.type) ||
        !tj_attr_ints(l, tj_require_attr(l, op, "mask"), &mask))
        return false;
    uint32_t rank = a.type->rank ? a.type->rank : 1;
    if (a.type->rank != b.type->rank || !end_alike(a.type, b.type, rank - 1))
        return misfit(l, a.type, b.type);
    if (!mask.count)
        return tj_op_error(l, "needs a mask that picks something");
    int64_t shape[MAX_RANK] = {mask.count};
    int64_t inner = 1;
    for (uint32_t i = 1; i < rank; i++)
        inner *= shape[i] = a.type->shape[i];
    TypeRef type = tj_native_vector(l, a.type->element, rank, shape);
    int64_t *picks = tj_new_picks(l, type);
    if (!picks)
        return false;
    for (uint32_t i = 0; i < mask.count; i++) {
        int64_t pick = mask.at[i];
        if (pick < NO_PICK || pick >= (int64_t)(a.type->count + b.type->count) / inner)
            return tj_op_error(l, "has a mask that picks %lld, which is out of range",
                               (long long)pick);
        for (int64_t k = 0; k < inner; k++)
            picks[i * inner + k] = pick == NO_PICK ? NO_PICK : pick * inner + k;
    }
    return tj_result(l, op, tj_pick(l, type, a, b, picks));
}

static bool lower_shape_cast(Lowerer *l, Operation *op)
{
    TypedValue source = op->operands.at[0];
    TypeRef type = tj_result_type(l, op);
    return check_vectors(l, source.type, type) &&
           (source.type->count == type->count || misfit(l, source.type, type)) &&
           tj_result(l, op, tj_pick_run(l, type, source, 0));
}

static bool lower_bitcast(Lowerer *l, Operation *op)
{
    TypedValue source = op->operands.at[0];
    TypeRef type = tj_result_type(l, op);
    if (!tj_check_vector(l, source.type) || !tj_check_vector(l, type))
        return false;
    if (source.type->count * source.type->element->bits != type->count * type->element->bits ||
        tj_lanes(source.type).num_rows != tj_lanes(type).num_rows)
        return misfit(l, source.type, type);
    return tj_result(l, op, tj_bitcast_vector(l, source, type));
}

static bool parse_transpose(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_expect(p, ',') &&
           tj_add_attr(p->l, op, "permutation", tj_parse_untyped_attr(p)) &&
           tj_parse_conversion(p, op, "to");
}

static bool lower_transpose(Lowerer *l, Operation *op)
{
    TypedValue source = op->operands.at[0];
    TypeRef type = tj_result_type(l, op);
    Ints dims;
    if (!check_vectors(l, source.type, type) ||
        !tj_attr_ints(l, tj_require_attr(l, op, "permutation"), &dims))
        return false;
    if (dims.count != type->rank || dims.count != source.type->rank)
        return misfit(l, source.type, type);
    int64_t source_strides[MAX_RANK], strides[MAX_RANK];
    tj_row_major_strides(source.type, source_strides);
    for (uint32_t i = 0; i < dims.count; i++) {
        uint64_t dim = (uint64_t)dims.at[i];
        if (dim >= dims.count || !source_strides[dim] || source.type->shape[dim] != type->shape[i])
            return misfit(l, source.type, type);
        strides[i] = source_strides[dim];
        source_strides[dim] = 0; /* taken */
    }
    return tj_result(l, op, tj_pick_strided(l, type, source, 0, strides));
}

bool tj_check_doubled(Lowerer *l, TypeRef half, TypeRef whole)
{
    return check_vectors(l, half, whole) &&
           ((whole->count == 2 * half->count &&
             tj_lanes(whole).num_rows == tj_lanes(half).num_rows) ||
            misfit(l, half, whole));
}

static bool parse_interleave(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_parse_attr_dict(p, op) &&
           tj_resolve_from(p, op, 0, tj_parse_colon_type(p)) && tj_expect_arrow(p) &&
           tj_add_result_type(p->l, op, tj_parse_type(p));
}

bool tj_lower_interleave(Lowerer *l, Operation *op)
{
    const TypedValue *args = op->operands.at;
    TypeRef type = tj_result_type(l, op);
    return tj_check_type(l, args[1].type, args[0].type) &&
           tj_check_doubled(l, args[0].type, type) &&
           tj_result(l, op, tj_interleave(l, type, args[0], args[1]));
}

static bool parse_deinterleave(Parser *p, Operation *op)
{
    return tj_parse_conversion(p, op, "->") &&
           tj_add_result_type(p->l, op, tj_result_type(p->l, op));
}

static bool lower_deinterleave(Lowerer *l, Operation *op)
{
    TypedValue source = op->operands.at[0];
    TypeRef type = tj_result_type(l, op);
    return tj_check_doubled(l, type, source.type) &&
           tj_result(l, op, tj_deinterleave(l, type, source, 0)) &&
           tj_result(l, op, tj_deinterleave(l, type, source, 1));
}

static bool lower_to_elements(Lowerer *l, Operation *op)
{
    TypedValue source = op->operands.at[0];
    bool ok = tj_check_vector(l, source.type);
    for (uint32_t i = 0; ok && i < source.type->count; i++)
        ok = tj_result(l, op, tj_get_lane(l, source, i));
    return ok;
}

static bool parse_from_elements(Parser *p, Operation *op)
{
    if (!tj_parse_operands(p, op) || !tj_parse_result_only(p, op))
        return false;
    TypeRef type = tj_result_type(p->l, op);
    return tj_check_vector(p->l, type) && tj_resolve_from(p, op, 0, type->element);
}

static bool lower_from_elements(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    if (!tj_check_vector(l, type))
        return false;
    if (op->operands.count != type->count)
        return tj_op_error(l, "has %u operands, which do not fill %s", op->operands.count,
                           tj_type_text(l, type));
    for (uint32_t i = 0; i < op->operands.count; i++)
        if (!tj_check_type(l, op->operands.at[i].type, type->element))
            return false;
    return tj_result(l, op, tj_vector_of(l, type, op->operands.at));
}

bool tj_lower_step(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    return tj_check_row(l, type) && tj_check_integer(l, type->element) &&
           tj_result(l, op, tj_step_vector(l, type));
}

const OpDef tj_vector_shape_ops[] = {
    {"vector.broadcast", tj_parse_cast, lower_broadcast, 1, 0, 0},
    {"vector.extract", parse_extract, lower_extract, VARIADIC, 0, 0},
    {"vector.insert", parse_insert, lower_insert, VARIADIC, 0, 0},
    {"vector.extract_strided_slice", tj_parse_cast, lower_extract_slice, 1, 0, 0},
    {"vector.insert_strided_slice", parse_insert_slice, lower_insert_slice, 2, 0, 0},
    {"vector.shuffle", parse_shuffle, tj_lower_shuffle, 2, 0, 0},
    {"vector.shape_cast", tj_parse_cast, lower_shape_cast, 1, 0, 0},
    {"vector.bitcast", tj_parse_cast, lower_bitcast, 1, 0, 0},
    {"vector.transpose", parse_transpose, lower_transpose, 1, 0, 0},
    {"vector.interleave", parse_interleave, tj_lower_interleave, 2, 0, 0},
    {"vector.deinterleave", parse_deinterleave, lower_deinterleave, 1, 0, 0},
    {"vector.to_elements", tj_parse_typed_operands, lower_to_elements, 1, 0, 0},
    {"vector.from_elements", parse_from_elements, lower_from_elements, VARIADIC, 0, 0},
    {"vector.step", tj_parse_result_only, tj_lower_step, 0, 0, 0},
    {0},
};
