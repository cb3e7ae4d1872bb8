/* The memref ops that describe the same storage with another offset, shape or strides. */
#include "read/loops/affine_map.h"
#include "read/loops/flow.h"
#include "read/memref/descriptor.h"

/* `attr-dict : source to result` */
static bool parse_types(Reader *r, Operation *op, const char *keyword)
{
    return tj_parse_attr_dict(r, op) && tj_resolve(r, op, 0, tj_parse_colon_type(r)) &&
           tj_expect_word(r, keyword) && tj_add_result_type(r, op, tj_parse_type(r));
}

static bool check_view_types(Reader *r, const Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    return tj_require_operands(r, op, 1) && tj_check_memref(r, op->operands.at[0].type) &&
           tj_check_memref(r, type) && tj_check_element(r, type, op->operands.at[0].type->element);
}

/* For a view from one ranked memref to another. `view` starts with the same storage and offset. */
static bool begin_view(Reader *r, const Operation *op, Memref *source, Memref *view)
{
    if (!check_view_types(r, op) || !tj_check_ranked(r, op->operands.at[0].type) ||
        !tj_check_ranked(r, tj_result_type(r, op)))
        return false;
    tj_memref_unpack(r, &op->operands.at[0], source);
    view->allocated = source->allocated;
    view->aligned = source->aligned;
    view->offset = source->offset;
    return true;
}

static bool wrong_result(Reader *r, const Operation *op)
{
    return tj_op_error(r, "does not give a result of type %s",
                       tj_type_text(r, tj_result_type(r, op)));
}

static bool may_equal(const Reader *r, int64_t declared, Value value)
{
    int64_t known;
    return declared == DYNAMIC || !tj_is_const(r, value, &known) || known == declared;
}

/* The stride of a dimension of size 1 means nothing. */
static bool agrees(const Reader *r, TypeRef type, const Memref *view)
{
    for (uint32_t i = 0; i < type->rank; i++)
        if (!may_equal(r, type->shape[i], view->sizes[i]) ||
            (type->shape[i] != 1 && !may_equal(r, type->strides[i], view->strides[i])))
            return false;
    return may_equal(r, type->offset, view->offset);
}

static bool end_view(Reader *r, Operation *op, const Memref *view)
{
    TypeRef type = tj_result_type(r, op);
    if (r->unverified_bytes && !agrees(r, type, view))
        return wrong_result(r, op);
    return tj_result(r, op, tj_memref_pack(r, type, view));
}

static void take_pointers(Reader *r, const Operation *op, Memref *view)
{
    view->allocated = tj_memref_pointer(r, &op->operands.at[0], MEMREF_ALLOCATED);
    view->aligned = tj_memref_pointer(r, &op->operands.at[0], MEMREF_ALIGNED);
}

typedef struct Slice {
    MixedList offsets, sizes, strides;
} Slice;

static bool take_slice(Reader *r, const Operation *op, Slice *slice, uint32_t num_offsets,
                       uint32_t rank)
{
    MixedCursor cursor = {.operand = 1};
    if (!tj_take_mixed_list(r, op, "static_offsets", &cursor, &slice->offsets) ||
        !tj_take_mixed_list(r, op, "static_sizes", &cursor, &slice->sizes) ||
        !tj_take_mixed_list(r, op, "static_strides", &cursor, &slice->strides))
        return false;
    if (cursor.operand != op->operands.count)
        return tj_op_error(r, "has more operands than dynamic offsets, sizes and strides");
    return (slice->offsets.count == num_offsets && slice->sizes.count == rank &&
            slice->strides.count == rank) ||
           tj_op_error(r, "needs %u offsets, %u sizes and %u strides", num_offsets, rank, rank);
}

static bool parse_subview(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_parse_mixed_list(r, op, '[') &&
           tj_parse_mixed_list(r, op, '[') && tj_parse_mixed_list(r, op, '[') &&
           parse_types(r, op, "to");
}

static bool lower_subview(Reader *r, Operation *op)
{
    Memref source, view;
    Slice slice;
    if (!begin_view(r, op, &source, &view))
        return false;
    uint32_t rank = op->operands.at[0].type->rank;
    if (!take_slice(r, op, &slice, rank, rank))
        return false;
    for (uint32_t i = 0; i < rank; i++)
        view.offset = tj_index_add(r, view.offset,
                                   tj_index_mul(r, slice.offsets.values[i], source.strides[i]));

    /* A result of lower rank drops dimensions of size 1: the first that its type allows. */
    TypeRef type = tj_result_type(r, op);
    uint32_t left = type->rank;
    for (uint32_t i = rank; i--;) {
        int64_t size = slice.sizes.numbers[i];
        Value stride = tj_index_mul(r, source.strides[i], slice.strides.values[i]);
        bool matches = left && type->shape[left - 1] == size;
        if (size == 1 && left <= i && !(matches && may_equal(r, type->strides[left - 1], stride)))
            continue;
        if (!matches)
            return wrong_result(r, op);
        view.sizes[--left] = slice.sizes.values[i];
        view.strides[left] = stride;
    }
    return left ? wrong_result(r, op) : end_view(r, op, &view);
}

static bool parse_named_list(Reader *r, Operation *op, const char *name)
{
    return tj_expect_word(r, name) && tj_expect(r, ':') && tj_parse_mixed_list(r, op, '[');
}

static bool parse_reinterpret_cast(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_expect_word(r, "to") &&
           parse_named_list(r, op, "offset") && tj_expect(r, ',') &&
           parse_named_list(r, op, "sizes") && tj_expect(r, ',') &&
           parse_named_list(r, op, "strides") && parse_types(r, op, "to");
}

static bool lower_reinterpret_cast(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    Slice slice;
    if (!check_view_types(r, op) || !tj_check_ranked(r, type) ||
        !take_slice(r, op, &slice, 1, type->rank))
        return false;
    Memref view;
    take_pointers(r, op, &view);
    view.offset = slice.offsets.values[0];
    memcpy(view.sizes, slice.sizes.values, type->rank * sizeof(Value));
    memcpy(view.strides, slice.strides.values, type->rank * sizeof(Value));
    return end_view(r, op, &view);
}

static bool parse_view(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_expect(r, '[') && tj_parse_operand(r, op) &&
           tj_resolve(r, op, 1, r->index) && tj_expect(r, ']') &&
           tj_parse_operands_in(r, op, '[', r->index) && parse_types(r, op, "to");
}

static bool lower_view(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    Memref view;
    if (!tj_require_operands(r, op, 2) || !tj_check_ranked(r, op->operands.at[0].type) ||
        !tj_check_ranked(r, type) || !tj_check_indices(r, tj_operands_from(op, 1)) ||
        !tj_memref_set_sizes(r, &view, type, tj_operands_from(op, 2)))
        return false;
    TypeRef bytes = op->operands.at[0].type;
    if (bytes->rank != 1 || bytes->element != r->i8)
        return tj_op_error(r, "needs a row of i8, not %s", tj_type_text(r, bytes));
    take_pointers(r, op, &view);
    view.aligned = tj_index_add(r, view.aligned, op->operands.at[1].one);
    tj_memref_set_row_major(r, &view, type->rank);
    return end_view(r, op, &view);
}

static bool parse_transpose(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_add_attr(r, op, "permutation", r->at) &&
           (*r->at == '(' ? tj_skip_brackets(r) : tj_expected_char(r, '(')) && tj_expect_arrow(r) &&
           (*r->at == '(' ? tj_skip_brackets(r) : tj_expected_char(r, '(')) &&
           parse_types(r, op, "to");
}

static bool lower_transpose(Reader *r, Operation *op)
{
    Memref source, view;
    Ints dims;
    uint32_t rank = op->operands.at[0].type->rank;
    if (!begin_view(r, op, &source, &view) ||
        !tj_attr_permutation(r, tj_require_attr(r, op, "permutation"), rank, &dims))
        return false;
    if (dims.count != rank || tj_result_type(r, op)->rank != rank)
        return wrong_result(r, op);
    for (uint32_t i = 0; i < rank; i++) {
        if (dims.at[i] < 0)
            return wrong_result(r, op);
        view.sizes[i] = source.sizes[dims.at[i]];
        view.strides[i] = source.strides[dims.at[i]];
    }
    return end_view(r, op, &view);
}

static bool parse_reassociation(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_add_attr(r, op, "reassociation", tj_parse_untyped_attr(r));
}

/* Group k of the longer shape's dimensions is [ends[k - 1], ends[k]). */
static bool find_groups(Reader *r, const Operation *op, uint32_t num_groups, uint32_t num_dims,
                        uint32_t *ends)
{
    uint32_t count = 0;
    uint32_t dim = 0;
    bool ok = true;
    AttrWalk walk = tj_attr_walk(r, tj_require_attr(r, op, "reassociation"));
    while (ok && tj_attr_next(r, &walk)) {
        Ints group;
        ok = count < num_groups && tj_attr_ints(r, walk.value, &group) && group.count;
        for (uint32_t i = 0; ok && i < group.count; i++)
            ok = group.at[i] == dim++;
        if (ok)
            ends[count++] = dim;
    }
    return (ok && count == num_groups && (dim == num_dims || !count)) ||
           tj_op_error(r, "needs %u groups that cover %u dimensions in order", num_groups,
                       num_dims);
}

static bool parse_expand_shape(Reader *r, Operation *op)
{
    return parse_reassociation(r, op) && tj_expect_word(r, "output_shape") &&
           tj_parse_mixed_list(r, op, '[') && parse_types(r, op, "into");
}

static bool lower_expand_shape(Reader *r, Operation *op)
{
    Memref source, view;
    MixedList sizes;
    MixedCursor cursor = {.operand = 1};
    uint32_t ends[MAX_RANK] = {0};
    if (!begin_view(r, op, &source, &view) ||
        !tj_take_mixed_list(r, op, "static_output_shape", &cursor, &sizes))
        return false;
    uint32_t num_groups = op->operands.at[0].type->rank;
    if (sizes.count != tj_result_type(r, op)->rank || cursor.operand != op->operands.count)
        return wrong_result(r, op);
    if (!find_groups(r, op, num_groups, sizes.count, ends))
        return false;
    Value stride = tj_i64(r, 1);
    for (uint32_t i = sizes.count; i--;) {
        if (num_groups && ends[num_groups - 1] == i + 1)
            stride = source.strides[--num_groups];
        else if (i + 1 < sizes.count)
            stride = tj_index_mul(r, stride, sizes.values[i + 1]);
        view.sizes[i] = sizes.values[i];
        view.strides[i] = stride;
    }
    return end_view(r, op, &view);
}

static bool parse_collapse_shape(Reader *r, Operation *op)
{
    return parse_reassociation(r, op) && parse_types(r, op, "into");
}

static bool lower_collapse_shape(Reader *r, Operation *op)
{
    Memref source, view;
    uint32_t ends[MAX_RANK] = {0};
    TypeRef from = op->operands.at[0].type;
    uint32_t rank = tj_result_type(r, op)->rank;
    if (!begin_view(r, op, &source, &view) || !find_groups(r, op, rank, from->rank, ends))
        return false;
    for (uint32_t group = 0, i = 0; group < rank; group++) {
        view.sizes[group] = source.sizes[i];
        view.strides[group] = source.strides[i];
        /* The stride is the innermost one, but that of a dimension of size 1 means nothing. */
        for (i++; i < ends[group]; i++) {
            view.sizes[group] = tj_index_mul(r, view.sizes[group], source.sizes[i]);
            if (from->shape[i] != 1)
                view.strides[group] = source.strides[i];
        }
    }
    return end_view(r, op, &view);
}

static bool parse_reshape(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_parse_operands_in(r, op, '(', NULL) &&
           tj_parse_attr_dict(r, op) && tj_expect(r, ':') && tj_parse_function_type(r, op, 0);
}

static Value load_size(Reader *r, const Val *shape, Value dim)
{
    TypeRef element = shape->type->element;
    Address at =
        tj_address_step(r, tj_memref_start(r, shape), dim, tj_memref_stride(r, shape, 0), element);
    return tj_int_cast(r, tj_load(r, element, at.base, at.offset, 0), r->index, true).one;
}

static void store_word(Reader *r, Value value, Value descriptor, Value word)
{
    Address at = tj_address_step(r, (Address){descriptor, 0}, word, tj_i64(r, 1), r->index);
    tj_build_store(&r->builder, value, at.base, at.offset, 0);
}

/* Builds the descriptor in memory, from the innermost dimension out. */
static bool reshape_unranked(Reader *r, Operation *op, const Memref *view)
{
    const Val *shape = &op->operands.at[1];
    Value rank = tj_memref_size(r, shape, 0);
    Value descriptor = tj_stack_memory(r, tj_descriptor_bytes(r, rank), 8);
    store_word(r, view->allocated, descriptor, tj_i64(r, MEMREF_ALLOCATED));
    store_word(r, view->aligned, descriptor, tj_i64(r, MEMREF_ALIGNED));
    store_word(r, tj_i64(r, 0), descriptor, tj_i64(r, MEMREF_OFFSET));

    Val stride = tj_val(r->index, tj_i64(r, 1));
    Vals carried = {&stride, 1};
    Loop loop = tj_index_loop(r, stride.one, tj_index_add(r, rank, stride.one), stride.one);
    if (!tj_begin_loop(r, &loop, carried))
        return false;
    Value dim = tj_index_sub(r, rank, loop.params[0].one);
    Value size = load_size(r, shape, dim);
    Value word = tj_index_add(r, dim, tj_i64(r, MEMREF_SIZES));
    store_word(r, size, descriptor, word);
    store_word(r, loop.params[1].one, descriptor, tj_index_add(r, word, rank));
    stride.one = tj_index_mul(r, loop.params[1].one, size);
    return tj_end_loop(r, &loop, &carried) &&
           tj_result(r, op, tj_val_of_parts(r, tj_result_type(r, op), (Value[]){rank, descriptor}));
}

static bool lower_reshape(Reader *r, Operation *op)
{
    const Val *shape = &op->operands.at[1];
    TypeRef type = tj_result_type(r, op);
    if (!check_view_types(r, op) || !tj_check_ranked(r, shape->type))
        return false;
    if (shape->type->rank != 1 || !tj_is_integer(shape->type->element))
        return tj_op_error(r, "needs a shape that is a list of integers");
    Memref view;
    take_pointers(r, op, &view);
    if (type->kind == TYPE_UNRANKED)
        return reshape_unranked(r, op, &view);
    if (shape->type->shape[0] != type->rank)
        return wrong_result(r, op);
    for (uint32_t i = 0; i < type->rank; i++)
        view.sizes[i] = type->shape[i] == DYNAMIC ? load_size(r, shape, tj_i64(r, i))
                                                  : tj_i64(r, type->shape[i]);
    tj_memref_set_row_major(r, &view, type->rank);
    return end_view(r, op, &view);
}

const OpDef tj_memref_view_ops[] = {
    {"memref.subview", parse_subview, lower_subview, VARIADIC, OP_HAS_RULES, 0},
    {"memref.reinterpret_cast", parse_reinterpret_cast, lower_reinterpret_cast, VARIADIC,
     OP_HAS_RULES, 0},
    {"memref.view", parse_view, lower_view, VARIADIC, OP_HAS_RULES, 0},
    {"memref.transpose", parse_transpose, lower_transpose, 1, OP_HAS_RULES, 0},
    {"memref.expand_shape", parse_expand_shape, lower_expand_shape, VARIADIC, OP_HAS_RULES, 0},
    {"memref.collapse_shape", parse_collapse_shape, lower_collapse_shape, 1, OP_HAS_RULES, 0},
    {"memref.reshape", parse_reshape, lower_reshape, 2, OP_HAS_RULES, 0},
    {0},
};
