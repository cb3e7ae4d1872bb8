/* The tensor ops that ask about a shape, or give the same elements another shape or type. */
#include "dialects/tensor/tensor.h"

static bool check_any_tensor(Lowerer *l, TypeRef type)
{
    return tj_is_tensor(type) || tj_op_error(l, "needs a tensor, not %s", tj_type_text(l, type));
}

static bool parse_dim(Parser *p, Operation *op)
{
    return tj_parse_attr_dict(p, op) && tj_parse_operand(p, op) && tj_expect(p, ',') &&
           tj_parse_operand(p, op) && tj_resolve(p, op, 1, p->l->index) &&
           tj_resolve(p, op, 0, tj_parse_colon_type(p));
}

static Value load_size(Lowerer *l, Value sizes, Value dim)
{
    Address at = tj_address_step(l, (Address){sizes, 0}, dim, tj_i64(l, 1), l->index);
    return tj_load(l, l->index, at.base, at.offset, 0).one;
}

static bool lower_dim(Lowerer *l, Operation *op)
{
    const TypedValue *tensor = op->operands.at;
    if (!check_any_tensor(l, tensor->type) || !tj_check_operand(l, op, 1, l->index))
        return false;
    Value dim = op->operands.at[1].one;
    tj_check_index(l, dim, tj_tensor_rank(l, tensor));
    Value size;
    if (tensor->type->kind == TYPE_UNRANKED_TENSOR) {
        size = load_size(l, tj_tensor_sizes(l, tensor), dim);
    } else if (tensor->type->rank) {
        size = tj_memref_size(l, tensor, 0); /* for a constant dimension the rest folds away */
        for (uint32_t i = 1; i < tensor->type->rank; i++)
            size = tj_ir_select(&l->ir, tj_index_compare(l, ICMP_EQ, dim, tj_i64(l, i)),
                                tj_memref_size(l, tensor, i), size);
    } else {
        return tj_op_error(l, "needs a tensor that has a dimension");
    }
    return tj_result(l, op, tj_typed(l->index, size));
}

static bool lower_rank(Lowerer *l, Operation *op)
{
    return check_any_tensor(l, op->operands.at->type) &&
           tj_result(l, op, tj_typed(l->index, tj_tensor_rank(l, op->operands.at)));
}

bool tj_retype_tensor(Lowerer *l, Operation *op)
{
    const TypedValue *source = op->operands.at;
    TypeRef type = tj_result_type(l, op);
    if (!tj_may_have_same_shape(source->type, type))
        return tj_op_error(l, "cannot cast %s to %s", tj_type_text(l, source->type),
                           tj_type_text(l, type));
    if (type->kind == TYPE_TENSOR)
        return tj_result(l, op, tj_ranked_tensor(l, source, type));
    if (source->type->kind == TYPE_UNRANKED_TENSOR)
        return tj_result(l, op,
                         source->type == type ? *source : tj_typed_of_parts(l, type, source->many));
    View view;
    return tj_view(l, source, &view) && tj_tensor_result(l, op, &view);
}

static bool check_cast(Lowerer *l, const Operation *op)
{
    return check_any_tensor(l, op->operands.at->type) && check_any_tensor(l, tj_result_type(l, op));
}

static bool lower_cast(Lowerer *l, Operation *op)
{
    return check_cast(l, op) &&
           tj_check_same_element(l, op->operands.at->type, tj_result_type(l, op)) &&
           tj_retype_tensor(l, op);
}

static bool is_plain_number(TypeRef type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT;
}

static bool lower_bitcast(Lowerer *l, Operation *op)
{
    if (!check_cast(l, op))
        return false;
    TypeRef from = op->operands.at->type->element, to = tj_result_type(l, op)->element;
    if (!is_plain_number(from) || !is_plain_number(to) || from->bits != to->bits)
        return tj_op_error(l, "cannot cast the bits of %s to %s", tj_type_text(l, from),
                           tj_type_text(l, to));
    return tj_retype_tensor(l, op);
}

/* A splat or an undefined tensor stays one. */
static bool view_to_reshape(Lowerer *l, const TypedValue *tensor, View *view)
{
    if (tensor->type->kind != TYPE_TENSOR)
        return tj_flat_view(l, tensor, view);
    return tj_view(l, tensor, view) &&
           (view->splat.type || view->is_undefined || tj_dense_view(l, tensor, view));
}

static bool parse_reshape(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_parse_operands_in(p, op, '(', NULL) &&
           tj_parse_attr_dict(p, op) && tj_expect(p, ':') && tj_parse_function_type(p, op, 0);
}

static Value size_in(Lowerer *l, const View *shape, Value dim)
{
    Address at = tj_view_element(l, shape, &dim);
    return tj_int_cast(l, tj_load(l, shape->element, at.base, at.offset, 0), l->index, true).one;
}

static void check_not_negative(Lowerer *l, Value size)
{
    tj_stop_unless(l, tj_index_compare(l, ICMP_SGE, size, tj_i64(l, 0)), "has the size %ld", size,
                   size);
}

static bool reshape_to_unranked(Lowerer *l, Operation *op, const View *shape)
{
    View source, sizes;
    if (!tj_flat_view(l, op->operands.at, &source) ||
        !tj_new_buffer(l, l->index, 1, shape->sizes, &sizes))
        return false;
    TypedValue count = tj_typed(l->index, tj_i64(l, 1));
    TypedValues carried = {&count, 1};
    CountedLoop loop = tj_counting_loop(l, shape->sizes[0]);
    if (!tj_begin_loop(l, &loop, carried))
        return false;
    Value size = size_in(l, shape, loop.params[0].one);
    check_not_negative(l, size);
    Address at = tj_view_element(l, &sizes, &loop.params[0].one);
    tj_ir_store(&l->ir, size, at.base, at.offset, 0);
    count.one = tj_index_mul(l, loop.params[1].one, size);
    if (!tj_end_loop(l, &loop, &carried))
        return false;
    tj_agree(l, source.sizes[0], carried.at->one, false);
    return tj_result(
        l, op,
        tj_unranked_tensor(l, tj_result_type(l, op), &source, shape->sizes[0], sizes.address));
}

static bool is_static(TypeRef type)
{
    return type->kind == TYPE_TENSOR && !tj_num_dynamic((Ints){(int64_t *)type->shape, type->rank});
}

static bool lower_reshape(Lowerer *l, Operation *op)
{
    const TypedValue *source = op->operands.at;
    TypeRef type = tj_result_type(l, op), list = source[1].type;
    View shape, view;
    if (!check_cast(l, op) || !tj_check_same_element(l, source->type, type))
        return false;
    if (list->kind != TYPE_TENSOR || list->rank != 1 || !tj_is_integer(list->element))
        return tj_op_error(l, "needs a shape that is a list of integers");
    if (!tj_view(l, &source[1], &shape))
        return false;
    if (type->kind == TYPE_UNRANKED_TENSOR)
        return reshape_to_unranked(l, op, &shape);
    if (list->shape[0] != type->rank)
        return tj_wrong_result(l, op);
    Value sizes[MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++) {
        sizes[i] = type->shape[i] == DYNAMIC ? size_in(l, &shape, tj_i64(l, i))
                                             : tj_i64(l, type->shape[i]);
        check_not_negative(l, sizes[i]);
    }
    if (!view_to_reshape(l, source, &view))
        return false;
    View result = tj_reshaped(l, &view, type->rank, sizes);
    tj_agree(l, tj_num_elements(l, &view), tj_num_elements(l, &result),
             is_static(type) && is_static(source->type));
    return tj_tensor_result(l, op, &result);
}

static bool parse_reassociation(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) &&
           tj_add_attr(p->l, op, "reassociation", tj_parse_untyped_attr(p));
}

/* A size is dynamic exactly if one of its group's is, and is otherwise their product. */
static bool check_groups(Lowerer *l, const Operation *op, TypeRef coarse, TypeRef fine,
                         uint32_t *ends)
{
    if (!tj_check_tensor(l, coarse) || !tj_check_tensor(l, fine) ||
        !tj_check_same_element(l, coarse, fine) ||
        !tj_find_groups(l, op, coarse->rank, fine->rank, ends))
        return false;
    for (uint32_t group = 0, i = 0; group < coarse->rank || i < fine->rank; group++) {
        uint64_t product = 1;
        bool is_dynamic = false;
        for (; i < (coarse->rank ? ends[group] : fine->rank); i++) {
            is_dynamic |= fine->shape[i] == DYNAMIC;
            if (fine->shape[i] != DYNAMIC &&
                __builtin_mul_overflow(product, fine->shape[i], &product))
                return tj_wrong_result(l, op);
        }
        if ((coarse->rank ? coarse->shape[group] : 1) != (is_dynamic ? DYNAMIC : (int64_t)product))
            return tj_wrong_result(l, op);
    }
    return true;
}

/* Before MLIR 19 there was no `output_shape`. */
static bool parse_expand_shape(Parser *p, Operation *op)
{
    return parse_reassociation(p, op) &&
           (!tj_eat_word(p, "output_shape") || tj_parse_mixed_list(p, op, '[')) &&
           tj_parse_tensor_conversion(p, op, "into");
}

/* A group then had at most one dynamic size, which is what the others leave. */
static bool infer_sizes(Lowerer *l, TypeRef type, const View *source, const uint32_t *ends,
                        Value *sizes)
{
    for (uint32_t i = 0; i < type->rank; i++)
        sizes[i] = tj_i64(l, type->shape[i]);
    for (uint32_t group = 0, i = 0; group < source->rank; group++) {
        uint64_t others = 1;
        uint32_t num_dynamic = 0, dynamic = 0;
        for (; i < ends[group]; i++) {
            dynamic = type->shape[i] == DYNAMIC ? i : dynamic;
            num_dynamic += type->shape[i] == DYNAMIC;
            others *= type->shape[i] == DYNAMIC ? 1 : (uint64_t)type->shape[i];
        }
        if (num_dynamic > 1 || (num_dynamic && !others))
            return tj_op_error(l, "needs an 'output_shape'");
        if (num_dynamic)
            sizes[dynamic] =
                tj_ir_binary(&l->ir, OP_UDIV, source->sizes[group], tj_i64(l, (int64_t)others));
    }
    return true;
}

static bool take_output_shape(Lowerer *l, const Operation *op, TypeRef type, Value *sizes)
{
    MixedCursor cursor = {.operand = 1};
    MixedList list;
    if (!tj_take_mixed_list(l, op, "static_output_shape", &cursor, &list))
        return false;
    if (list.count != type->rank || cursor.operand != op->operands.count)
        return tj_wrong_result(l, op);
    for (uint32_t i = 0; i < type->rank; i++) {
        if (type->shape[i] != DYNAMIC && type->shape[i] != list.numbers[i] &&
            list.numbers[i] != DYNAMIC)
            return tj_wrong_result(l, op);
        check_not_negative(l, list.values[i]);
        sizes[i] = type->shape[i] == DYNAMIC
                       ? list.values[i]
                       : tj_agree(l, tj_i64(l, type->shape[i]), list.values[i], false);
    }
    return true;
}

static bool lower_expand_shape(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    uint32_t ends[MAX_RANK] = {0};
    View source;
    if (!tj_require_operands(l, op, 1) || !check_groups(l, op, op->operands.at->type, type, ends) ||
        !tj_view(l, op->operands.at, &source))
        return false;
    Value *sizes = tj_new_values(l, type->rank), *strides = tj_new_values(l, type->rank);
    bool has_shape =
        op->numbers.count || op->operands.count > 1 || tj_find_attr(op, "static_output_shape");
    if (!(has_shape ? take_output_shape(l, op, type, sizes)
                    : infer_sizes(l, type, &source, ends, sizes)))
        return false;
    for (uint32_t group = 0; group < source.rank; group++) {
        Value product = tj_i64(l, 1);
        for (uint32_t i = ends[group]; i-- > (group ? ends[group - 1] : 0);) {
            strides[i] = tj_index_mul(l, source.strides[group], product);
            product = tj_index_mul(l, product, sizes[i]);
        }
        tj_agree(l, source.sizes[group], product, false);
    }
    View result = source;
    result.rank = type->rank;
    result.sizes = sizes;
    result.strides = strides;
    if (tj_is_dense(l, &source))
        result = tj_reshaped(l, &source, type->rank, sizes);
    return tj_tensor_result(l, op, &result);
}

static bool parse_collapse_shape(Parser *p, Operation *op)
{
    return parse_reassociation(p, op) && tj_parse_tensor_conversion(p, op, "into");
}

static bool lower_collapse_shape(Lowerer *l, Operation *op)
{
    const TypedValue *source = op->operands.at;
    TypeRef type = tj_result_type(l, op);
    uint32_t ends[MAX_RANK] = {0};
    View view;
    if (!check_groups(l, op, type, source->type, ends) || !tj_view(l, source, &view))
        return false;
    Value sizes[MAX_RANK];
    int64_t kept[MAX_RANK];
    bool only_drops = !tj_is_dense(l, &view); /* dimensions of size 1, which any view can lose */
    for (uint32_t group = 0, i = 0; group < type->rank; group++) {
        sizes[group] = view.sizes[kept[group] = i];
        for (i++; i < ends[group]; i++) {
            sizes[group] = tj_index_mul(l, sizes[group], view.sizes[i]);
            only_drops &= source->type->shape[i] == 1 || source->type->shape[kept[group]] == 1;
            kept[group] = source->type->shape[i] == 1 ? kept[group] : i;
        }
    }
    if (!only_drops && !view_to_reshape(l, source, &view))
        return false;
    view = only_drops ? tj_rearranged(l, &view, type->rank, kept, NULL)
                      : tj_reshaped(l, &view, type->rank, sizes);
    return tj_tensor_result(l, op, &view);
}

const OpDef tj_tensor_shape_ops[] = {
    {"tensor.dim", parse_dim, lower_dim, 2, 0, 0},
    {"tensor.rank", tj_parse_typed_operands, lower_rank, 1, 0, 0},
    {"tensor.cast", tj_parse_cast, lower_cast, 1, TRAIT_NO_FAST_MATH, 0},
    {"tensor.bitcast", tj_parse_cast, lower_bitcast, 1, TRAIT_NO_FAST_MATH, 0},
    {"tensor.reshape", parse_reshape, lower_reshape, 2, 0, 0},
    {"tensor.expand_shape", parse_expand_shape, lower_expand_shape, VARIADIC, 0, 0},
    {"tensor.collapse_shape", parse_collapse_shape, lower_collapse_shape, 1, 0, 0},
    {0},
};
