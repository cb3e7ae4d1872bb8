/* The memref ops that describe the same storage with another offset, shape or strides. */
#include "dialects/dialect.h"
#include "lower/bounds.h"

/* `attr-dict : source to result` */
static bool parse_types(Parser *p, Operation *op, const char *keyword)
{
    return tj_parse_attr_dict(p, op) && tj_resolve(p, op, 0, tj_parse_colon_type(p)) &&
           tj_expect_word(p, keyword) && tj_add_result_type(p->l, op, tj_parse_type(p));
}

static bool check_view_types(Lowerer *l, const Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    return tj_require_operands(l, op, 1) && tj_check_memref(l, op->operands.at[0].type) &&
           tj_check_memref(l, type) && tj_check_element(l, type, op->operands.at[0].type->element);
}

/* For a view from one ranked memref to another. `view` starts with the same storage and offset. */
static bool begin_view(Lowerer *l, const Operation *op, Memref *source, Memref *view)
{
    if (!check_view_types(l, op) || !tj_check_ranked(l, op->operands.at[0].type) ||
        !tj_check_ranked(l, tj_result_type(l, op)))
        return false;
    tj_memref_unpack(l, &op->operands.at[0], source);
    view->allocated = source->allocated;
    view->aligned = source->aligned;
    view->offset = source->offset;
    return true;
}

static bool wrong_result(Lowerer *l, const Operation *op)
{
    return tj_op_error(l, "does not give a result of type %s",
                       tj_type_text(l, tj_result_type(l, op)));
}

static bool may_equal(const Lowerer *l, int64_t declared, Value value)
{
    int64_t known;
    return declared == DYNAMIC || !tj_is_const(l, value, &known) || known == declared;
}

/* The stride of a dimension of size 1 means nothing. */
static bool agrees(const Lowerer *l, TypeRef type, const Memref *view)
{
    for (uint32_t i = 0; i < type->rank; i++)
        if (!may_equal(l, type->shape[i], view->sizes[i]) ||
            (type->shape[i] != 1 && !may_equal(l, type->strides[i], view->strides[i])))
            return false;
    return may_equal(l, type->offset, view->offset);
}

static bool end_view(Lowerer *l, Operation *op, const Memref *view)
{
    TypeRef type = tj_result_type(l, op);
    if (l->checked_bytes && !agrees(l, type, view))
        return wrong_result(l, op);
    return tj_result(l, op, tj_memref_pack(l, type, view));
}

static void take_pointers(Lowerer *l, const Operation *op, Memref *view)
{
    view->allocated = tj_memref_pointer(l, &op->operands.at[0], MEMREF_ALLOCATED);
    view->aligned = tj_memref_pointer(l, &op->operands.at[0], MEMREF_ALIGNED);
}

typedef struct Slice {
    MixedList offsets, sizes, strides;
} Slice;

static bool take_slice(Lowerer *l, const Operation *op, Slice *slice, uint32_t num_offsets,
                       uint32_t rank)
{
    MixedCursor cursor = {.operand = 1};
    if (!tj_take_mixed_list(l, op, "static_offsets", &cursor, &slice->offsets) ||
        !tj_take_mixed_list(l, op, "static_sizes", &cursor, &slice->sizes) ||
        !tj_take_mixed_list(l, op, "static_strides", &cursor, &slice->strides))
        return false;
    if (cursor.operand != op->operands.count)
        return tj_op_error(l, "has more operands than dynamic offsets, sizes and strides");
    return (slice->offsets.count == num_offsets && slice->sizes.count == rank &&
            slice->strides.count == rank) ||
           tj_op_error(l, "needs %u offsets, %u sizes and %u strides", num_offsets, rank, rank);
}

static bool parse_subview(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_parse_mixed_list(p, op, '[') &&
           tj_parse_mixed_list(p, op, '[') && tj_parse_mixed_list(p, op, '[') &&
           parse_types(p, op, "to");
}

static bool lower_subview(Lowerer *l, Operation *op)
{
    Memref source, view;
    Slice slice;
    if (!begin_view(l, op, &source, &view))
        return false;
    uint32_t rank = op->operands.at[0].type->rank;
    if (!take_slice(l, op, &slice, rank, rank))
        return false;
    for (uint32_t i = 0; i < rank; i++) {
        tj_check_run(l, slice.offsets.values[i], slice.sizes.values[i], slice.strides.values[i],
                     source.sizes[i]);
        view.offset = tj_index_add(l, view.offset,
                                   tj_index_mul(l, slice.offsets.values[i], source.strides[i]));
    }

    /* A result of lower rank drops dimensions of size 1: the first that its type allows. */
    TypeRef type = tj_result_type(l, op);
    uint32_t left = type->rank;
    for (uint32_t i = rank; i--;) {
        int64_t size = slice.sizes.numbers[i];
        Value stride = tj_index_mul(l, source.strides[i], slice.strides.values[i]);
        bool matches = left && type->shape[left - 1] == size;
        if (size == 1 && left <= i && !(matches && may_equal(l, type->strides[left - 1], stride)))
            continue;
        if (!matches)
            return wrong_result(l, op);
        view.sizes[--left] = slice.sizes.values[i];
        view.strides[left] = stride;
    }
    return left ? wrong_result(l, op) : end_view(l, op, &view);
}

static bool parse_named_list(Parser *p, Operation *op, const char *name)
{
    return tj_expect_word(p, name) && tj_expect(p, ':') && tj_parse_mixed_list(p, op, '[');
}

static bool parse_reinterpret_cast(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_expect_word(p, "to") &&
           parse_named_list(p, op, "offset") && tj_expect(p, ',') &&
           parse_named_list(p, op, "sizes") && tj_expect(p, ',') &&
           parse_named_list(p, op, "strides") && parse_types(p, op, "to");
}

static bool lower_reinterpret_cast(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    Slice slice;
    if (!check_view_types(l, op) || !tj_check_ranked(l, type) ||
        !take_slice(l, op, &slice, 1, type->rank))
        return false;
    Memref view;
    take_pointers(l, op, &view);
    view.offset = slice.offsets.values[0];
    memcpy(view.sizes, slice.sizes.values, type->rank * sizeof(Value));
    memcpy(view.strides, slice.strides.values, type->rank * sizeof(Value));
    for (uint32_t i = 0; i < type->rank; i++)
        tj_check_size(l, view.sizes[i]);
    /* Any other source, such as a base buffer, does not say how large its storage is. */
    TypeRef from = op->operands.at[0].type;
    if (tj_checks_bounds(l) && from->rank && !from->has_layout)
        tj_check_within(l, &view, type->rank, op->operands.at);
    return end_view(l, op, &view);
}

static bool parse_view(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_expect(p, '[') && tj_parse_operand(p, op) &&
           tj_resolve(p, op, 1, p->l->index) && tj_expect(p, ']') &&
           tj_parse_operands_in(p, op, '[', p->l->index) && parse_types(p, op, "to");
}

static bool lower_view(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    Memref view;
    if (!tj_require_operands(l, op, 2) || !tj_check_ranked(l, op->operands.at[0].type) ||
        !tj_check_ranked(l, type) || !tj_check_indices(l, tj_operands_from(op, 1)) ||
        !tj_memref_set_sizes(l, &view, type, tj_operands_from(op, 2)))
        return false;
    TypeRef bytes = op->operands.at[0].type;
    if (bytes->rank != 1 || bytes->element != l->i8)
        return tj_op_error(l, "needs a row of i8, not %s", tj_type_text(l, bytes));
    take_pointers(l, op, &view);
    view.aligned = tj_index_add(l, view.aligned, op->operands.at[1].one);
    Value count = tj_memref_set_row_major(l, &view, type->rank);
    if (tj_checks_bounds(l))
        tj_check_run(l, op->operands.at[1].one,
                     tj_index_mul(l, count, tj_i64(l, (int64_t)type->element->size_bytes)),
                     tj_i64(l, 1), tj_memref_size(l, op->operands.at, 0));
    return end_view(l, op, &view);
}

static bool parse_transpose(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_add_attr(p->l, op, "permutation", tj_attr_here(p)) &&
           (*p->at == '(' ? tj_skip_brackets(p) : tj_expected_char(p, '(')) && tj_expect_arrow(p) &&
           (*p->at == '(' ? tj_skip_brackets(p) : tj_expected_char(p, '(')) &&
           parse_types(p, op, "to");
}

static bool lower_transpose(Lowerer *l, Operation *op)
{
    Memref source, view;
    Ints dims;
    uint32_t rank = op->operands.at[0].type->rank;
    if (!begin_view(l, op, &source, &view) ||
        !tj_attr_permutation(l, tj_require_attr(l, op, "permutation"), rank, &dims))
        return false;
    if (dims.count != rank || tj_result_type(l, op)->rank != rank)
        return wrong_result(l, op);
    for (uint32_t i = 0; i < rank; i++) {
        if (dims.at[i] < 0)
            return wrong_result(l, op);
        view.sizes[i] = source.sizes[dims.at[i]];
        view.strides[i] = source.strides[dims.at[i]];
    }
    return end_view(l, op, &view);
}

static bool parse_reassociation(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) &&
           tj_add_attr(p->l, op, "reassociation", tj_parse_untyped_attr(p));
}

bool tj_find_groups(Lowerer *l, const Operation *op, uint32_t num_groups, uint32_t num_dims,
                    uint32_t *ends)
{
    uint32_t count = 0;
    uint32_t dim = 0;
    bool ok = true;
    AttrWalk walk = tj_attr_walk(l, tj_require_attr(l, op, "reassociation"));
    while (ok && tj_attr_next(l, &walk)) {
        Ints group;
        ok = count < num_groups && tj_attr_ints(l, walk.value, &group) && group.count;
        for (uint32_t i = 0; ok && i < group.count; i++)
            ok = group.at[i] == dim++;
        if (ok)
            ends[count++] = dim;
    }
    return (ok && count == num_groups && (dim == num_dims || !count)) ||
           tj_op_error(l, "needs %u groups that cover %u dimensions in order", num_groups,
                       num_dims);
}

static bool parse_expand_shape(Parser *p, Operation *op)
{
    return parse_reassociation(p, op) && tj_expect_word(p, "output_shape") &&
           tj_parse_mixed_list(p, op, '[') && parse_types(p, op, "into");
}

static void check_groups(Lowerer *l, const Memref *source, const Value *sizes, uint32_t num_groups,
                         const uint32_t *ends)
{
    for (uint32_t group = 0, i = 0; group < num_groups; group++) {
        Value product = tj_i64(l, 1);
        for (; i < ends[group]; i++) {
            tj_check_size(l, sizes[i]);
            product = tj_index_mul(l, product, sizes[i]);
        }
        tj_agree(l, source->sizes[group], product, false);
    }
}

static bool lower_expand_shape(Lowerer *l, Operation *op)
{
    Memref source, view;
    MixedList sizes;
    MixedCursor cursor = {.operand = 1};
    uint32_t ends[MAX_RANK] = {0};
    if (!begin_view(l, op, &source, &view) ||
        !tj_take_mixed_list(l, op, "static_output_shape", &cursor, &sizes))
        return false;
    uint32_t num_groups = op->operands.at[0].type->rank;
    if (sizes.count != tj_result_type(l, op)->rank || cursor.operand != op->operands.count)
        return wrong_result(l, op);
    if (!tj_find_groups(l, op, num_groups, sizes.count, ends))
        return false;
    if (tj_checks_bounds(l))
        check_groups(l, &source, sizes.values, num_groups, ends);
    Value stride = tj_i64(l, 1);
    for (uint32_t i = sizes.count; i--;) {
        if (num_groups && ends[num_groups - 1] == i + 1)
            stride = source.strides[--num_groups];
        else if (i + 1 < sizes.count)
            stride = tj_index_mul(l, stride, sizes.values[i + 1]);
        view.sizes[i] = sizes.values[i];
        view.strides[i] = stride;
    }
    return end_view(l, op, &view);
}

static bool parse_collapse_shape(Parser *p, Operation *op)
{
    return parse_reassociation(p, op) && parse_types(p, op, "into");
}

static bool lower_collapse_shape(Lowerer *l, Operation *op)
{
    Memref source, view;
    uint32_t ends[MAX_RANK] = {0};
    TypeRef from = op->operands.at[0].type;
    uint32_t rank = tj_result_type(l, op)->rank;
    if (!begin_view(l, op, &source, &view) || !tj_find_groups(l, op, rank, from->rank, ends))
        return false;
    for (uint32_t group = 0, i = 0; group < rank; group++) {
        view.sizes[group] = source.sizes[i];
        view.strides[group] = source.strides[i];
        /* The stride is the innermost one, but that of a dimension of size 1 means nothing. */
        for (i++; i < ends[group]; i++) {
            view.sizes[group] = tj_index_mul(l, view.sizes[group], source.sizes[i]);
            if (from->shape[i] != 1)
                view.strides[group] = source.strides[i];
        }
        if (tj_checks_bounds(l) && from->has_layout)
            tj_check_contiguous(l, &source, group ? ends[group - 1] : 0, i, view.strides[group]);
    }
    return end_view(l, op, &view);
}

static bool parse_reshape(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_parse_operands_in(p, op, '(', NULL) &&
           tj_parse_attr_dict(p, op) && tj_expect(p, ':') && tj_parse_function_type(p, op, 0);
}

static Value load_size(Lowerer *l, const TypedValue *shape, Value dim)
{
    TypeRef element = shape->type->element;
    Address at =
        tj_address_step(l, tj_memref_start(l, shape), dim, tj_memref_stride(l, shape, 0), element);
    return tj_int_cast(l, tj_load(l, element, at.base, at.offset, 0), l->index, true).one;
}

static void store_word(Lowerer *l, Value value, Value descriptor, Value word)
{
    Address at = tj_address_step(l, (Address){descriptor, 0}, word, tj_i64(l, 1), l->index);
    tj_ir_store(&l->ir, value, at.base, at.offset, 0);
}

static void check_count(Lowerer *l, const TypedValue *source, Value count)
{
    if (tj_checks_bounds(l) && source->type->kind == TYPE_MEMREF)
        tj_stop_unless_equal(l, "has %ld elements, but its shape has %ld",
                             tj_memref_count(l, source), count);
}

/* Builds the descriptor in memory, from the innermost dimension out. */
static bool reshape_unranked(Lowerer *l, Operation *op, const Memref *view)
{
    const TypedValue *shape = &op->operands.at[1];
    Value rank = tj_memref_size(l, shape, 0);
    Value descriptor = tj_stack_memory(l, tj_descriptor_bytes(l, rank), 8);
    store_word(l, view->allocated, descriptor, tj_i64(l, MEMREF_ALLOCATED));
    store_word(l, view->aligned, descriptor, tj_i64(l, MEMREF_ALIGNED));
    store_word(l, tj_i64(l, 0), descriptor, tj_i64(l, MEMREF_OFFSET));

    TypedValue stride = tj_typed(l->index, tj_i64(l, 1));
    TypedValues carried = {&stride, 1};
    CountedLoop loop = tj_index_loop(l, stride.one, tj_index_add(l, rank, stride.one), stride.one);
    if (!tj_begin_loop(l, &loop, carried))
        return false;
    Value dim = tj_index_sub(l, rank, loop.params[0].one);
    Value size = load_size(l, shape, dim);
    Value word = tj_index_add(l, dim, tj_i64(l, MEMREF_SIZES));
    store_word(l, size, descriptor, word);
    store_word(l, loop.params[1].one, descriptor, tj_index_add(l, word, rank));
    stride.one = tj_index_mul(l, loop.params[1].one, size);
    if (!tj_end_loop(l, &loop, &carried))
        return false;
    check_count(l, op->operands.at, carried.at[0].one);
    return tj_result(l, op,
                     tj_typed_of_parts(l, tj_result_type(l, op), (Value[]){rank, descriptor}));
}

static bool lower_reshape(Lowerer *l, Operation *op)
{
    const TypedValue *shape = &op->operands.at[1];
    TypeRef type = tj_result_type(l, op);
    if (!check_view_types(l, op) || !tj_check_ranked(l, shape->type))
        return false;
    if (shape->type->rank != 1 || !tj_is_integer(shape->type->element))
        return tj_op_error(l, "needs a shape that is a list of integers");
    Memref view;
    take_pointers(l, op, &view);
    if (type->kind == TYPE_UNRANKED)
        return reshape_unranked(l, op, &view);
    if (shape->type->shape[0] != type->rank)
        return wrong_result(l, op);
    for (uint32_t i = 0; i < type->rank; i++)
        view.sizes[i] = type->shape[i] == DYNAMIC ? load_size(l, shape, tj_i64(l, i))
                                                  : tj_i64(l, type->shape[i]);
    check_count(l, op->operands.at, tj_memref_set_row_major(l, &view, type->rank));
    return end_view(l, op, &view);
}

const OpDef tj_memref_view_ops[] = {
    {"memref.subview", parse_subview, lower_subview, VARIADIC, TRAIT_RULES, 0},
    {"memref.reinterpret_cast", parse_reinterpret_cast, lower_reinterpret_cast, VARIADIC,
     TRAIT_RULES, 0},
    {"memref.view", parse_view, lower_view, VARIADIC, TRAIT_RULES, 0},
    {"memref.transpose", parse_transpose, lower_transpose, 1, TRAIT_RULES, 0},
    {"memref.expand_shape", parse_expand_shape, lower_expand_shape, VARIADIC, TRAIT_RULES, 0},
    {"memref.collapse_shape", parse_collapse_shape, lower_collapse_shape, 1, TRAIT_RULES, 0},
    {"memref.reshape", parse_reshape, lower_reshape, 2, TRAIT_RULES, 0},
    {0},
};
