/* Rearranges elements. Every op that only moves them comes down to tj_pick, which plans
 * each part of the result. */
#include "lower/vector/vector.h"

static TypedValue pick_elements(Lowerer *l, TypeRef type, TypedValue a, TypedValue b,
                                const int64_t *picks)
{
    TypedValue *elements = TJ_NEW_ZEROED(&l->local, TypedValue, type->count);
    if (!elements)
        return tj_undef(l, type);
    uint32_t first_count = (uint32_t)a.type->count;
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t pick = (uint32_t)picks[i];
        if (picks[i] != NO_PICK)
            elements[i] = pick < first_count ? tj_get_lane(l, a, pick)
                                             : tj_get_lane(l, b, pick - first_count);
    }
    return tj_vector_of(l, type, elements);
}

static void plan_lane(const Lowerer *l, Shuffle *plan, const TypedValue *source, Lanes lanes,
                      uint32_t index)
{
    uint32_t column = index % lanes.row_length;
    Value part =
        tj_parts(source)[index / lanes.row_length * lanes.parts_per_row + column / lanes.per_part];
    bool is_undef = tj_ir_op(&l->ir, part)->code == OP_UNDEF;
    tj_shuffle_add(plan, is_undef ? 0 : part, column % lanes.per_part);
}

static bool is_same_plan(const Shuffle *a, const Shuffle *b)
{
    return a->count == b->count && !memcmp(a->parts, b->parts, a->count * sizeof *a->parts) &&
           !memcmp(a->lanes, b->lanes, a->count);
}

static TypedValue pick(Lowerer *l, TypeRef type, TypedValue a, TypedValue b, const int64_t *picks)
{
    Lanes lanes = tj_lanes(type);
    Lanes a_lanes = tj_lanes(a.type);
    Lanes b_lanes = tj_lanes(b.type);
    if (!lanes.type || !a_lanes.type || !b_lanes.type)
        return pick_elements(l, type, a, b, picks);
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, type);
    if (!parts)
        return tj_undef(l, type);
    Shuffle plans[2]; /* this part's and the last's, which a broadcast repeats */
    Shuffle *plan = plans;
    tj_shuffle_begin(plan, lanes.type, lanes.reg);
    plans[1].count = 0;
    uint32_t first_count = (uint32_t)a.type->count;
    for (uint32_t i = 0, column = 0; i < type->count; i++) {
        if (picks[i] == NO_PICK)
            tj_shuffle_add(plan, 0, 0);
        else if (picks[i] < first_count)
            plan_lane(l, plan, &a, a_lanes, (uint32_t)picks[i]);
        else
            plan_lane(l, plan, &b, b_lanes, (uint32_t)picks[i] - first_count);
        column = column + 1 == lanes.row_length ? 0 : column + 1;
        if (plan->count == lanes.per_part || !column) {
            *parts =
                is_same_plan(plans, plans + 1) ? parts[-1] : tj_simd_shuffle(tj_simd_of(l), plan);
            parts++;
            plan = &plans[plan == plans];
            tj_shuffle_begin(plan, lanes.type, lanes.reg);
        }
    }
    return result;
}

static bool is_same_vector(TypedValue a, TypedValue b)
{
    return a.type == b.type &&
           !memcmp(tj_parts(&a), tj_parts(&b), a.type->num_parts * sizeof(Value));
}

/* A vector whose rows leave lanes unused is often only a step on the way, as from a shape cast to a
 * transpose. Then the elements are taken from where it took them. */
TypedValue tj_pick(Lowerer *l, TypeRef type, TypedValue a, TypedValue b, const int64_t *picks)
{
    KnownPicks *last = &((VectorState *)l->vectors)->last_picks;
    Lanes lanes = tj_lanes(type);
    bool is_kept = lanes.num_rows > 1 && lanes.row_length % lanes.per_part;
    bool goes_back = last->picks && is_same_vector(a, last->result) && is_same_vector(b, a);
    int64_t *own = picks && (is_kept || goes_back) ? tj_new_picks(l, type) : NULL;
    for (uint64_t i = 0; own && i < type->count; i++)
        own[i] = goes_back && picks[i] != NO_PICK ? last->picks[(uint64_t)picks[i] % a.type->count]
                                                  : picks[i];
    if (!picks || tj_failed(l->diag))
        return tj_undef(l, type);
    KnownPicks made = {.a = goes_back ? last->a : a, .b = goes_back ? last->b : b, .picks = own};
    made.result = pick(l, type, made.a, made.b, own ? own : picks);
    if (is_kept)
        *last = made;
    return made.result;
}

int64_t *tj_new_picks(Lowerer *l, TypeRef type)
{
    return type ? TJ_NEW(&l->local, int64_t, type->count) : NULL;
}

void tj_row_major_strides(TypeRef vector, int64_t *strides)
{
    int64_t stride = 1;
    for (uint32_t i = vector->rank; i--; stride *= vector->shape[i])
        strides[i] = stride;
}

/* `first + i * strides[0] + j * strides[1]...` for each element (i, j...) of `type`. */
static int64_t *strided_positions(Lowerer *l, TypeRef type, int64_t first, const int64_t *strides)
{
    int64_t *positions = tj_new_picks(l, type);
    if (!positions)
        return NULL;
    positions[0] = first;
    int64_t done = 1;
    for (uint32_t dim = type->rank; dim--; done *= type->shape[dim])
        for (int64_t i = done; i < done * type->shape[dim]; i++)
            positions[i] = positions[i - done] + strides[dim];
    return positions;
}

/* Whether it is a matrix's transpose that can be made in squares of whole parts. */
static bool transposes_squares(TypeRef type, TypeRef source, int64_t first, const int64_t *strides)
{
    Lanes to = tj_lanes(type);
    Lanes from = tj_lanes(source);
    return type->rank == 2 && !first && strides[0] == 1 && strides[1] == from.row_length &&
           to.type && from.type && to.per_part <= from.per_part && to.num_rows == from.row_length &&
           to.row_length == from.num_rows && !(to.row_length % to.per_part) &&
           !(to.num_rows % to.per_part);
}

static TypedValue transpose(Lowerer *l, TypeRef type, TypedValue source)
{
    Lanes to = tj_lanes(type);
    Lanes from = tj_lanes(source.type);
    size_t num_slices = from.per_part / to.per_part, slice_bytes = tj_type_bytes(to.reg);
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, type);
    for (size_t down = 0; parts && down < to.num_rows / to.per_part; down++) {
        for (size_t across = 0; across < to.parts_per_row; across++) {
            Value square[MAX_VECTOR_BYTES] = {0};
            for (size_t i = 0; i < to.per_part; i++)
                square[i] = tj_simd_slice(
                    tj_simd_of(l),
                    tj_parts(&source)[(across * to.per_part + i) * from.parts_per_row +
                                      down / num_slices],
                    (unsigned)(down % num_slices * slice_bytes), (unsigned)slice_bytes);
            tj_simd_transpose(tj_simd_of(l), to.type, to.reg, square);
            for (size_t i = 0; i < to.per_part; i++)
                parts[(down * to.per_part + i) * to.parts_per_row + across] = square[i];
        }
    }
    return parts ? result : tj_undef(l, type);
}

TypedValue tj_pick_strided(Lowerer *l, TypeRef type, TypedValue source, int64_t first,
                           const int64_t *strides)
{
    if (type && transposes_squares(type, source.type, first, strides))
        return transpose(l, type, source);
    return tj_pick(l, type, source, source, strided_positions(l, type, first, strides));
}

TypedValue tj_transpose(Lowerer *l, TypedValue matrix)
{
    const int64_t *shape = matrix.type->shape;
    TypeRef type = tj_native_vector(l, matrix.type->element, 2, (int64_t[]){shape[1], shape[0]});
    return type ? tj_pick_strided(l, type, matrix, 0, (int64_t[]){1, shape[1]}) : matrix;
}

/* Whether a run of `piece`'s shape from element `first` of `whole` is some of its rows. */
static bool is_whole_rows(TypeRef piece, TypeRef whole, int64_t first)
{
    uint32_t length = tj_lanes(whole).row_length;
    return tj_lanes(piece).row_length == length && first % length == 0;
}

static size_t first_part_of_row(TypeRef type, int64_t element)
{
    Lanes lanes = tj_lanes(type);
    return (size_t)element / lanes.row_length * lanes.parts_per_row;
}

TypedValue tj_pick_run(Lowerer *l, TypeRef type, TypedValue source, int64_t first)
{
    if (is_whole_rows(type, source.type, first))
        return tj_typed_of_parts(l, type,
                                 tj_parts(&source) + first_part_of_row(source.type, first));
    int64_t strides[MAX_RANK];
    tj_row_major_strides(type, strides);
    return tj_pick_strided(l, type, source, first, strides);
}

TypedValue tj_place_strided(Lowerer *l, TypedValue whole, TypedValue piece, int64_t first,
                            const int64_t *strides)
{
    int64_t *picks = tj_new_picks(l, whole.type);
    const int64_t *positions = strided_positions(l, piece.type, first, strides);
    if (!picks || !positions)
        return whole;
    int64_t count = (int64_t)whole.type->count;
    for (int64_t i = 0; i < count; i++)
        picks[i] = i;
    for (uint32_t i = 0; i < piece.type->count; i++)
        picks[positions[i]] = count + i;
    return tj_pick(l, whole.type, whole, piece, picks);
}

TypedValue tj_place_run(Lowerer *l, TypedValue whole, TypedValue piece, int64_t first)
{
    if (!is_whole_rows(piece.type, whole.type, first)) {
        int64_t strides[MAX_RANK];
        tj_row_major_strides(piece.type, strides);
        return tj_place_strided(l, whole, piece, first, strides);
    }
    TypedValue result;
    Value *parts = tj_new_typed(l, &result, whole.type);
    if (!parts)
        return whole;
    tj_put_row(parts, 0, whole);
    tj_put_row(parts + first_part_of_row(whole.type, first), 0, piece);
    return result;
}

TypedValue tj_interleave(Lowerer *l, TypeRef type, TypedValue a, TypedValue b)
{
    int64_t *picks = tj_new_picks(l, type);
    for (uint32_t i = 0; picks && i < type->count; i++)
        picks[i] = i / 2 + (i % 2 ? (int64_t)a.type->count : 0);
    return tj_pick(l, type, a, b, picks);
}

TypedValue tj_deinterleave(Lowerer *l, TypeRef type, TypedValue source, unsigned parity)
{
    int64_t *picks = tj_new_picks(l, type);
    for (uint32_t i = 0; picks && i < type->count; i++)
        picks[i] = 2 * i + parity;
    return tj_pick(l, type, source, source, picks);
}
