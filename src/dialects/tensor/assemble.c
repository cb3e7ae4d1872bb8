/* The tensor ops that put a new tensor together from pieces of others. */
#include "dialects/tensor/tensor.h"

static bool parse_types(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && tj_expect(p, ':') && tj_parse_function_type(p, op, 0);
}

/* `WORD(attribute)` */
static bool parse_named_attr(Parser *p, Operation *op, const char *name)
{
    return tj_expect_word(p, name) && tj_expect(p, '(') &&
           tj_add_attr(p->l, op, name, tj_parse_untyped_attr(p)) && tj_expect(p, ')');
}

static bool parse_concat(Parser *p, Operation *op)
{
    return parse_named_attr(p, op, "dim") && tj_parse_operands(p, op) && parse_types(p, op);
}

static Value concatenated_size(Lowerer *l, const Operation *op, const View *views, uint32_t dim,
                               bool is_joined)
{
    Value size = views[0].sizes[dim];
    bool is_static = op->operands.at->type->shape[dim] != DYNAMIC;
    for (uint32_t i = 1; i < op->operands.count; i++) {
        is_static &= op->operands.at[i].type->shape[dim] != DYNAMIC;
        size = is_joined ? tj_index_add(l, size, views[i].sizes[dim])
                         : tj_agree(l, size, views[i].sizes[dim], is_static);
    }
    return tj_declared_size(l, tj_result_type(l, op), dim, size, is_static);
}

static bool lower_concat(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    int64_t joined;
    View *views = TJ_NEW(&l->local, View, op->operands.count), result;
    if (!views || !tj_require_operands(l, op, 1) || !tj_check_tensor(l, type) ||
        !tj_attr_int(l, tj_require_attr(l, op, "dim"), &joined))
        return false;
    if ((uint64_t)joined >= type->rank)
        return tj_op_error(l, "needs one of the dimensions of %s", tj_type_text(l, type));
    for (uint32_t i = 0; i < op->operands.count; i++) {
        TypeRef input = op->operands.at[i].type;
        if (!tj_check_tensor(l, input) || !tj_check_same_element(l, input, type) ||
            (input->rank != type->rank && !tj_wrong_result(l, op)) ||
            !tj_view(l, &op->operands.at[i], &views[i]))
            return false;
    }
    Value sizes[MAX_RANK], *offsets = tj_zeros(l, type->rank);
    for (uint32_t k = 0; k < type->rank; k++)
        sizes[k] = concatenated_size(l, op, views, k, k == joined);
    if (!tj_new_buffer(l, type->element, type->rank, sizes, &result))
        return false;
    for (uint32_t i = 0; i < op->operands.count; i++) {
        if (!tj_copy_into(l, &result, offsets, &views[i]))
            return false;
        offsets[joined] = tj_index_add(l, offsets[joined], views[i].sizes[joined]);
    }
    return tj_tensor_result(l, op, &result);
}

/* OpDef.code, and the position of the tensor that is indexed. */
enum { GATHERS, SCATTERS };

static const char *const dims_attrs[] = {"gather_dims", "scatter_dims"};

static bool parse_indexed(Parser *p, Operation *op)
{
    return (op->def->code == GATHERS || (tj_parse_operand(p, op) && tj_expect_word(p, "into"))) &&
           tj_parse_operand(p, op) && tj_parse_operands_in(p, op, '[', NULL) &&
           parse_named_attr(p, op, dims_attrs[op->def->code]) && tj_parse_flag(p, op, "unique") &&
           parse_types(p, op);
}

/* A tuple of coordinates picks a slice of `whole`. The *pieces* are those slices, in a tensor whose
 * first dimensions are those of the tuples. */
typedef struct Indexing {
    View tuples;
    Ints dims;                  /* of `whole` that the coordinates are for */
    uint32_t depth, slice_rank; /* which add up to the pieces' rank */
    int64_t kept[MAX_RANK];     /* the dimensions of `whole` that a piece has */
    Value sizes[MAX_RANK];      /* of the pieces */
} Indexing;

static bool plan_indexing(Lowerer *l, const Operation *op, TypeRef pieces, Indexing *x)
{
    const TypedValue *whole = &op->operands.at[op->def->code], *tuples = whole + 1;
    if (!tj_check_tensor(l, whole->type) || !tj_check_tensor(l, tuples->type) ||
        !tj_check_tensor(l, pieces) || !tj_check_same_element(l, whole->type, pieces) ||
        !tj_view(l, tuples, &x->tuples) ||
        !tj_attr_ints(l, tj_require_attr(l, op, dims_attrs[op->def->code]), &x->dims))
        return false;
    uint32_t rank = whole->type->rank, next = 0;
    x->depth = x->tuples.rank - 1;
    if (!x->tuples.rank || !x->dims.count || !tj_is_integer(x->tuples.element) ||
        tuples->type->shape[x->depth] != x->dims.count)
        return tj_op_error(l,
                           "needs integer indices whose last size is the number of its dimensions");
    bool keeps_ones = pieces->rank == x->depth + rank;
    if (!keeps_ones && pieces->rank + x->dims.count != x->depth + rank)
        return tj_op_error(l, "cannot have pieces of type %s", tj_type_text(l, pieces));
    const Value *sizes = tj_sizes_of(l, whole);
    x->slice_rank = 0;
    for (uint32_t i = 0; i < rank; i++) {
        bool is_indexed = next < x->dims.count && x->dims.at[next] == i;
        next += is_indexed;
        if ((is_indexed && !keeps_ones) || x->depth + x->slice_rank >= pieces->rank)
            continue;
        x->sizes[x->depth + x->slice_rank] = is_indexed ? tj_i64(l, 1) : sizes[i];
        x->kept[x->slice_rank++] = i;
    }
    if (next != x->dims.count)
        return tj_op_error(l, "needs increasing dimensions of %s", tj_type_text(l, whole->type));
    memcpy(x->sizes, x->tuples.sizes, x->depth * sizeof(Value));
    for (uint32_t i = 0; i < pieces->rank; i++)
        x->sizes[i] = tj_declared_size(l, pieces, i, x->sizes[i], true);
    return !tj_failed(l->diag);
}

static View picked_slice(Lowerer *l, const Indexing *x, const View *whole, const IndexNest *nest)
{
    Value position[MAX_RANK], sizes[MAX_RANK], *offsets = tj_zeros(l, whole->rank);
    memcpy(position, nest->indices, x->depth * sizeof(Value));
    memcpy(sizes, whole->sizes, whole->rank * sizeof(Value));
    for (uint32_t k = 0; k < x->dims.count; k++) {
        int64_t dim = x->dims.at[k];
        position[x->depth] = tj_i64(l, k);
        Address at = tj_view_element(l, &x->tuples, position);
        offsets[dim] =
            tj_int_cast(l, tj_load(l, x->tuples.element, at.base, at.offset, 0), l->index, true)
                .one;
        tj_check_index(l, offsets[dim], sizes[dim]);
        sizes[dim] = tj_i64(l, 1);
    }
    View slice = tj_slice(l, whole, offsets, sizes, NULL);
    return tj_rearranged(l, &slice, x->slice_rank, x->kept, NULL);
}

static bool move_pieces(Lowerer *l, const Indexing *x, const View *whole, const View *pieces,
                        bool scatters)
{
    IndexNest nest;
    if (!tj_begin_index_nest(l, &nest, x->depth, x->sizes))
        return false;
    View slice = picked_slice(l, x, whole, &nest), piece = *pieces;
    piece.rank = x->depth;
    piece.address = tj_address_value(l, tj_view_element(l, &piece, nest.indices));
    piece.rank = x->slice_rank;
    piece.sizes += x->depth;
    piece.strides += x->depth;
    return (scatters ? tj_copy_view(l, &slice, &piece) : tj_copy_view(l, &piece, &slice)) &&
           tj_end_index_nest(l, &nest);
}

static bool lower_gather(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    Indexing x;
    View source, result;
    return plan_indexing(l, op, type, &x) && tj_view(l, op->operands.at, &source) &&
           tj_new_buffer(l, type->element, type->rank, x.sizes, &result) &&
           move_pieces(l, &x, &source, &result, false) && tj_tensor_result(l, op, &result);
}

static bool lower_scatter(Lowerer *l, Operation *op)
{
    const TypedValue *source = op->operands.at, *destination = source + 1;
    Indexing x;
    View pieces, result;
    if (!tj_find_attr(op, "unique"))
        return tj_op_error(l, "needs 'unique'");
    if (!plan_indexing(l, op, source->type, &x) ||
        !tj_view_apart_from(l, source, destination, &pieces) ||
        !tj_writable(l, destination, true, &result))
        return false;
    for (uint32_t i = 0; i < pieces.rank; i++)
        tj_agree(l, x.sizes[i], pieces.sizes[i], false);
    return move_pieces(l, &x, &result, &pieces, true) &&
           tj_result(l, op, tj_tensor_of(l, destination->type, &result));
}

const OpDef tj_tensor_assembly_ops[] = {
    {"tensor.concat", parse_concat, lower_concat, VARIADIC, 0, 0},
    {"tensor.gather", parse_indexed, lower_gather, 2, 0, GATHERS},
    {"tensor.scatter", parse_indexed, lower_scatter, 3, 0, SCATTERS},
    {0},
};
