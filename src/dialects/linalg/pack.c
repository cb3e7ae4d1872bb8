/* linalg.pack and linalg.unpack. Each is one copy between the *packed* tensor and a view in tiles
 * of the *plain* one. If tiles may pass the plain one's end, a padded buffer stands in for that. */
#include "dialects/linalg/linalg.h"

typedef struct Packing {
    const TypedValue *plain, *packed;
    const TypedValue *padding; /* or NULL */
    uint32_t rank;             /* of the plain one */
    Ints tiled;                /* the dimension of each tile */
    MixedList tiles;
    int64_t tile_of[MAX_RANK];  /* by dimension; -1 if it has none */
    int64_t outer_of[MAX_RANK]; /* by dimension: that of the packed one which counts its tiles */
    Value *padded_sizes;
    bool may_be_ragged;
} Packing;

static bool unpacks(const Operation *op)
{
    return op->def->code == UNPACKS;
}

static bool parse_padding(Parser *p, Operation *op)
{
    return unpacks(op) || !tj_eat_word(p, "padding_value") ||
           (tj_expect(p, '(') && tj_parse_operand(p, op) &&
            tj_resolve(p, op, 2, tj_parse_colon_type(p)) && tj_expect(p, ')'));
}

bool tj_linalg_parse_pack(Parser *p, Operation *op)
{
    /* The destination is the second operand, but the last to be written. */
    if (!tj_parse_operand(p, op) || !tj_end_segment(p, op) ||
        !TJ_PUSH(p->l->scratch, op->operands, (TypedValue){0}) || !tj_end_segment(p, op) ||
        !parse_padding(p, op) || !tj_end_segment(p, op) ||
        (tj_is_word(p->at, "outer_dims_perm") && !tj_linalg_parse_ints(p, op, "outer_dims_perm")) ||
        !tj_linalg_parse_ints(p, op, "inner_dims_pos") || !tj_expect_word(p, "inner_tiles") ||
        !tj_expect(p, '=') || !tj_parse_mixed_list(p, op, '[') || !tj_end_segment(p, op) ||
        !tj_expect_word(p, "into") || !tj_parse_operand(p, op))
        return false;
    op->operands.at[1] = op->operands.at[--op->operands.count];
    if (!tj_parse_attr_dict(p, op) || !tj_resolve(p, op, 0, tj_parse_colon_type(p)) ||
        !tj_expect_arrow(p))
        return false;
    TypeRef type = tj_parse_type(p);
    return tj_resolve(p, op, 1, type) && tj_add_result_type(p->l, op, type);
}

static bool read_operands(Lowerer *l, const Operation *op, Packing *packing)
{
    if (!tj_require_operands(l, op, 2) || !tj_check_tensor(l, op->operands.at[0].type) ||
        !tj_check_tensor(l, op->operands.at[1].type))
        return false;
    uint32_t num_paddings = unpacks(op) ? 0 : tj_segment(op, 2).count;
    if (!unpacks(op) && (op->segments.count != 4 || op->segments.at[0] != 1 ||
                         op->segments.at[1] != 2 || num_paddings > 1))
        return tj_op_error(l, "needs a source, a destination and at most one padding value");
    packing->plain = &op->operands.at[unpacks(op)];
    packing->packed = &op->operands.at[!unpacks(op)];
    packing->padding = num_paddings ? &op->operands.at[2] : NULL;
    packing->rank = packing->plain->type->rank;
    TypeRef element = packing->plain->type->element;
    if (packing->packed->type->element != element)
        return tj_op_error(l, "needs a source and a destination with one type of element");
    MixedCursor cursor = {.operand = 2 + num_paddings};
    return (!num_paddings || tj_check_operand(l, op, 2, element)) &&
           tj_take_mixed_list(l, op, "static_inner_tiles", &cursor, &packing->tiles) &&
           (cursor.operand == op->operands.count ||
            tj_op_error(l, "has more operands than dynamic tile sizes"));
}

static bool read_dimensions(Lowerer *l, const Operation *op, Packing *packing)
{
    uint32_t rank = packing->rank;
    Attr attr = tj_find_attr(op, "outer_dims_perm");
    Ints order = {0};
    if (!tj_attr_ints(l, tj_require_attr(l, op, "inner_dims_pos"), &packing->tiled) ||
        (attr && !tj_attr_ints(l, attr, &order)))
        return false;
    if (packing->tiled.count != packing->tiles.count ||
        !tj_linalg_invert(packing->tiled, rank, packing->tile_of))
        return tj_op_error(l, "needs a different dimension below %u for each tile size", rank);
    if (order.count && (order.count != rank || !tj_linalg_invert(order, rank, packing->outer_of)))
        return tj_op_error(l, "needs 'outer_dims_perm' to permute %u dimensions", rank);
    for (uint32_t dim = 0; !order.count && dim < rank; dim++)
        packing->outer_of[dim] = dim;
    return packing->packed->type->rank == rank + packing->tiles.count ||
           tj_op_error(l, "needs its packed tensor to have rank %u", rank + packing->tiles.count);
}

static bool require(Lowerer *l, IntPredicate predicate, Value a, Value b, bool is_static,
                    const char *format)
{
    return tj_linalg_require(l, tj_index_compare(l, predicate, a, b), is_static, format, a, b);
}

static bool check_tiled_size(Lowerer *l, const Operation *op, Packing *packing, uint32_t dim)
{
    const Value *packed = tj_sizes_of(l, packing->packed);
    const int64_t *shape = packing->packed->type->shape;
    int64_t index = packing->tile_of[dim], inner = packing->rank + index;
    bool is_static = packing->tiles.numbers[index] != DYNAMIC;
    Value tile = packing->tiles.values[index];
    if (!require(l, ICMP_SGT, tile, tj_i64(l, 0), is_static,
                 "has the tile size %ld, which is not above %ld"))
        return false;
    tile = tj_agree(l, tile, packed[inner], is_static && shape[inner] != DYNAMIC);
    is_static &=
        shape[packing->outer_of[dim]] != DYNAMIC && packing->plain->type->shape[dim] != DYNAMIC;
    Value size = tj_sizes_of(l, packing->plain)[dim];
    Value padded = tj_index_mul(l, packed[packing->outer_of[dim]], tile);
    if (!unpacks(op) && !packing->padding)
        return require(l, ICMP_EQ, size, padded, is_static,
                       "has no padding value, and a size of %ld for tiles that hold %ld");
    int64_t is_exact;
    packing->padded_sizes[dim] = padded;
    packing->may_be_ragged |=
        !tj_is_const(l, tj_index_compare(l, ICMP_EQ, size, padded), &is_exact) || !is_exact;
    /* Until MLIR 22 a pack could add whole tiles of padding. */
    return require(l, ICMP_SLE, size, padded, is_static,
                   "has a size of %ld for tiles that hold %ld") &&
           (unpacks(op) || op->def->traits & TRAIT_OLDER ||
            require(l, ICMP_SGT, size, tj_index_sub(l, padded, tile), is_static,
                    "has a size of %ld, which leaves the tile from %ld on empty"));
}

static bool check_sizes(Lowerer *l, const Operation *op, Packing *packing)
{
    const Value *plain = tj_sizes_of(l, packing->plain), *packed = tj_sizes_of(l, packing->packed);
    packing->padded_sizes = tj_new_values(l, packing->rank);
    for (uint32_t dim = 0; plain && packed && dim < packing->rank; dim++) {
        int64_t outer = packing->outer_of[dim];
        packing->padded_sizes[dim] = plain[dim];
        if (packing->tile_of[dim] < 0)
            tj_agree(l, plain[dim], packed[outer],
                     packing->plain->type->shape[dim] != DYNAMIC &&
                         packing->packed->type->shape[outer] != DYNAMIC);
        else if (!check_tiled_size(l, op, packing, dim))
            return false;
    }
    return !tj_failed(l->diag);
}

/* A view with the padded sizes, as one with the packed sizes. */
static View in_tiles(Lowerer *l, const Packing *packing, const View *plain)
{
    View view = *plain;
    view.rank = packing->packed->type->rank;
    view.sizes = tj_sizes_of(l, packing->packed);
    Value *strides = tj_new_values(l, view.rank);
    for (uint32_t dim = 0; dim < packing->rank; dim++) {
        Value stride = plain->strides[dim];
        if (packing->tile_of[dim] >= 0) {
            int64_t inner = packing->rank + packing->tile_of[dim];
            strides[inner] = stride;
            stride = tj_index_mul(l, stride, view.sizes[inner]);
        }
        strides[packing->outer_of[dim]] = stride;
    }
    view.strides = strides;
    return view;
}

static View unpadded(Lowerer *l, const Packing *packing, const View *padded)
{
    View view = *padded;
    view.sizes = tj_sizes_of(l, packing->plain);
    return view;
}

static bool new_padded(Lowerer *l, const Packing *packing, View *padded)
{
    return tj_new_buffer(l, packing->plain->type->element, packing->rank, packing->padded_sizes,
                         padded);
}

/* Fills what lies past the end of one dimension. */
static bool pad(Lowerer *l, const Packing *packing, const View *padded, uint32_t along)
{
    Value *offsets = tj_new_values(l, packing->rank), *sizes = tj_new_values(l, packing->rank);
    for (uint32_t dim = 0; dim < packing->rank; dim++) {
        offsets[dim] = dim == along ? tj_sizes_of(l, packing->plain)[dim] : tj_i64(l, 0);
        sizes[dim] = tj_index_sub(l, padded->sizes[dim], offsets[dim]);
    }
    View margin = tj_slice(l, padded, offsets, sizes, NULL);
    View splat = tj_splat_view(l, *packing->padding, packing->rank, sizes);
    return tj_copy_view(l, &margin, &splat);
}

static bool pack(Lowerer *l, const Packing *packing, View *packed)
{
    View source, padded;
    if (!tj_view(l, packing->plain, &source))
        return false;
    if (packing->may_be_ragged) {
        if (!new_padded(l, packing, &padded))
            return false;
        View inside = unpadded(l, packing, &padded);
        for (uint32_t i = 0; i < packing->tiled.count; i++)
            if (!pad(l, packing, &padded, (uint32_t)packing->tiled.at[i]))
                return false;
        if (!tj_copy_view(l, &inside, &source))
            return false;
        source = padded;
    }
    View tiles = in_tiles(l, packing, &source);
    return tj_writable(l, packing->packed, false, packed) && tj_copy_view(l, packed, &tiles);
}

static bool unpack(Lowerer *l, const Packing *packing, View *plain)
{
    View source, padded;
    if (!tj_view(l, packing->packed, &source) ||
        !(packing->may_be_ragged ? new_padded(l, packing, &padded)
                                 : tj_writable(l, packing->plain, false, &padded)))
        return false;
    View tiles = in_tiles(l, packing, &padded);
    *plain = unpadded(l, packing, &padded);
    return tj_copy_view(l, &tiles, &source);
}

bool tj_linalg_lower_pack(Lowerer *l, Operation *op)
{
    Packing packing = {0};
    View result;
    return read_operands(l, op, &packing) && read_dimensions(l, op, &packing) &&
           check_sizes(l, op, &packing) && (unpacks(op) ? unpack : pack)(l, &packing, &result) &&
           tj_result(l, op, tj_tensor_of(l, op->operands.at[1].type, &result));
}

const OpDef tj_linalg_pack_ops[] = {
    {"linalg.pack", tj_linalg_parse_pack, tj_linalg_lower_pack, VARIADIC, 0, 0},
    {"linalg.unpack", tj_linalg_parse_pack, tj_linalg_lower_pack, VARIADIC, 0, UNPACKS},
    {0},
};
