/* vector.transfer_read and vector.transfer_write.
 *
 * Memory is moved row by row to or from a *tile*: the vector with its dimensions in the memref's
 * order and without those that are broadcast. A mask has the tile's shape. */
#include "dialects/dialect.h"
#include "lower/bounds.h"
#include "lower/tensor/tensor.h"
#include "lower/vector/vector.h"

typedef struct Transfer {
    bool is_write; /* also the position of the memref among the operands */
    bool is_of_tensor;
    TypeRef type, tile;
    uint32_t rank;                  /* of the tile; 0 if it is one element */
    uint32_t memref_dims[MAX_RANK]; /* for each of the tile's dimensions */
    uint32_t vector_dims[MAX_RANK];
    bool in_bounds[MAX_RANK]; /* by the vector's dimensions */
} Transfer;

/* For each of the vector's dimensions, the memref's or -1. */
static bool find_dims(Lowerer *l, const Operation *op, TypeRef memref, TypeRef type, Ints *dims)
{
    Attr map = tj_find_attr(op, "permutation_map");
    if (map && !tj_attr_permutation(l, map, memref->rank, dims))
        return false;
    if (map ? !type->rank || dims->count == type->rank
            : type->rank <= memref->rank || !memref->rank) {
        if (map)
            return true;
        *dims = (Ints){TJ_NEW(&l->local, int64_t, type->rank), type->rank};
        for (uint32_t i = 0; dims->at && i < type->rank; i++)
            dims->at[i] = memref->rank ? (int64_t)(memref->rank - type->rank + i) : -1;
        return dims->at != NULL;
    }
    return tj_op_error(l, "needs a permutation_map with a result for each dimension of %s",
                       tj_type_text(l, type));
}

static bool plan_transfer(Lowerer *l, const Operation *op, TypeRef memref, TypeRef type,
                          Transfer *t)
{
    Ints dims = {0};
    if (!(memref->kind == TYPE_TENSOR || tj_check_ranked(l, memref)) || !tj_check_vector(l, type))
        return false;
    if (memref->element != type->element || !memref->is_native || !type->is_native)
        return tj_decline(l);
    if (!find_dims(l, op, memref, type, &dims))
        return false;
    *t = (Transfer){
        .is_write = op->def->code, .is_of_tensor = memref->kind == TYPE_TENSOR, .type = type};
    int64_t shape[MAX_RANK] = {1};
    for (uint32_t dim = 0; dim < memref->rank; dim++) {
        for (uint32_t i = 0; i < type->rank; i++) {
            if (dims.at[i] != dim)
                continue;
            shape[t->rank] = type->shape[i];
            t->memref_dims[t->rank] = dim;
            t->vector_dims[t->rank++] = i;
        }
    }
    if (t->is_write && t->rank != type->rank && type->count != 1)
        return tj_op_error(l, "cannot write a dimension that is broadcast");
    AttrWalk walk = tj_attr_walk(l, tj_find_attr(op, "in_bounds"));
    for (uint32_t i = 0; i < type->rank && tj_attr_next(l, &walk); i++)
        t->in_bounds[i] = tj_attr_is_true(l, walk.value);
    t->tile = tj_native_vector(l, type->element, t->rank ? t->rank : 1, shape);
    return t->tile != NULL;
}

/* The operands' groups are those of the generic form: for a read the memref, indices, padding and
 * mask; for a write the vector, memref, indices and mask. */
static bool parse_operands(Parser *p, Operation *op, bool is_write)
{
    if (is_write && (!tj_parse_operand(p, op) || !tj_end_segment(p, op) || !tj_expect(p, ',')))
        return false;
    if (!tj_parse_operand(p, op) || !tj_end_segment(p, op) ||
        !tj_parse_operands_in(p, op, '[', p->l->index) || !tj_end_segment(p, op))
        return false;
    if (!is_write && (!tj_expect(p, ',') || !tj_parse_operand(p, op) || !tj_end_segment(p, op)))
        return false;
    return (!tj_eat(p, ',') || tj_parse_operand(p, op)) && tj_end_segment(p, op);
}

static bool parse_transfer(Parser *p, Operation *op)
{
    bool is_write = op->def->code;
    if (!parse_operands(p, op, is_write) || !tj_parse_attr_dict(p, op))
        return false;
    TypeRef first = tj_parse_colon_type(p);
    TypeRef second = first && tj_expect(p, ',') ? tj_parse_type(p) : NULL;
    if (!second)
        return false;
    TypeRef memref = is_write ? second : first;
    TypeRef type = is_write ? first : second;
    Transfer t;
    if (!plan_transfer(p->l, op, memref, type, &t) || !tj_resolve(p, op, is_write, memref))
        return false;
    uint32_t mask = op->segments.at[2];
    if (is_write
            ? !tj_resolve(p, op, 0, type)
            : !tj_resolve(p, op, mask - 1, type->element) || !tj_add_result_type(p->l, op, type))
        return false;
    return mask == op->operands.count || op->operands.at[mask].type ||
           tj_resolve(p, op, mask, tj_type_like(p->l, t.tile, p->l->i1));
}

/* How many elements of the tile's dimension `k` lie inside the memref; 0 if all are said to. */
static Value room(Lowerer *l, const Transfer *t, const TypedValue *memref, TypedValues indices,
                  uint32_t k)
{
    uint32_t dim = t->memref_dims[k];
    if (t->in_bounds[t->vector_dims[k]])
        return 0;
    return tj_index_sub(l, tj_memref_size(l, memref, dim), indices.at[dim].one);
}

/* Moves `access` from the tile's first row to `row`. A row outside the memref has a limit of 0. */
static void seek_row(Lowerer *l, const Transfer *t, const TypedValue *memref, const Value *rooms,
                     int64_t row, LaneAccess *access)
{
    for (uint32_t k = t->tile->rank - 1; k--; row /= t->tile->shape[k]) {
        Value position = tj_i64(l, row % t->tile->shape[k]);
        Value stride = tj_memref_stride(l, memref, t->memref_dims[k]);
        access->start = tj_address_step(l, access->start, position, stride, t->tile->element);
        if (!rooms[k])
            continue;
        Value limit = access->limit ? access->limit : tj_i64(l, tj_lanes(t->tile).row_length);
        access->limit = tj_ir_select(&l->ir, tj_index_compare(l, ICMP_SGT, rooms[k], position),
                                     limit, tj_i64(l, 0));
    }
}

/* Stock MLIR moves an unmasked row of a memref as a whole, so that one of odd integers is packed.
 */
static bool move_row(Lowerer *l, const Transfer *t, const LaneAccess *access, TypedValue *row)
{
    if (access->mask || access->limit || access->stride_bytes ||
        (t->is_of_tensor && !tj_is_array_like(row->type)))
        return tj_access_lanes(l, access, row);
    if (access->is_store)
        tj_store(l, *row, access->start.base, access->start.offset, 0);
    else
        *row = tj_load(l, row->type, access->start.base, access->start.offset, 0);
    return true;
}

static bool check_bounds(Lowerer *l, const Transfer *t, const TypedValue *memref,
                         TypedValues indices, const TypedValue *mask)
{
    Footprint footprint = {memref, indices, t->tile, t->rank, t->memref_dims, .mask = mask};
    for (uint32_t k = 0; k < t->rank; k++)
        footprint.clipped |= (uint64_t)!t->in_bounds[t->vector_dims[k]] << t->memref_dims[k];
    return tj_check_footprint(l, &footprint);
}

/* For a read, `tile` starts as the padding. */
static bool move_tile(Lowerer *l, const Operation *op, const Transfer *t, const TypedValue *memref,
                      const TypedValue *mask, TypedValue *tile)
{
    TypedValues indices = tj_segment(op, t->is_write + 1);
    Lanes lanes = tj_lanes(t->tile);
    TypeRef element = t->tile->element;
    TypeRef row_type = tj_row_type(l, element, lanes.row_length);
    TypeRef row_mask_type = tj_row_type(l, l->i1, lanes.row_length);
    LaneAccess first = {.is_store = t->is_write};
    TypedValue moved;
    Value *parts = tj_new_typed(l, &moved, t->tile);
    if (!row_type || !row_mask_type || !parts ||
        !tj_element_address(l, memref, indices, &first.start) ||
        (tj_checks_bounds(l) && !check_bounds(l, t, memref, indices, mask)))
        return false;
    Value rooms[MAX_RANK] = {0};
    for (uint32_t k = 0; k < t->rank; k++)
        rooms[k] = room(l, t, memref, indices, k);
    first.limit = rooms[t->tile->rank - 1];
    if (t->rank && memref->type->strides[t->memref_dims[t->rank - 1]] != 1)
        first.stride_bytes =
            tj_index_mul(l, tj_memref_stride(l, memref, t->memref_dims[t->rank - 1]),
                         tj_i64(l, (int64_t)element->size_bytes));
    for (uint32_t i = 0; i < lanes.num_rows; i++) {
        LaneAccess access = first;
        TypedValue row_mask = mask ? tj_get_row(l, *mask, row_mask_type, i) : (TypedValue){0};
        access.mask = mask ? &row_mask : NULL;
        seek_row(l, t, memref, rooms, i, &access);
        TypedValue row = tj_get_row(l, *tile, row_type, i);
        if (!move_row(l, t, &access, &row))
            return false;
        tj_put_row(parts, i, row);
    }
    *tile = moved;
    return true;
}

static TypedValue tile_of_vector(Lowerer *l, const Transfer *t, TypedValue vector)
{
    int64_t vector_strides[MAX_RANK];
    int64_t strides[MAX_RANK] = {0};
    tj_row_major_strides(t->type, vector_strides);
    for (uint32_t k = 0; k < t->rank; k++)
        strides[k] = vector_strides[t->vector_dims[k]];
    return tj_pick_strided(l, t->tile, vector, 0, strides);
}

static TypedValue vector_of_tile(Lowerer *l, const Transfer *t, TypedValue tile)
{
    int64_t tile_strides[MAX_RANK];
    int64_t strides[MAX_RANK] = {0};
    tj_row_major_strides(t->tile, tile_strides);
    for (uint32_t k = 0; k < t->rank; k++)
        strides[t->vector_dims[k]] = tile_strides[k];
    return tj_pick_strided(l, t->type, tile, 0, strides);
}

static bool check_tile_mask(Lowerer *l, const Transfer *t, TypeRef mask)
{
    return tj_check_mask(l, mask, mask->count == 1 && t->tile->count == 1 ? mask : t->tile);
}

static bool lower_transfer(Lowerer *l, Operation *op)
{
    bool is_write = op->def->code;
    if (op->segments.count != 4 || tj_segment(op, 0).count != 1 ||
        tj_segment(op, is_write ? 1 : 2).count != 1)
        return tj_op_error(l, "has the wrong groups of operands");
    const TypedValue *args = op->operands.at;
    Transfer t;
    if (!plan_transfer(l, op, args[is_write].type, is_write ? args[0].type : tj_result_type(l, op),
                       &t))
        return false;
    Masking *masking = tj_take_masking(l);
    const TypedValue *mask = tj_segment(op, 3).count ? tj_segment(op, 3).at : NULL;
    if (masking)
        mask = &masking->mask;
    if (mask && !check_tile_mask(l, &t, mask->type))
        return false;
    TypedValue memref = args[is_write];
    View view;
    if (t.is_of_tensor) {
        if (!(is_write ? tj_writable_inline : tj_view)(l, &args[is_write], &view))
            return false;
        memref = tj_memref_of(l, &view);
    }
    if (is_write) {
        TypedValue tile = tile_of_vector(l, &t, args[0]);
        return move_tile(l, op, &t, &memref, mask, &tile) &&
               (!t.is_of_tensor ||
                tj_masked_result(l, op, masking, tj_tensor_of(l, args[1].type, &view)));
    }
    TypedValue padding = tj_segment(op, 2).at[0];
    if (!tj_check_type(l, padding.type, t.type->element))
        return false;
    TypedValue tile = tj_splat(l, t.tile, padding);
    return move_tile(l, op, &t, &memref, mask, &tile) &&
           tj_masked_result(l, op, masking, vector_of_tile(l, &t, tile));
}

const OpDef tj_vector_transfer_ops[] = {
    {"vector.transfer_read", parse_transfer, lower_transfer, VARIADIC, 0, 0},
    {"vector.transfer_write", parse_transfer, lower_transfer, VARIADIC, 0, 1},
    {0},
};
