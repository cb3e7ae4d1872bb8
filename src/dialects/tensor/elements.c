/* The tensor ops that make a tensor from scalars, or reach one element. */
#include "dialects/tensor/tensor.h"

static bool parse_empty(Parser *p, Operation *op)
{
    return tj_parse_operands_in(p, op, '(', p->l->index) && tj_parse_result_only(p, op);
}

static bool lower_empty(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    const Value *sizes = tj_sizes_with(l, type, tj_operands_from(op, 0));
    if (!sizes)
        return false;
    View view = tj_undefined_view(l, type->element, type->rank, sizes);
    return tj_tensor_result(l, op, &view);
}

static bool parse_splat(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) &&
           (*p->at != '[' || tj_parse_operands_in(p, op, '[', p->l->index)) &&
           tj_parse_result_only(p, op) && tj_check_tensor(p->l, tj_result_type(p->l, op)) &&
           tj_resolve(p, op, 0, tj_result_type(p->l, op)->element);
}

static bool lower_splat(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    const Value *sizes = tj_sizes_with(l, type, tj_operands_from(op, 1));
    if (!sizes || !tj_check_operand(l, op, 0, type->element))
        return false;
    View view = tj_splat_view(l, op->operands.at[0], type->rank, sizes);
    return tj_tensor_result(l, op, &view);
}

static bool parse_from_elements(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_parse_result_only(p, op) &&
           tj_check_tensor(p->l, tj_result_type(p->l, op)) &&
           tj_resolve_from(p, op, 0, tj_result_type(p->l, op)->element);
}

static bool lower_from_elements(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    const Value *sizes = tj_sizes_with(l, type, (TypedValues){0});
    if (!sizes)
        return false;
    uint64_t count = 1;
    for (uint32_t i = 0; i < type->rank; i++)
        if (__builtin_mul_overflow(count, type->shape[i], &count))
            count = UINT64_MAX;
    if (count != op->operands.count)
        return tj_op_error(l, "needs an operand for each element of %s", tj_type_text(l, type));
    for (uint32_t i = 0; i < count; i++)
        if (!tj_check_operand(l, op, i, type->element))
            return false;
    if (count == 1)
        return lower_splat(l, op);
    View view;
    if (!tj_new_buffer(l, type->element, type->rank, sizes, &view))
        return false;
    for (uint32_t i = 0; i < count; i++)
        tj_store(l, op->operands.at[i], view.address, (int64_t)(i * type->element->size_bytes), 0);
    return tj_tensor_result(l, op, &view);
}

static bool parse_generate(Parser *p, Operation *op)
{
    return tj_parse_operands(p, op) && tj_resolve_from(p, op, 0, p->l->index) &&
           tj_parse_region(p, op) && tj_parse_result_only(p, op);
}

bool tj_read_element(Lowerer *l, Operation *op, const IndexNest *nest, TypeRef type,
                     TypedValue *element)
{
    RegionCall body = {.args = {nest->typed, nest->depth}, .terminator = "tensor.yield"};
    if (op->regions.count != 1)
        return tj_op_error(l, "needs one region");
    if (!tj_read_region(l, op, 0, &body) ||
        !tj_check_types(l, body.yielded, &type, 1, "yielded values"))
        return false;
    *element = body.yielded.at[0];
    return true;
}

static bool lower_generate(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    const Value *sizes = tj_sizes_with(l, type, tj_operands_from(op, 0));
    View view;
    IndexNest nest;
    TypedValue element = {0};
    if (!sizes || !tj_new_buffer(l, type->element, type->rank, sizes, &view) ||
        !tj_begin_index_nest(l, &nest, type->rank, sizes) ||
        !tj_read_element(l, op, &nest, type->element, &element))
        return false;
    Address at = tj_view_element(l, &view, nest.indices);
    tj_store(l, element, at.base, at.offset, 0);
    return tj_end_index_nest(l, &nest) && tj_tensor_result(l, op, &view);
}

/* `%tensor[%i, %j] : type`, from operand `first` on. */
static TypeRef parse_element(Parser *p, Operation *op, uint32_t first)
{
    TypeRef type = tj_parse_operand(p, op) && tj_parse_operands_in(p, op, '[', p->l->index) &&
                           tj_parse_attr_dict(p, op)
                       ? tj_parse_colon_type(p)
                       : NULL;
    return tj_resolve(p, op, first, type) && tj_check_tensor(p->l, type) ? type : NULL;
}

static bool check_indices(Lowerer *l, const Operation *op, uint32_t tensor)
{
    if (!tj_require_operands(l, op, tensor + 1) ||
        !tj_check_tensor(l, op->operands.at[tensor].type))
        return false;
    TypeRef type = op->operands.at[tensor].type;
    TypedValues indices = tj_operands_from(op, tensor + 1);
    return (indices.count == type->rank ||
            tj_op_error(l, "has %u indices, but %s needs %u", indices.count, tj_type_text(l, type),
                        type->rank)) &&
           tj_check_indices(l, indices);
}

static Address find_element(Lowerer *l, const View *view, TypedValues indices)
{
    Value positions[MAX_RANK];
    for (uint32_t i = 0; i < view->rank; i++)
        tj_check_index(l, positions[i] = indices.at[i].one, view->sizes[i]);
    return tj_view_element(l, view, positions);
}

static bool parse_extract(Parser *p, Operation *op)
{
    return parse_element(p, op, 0) != NULL;
}

static bool lower_extract(Lowerer *l, Operation *op)
{
    View view;
    if (!check_indices(l, op, 0) || !tj_view(l, op->operands.at, &view))
        return false;
    Address at = find_element(l, &view, tj_operands_from(op, 1));
    return tj_result(
        l, op, view.splat.type ? view.splat : tj_load(l, view.element, at.base, at.offset, 0));
}

static bool parse_insert(Parser *p, Operation *op)
{
    TypeRef type =
        tj_parse_operand(p, op) && tj_expect_word(p, "into") ? parse_element(p, op, 1) : NULL;
    return type && tj_resolve(p, op, 0, type->element) && tj_add_result_type(p->l, op, type);
}

static bool lower_insert(Lowerer *l, Operation *op)
{
    View view;
    if (!check_indices(l, op, 1))
        return false;
    const TypedValue *destination = &op->operands.at[1];
    if (!tj_check_operand(l, op, 0, destination->type->element) ||
        !tj_writable_inline(l, destination, &view))
        return false;
    Address at = find_element(l, &view, tj_operands_from(op, 2));
    tj_store(l, op->operands.at[0], at.base, at.offset, 0);
    return tj_result(l, op, tj_tensor_of(l, destination->type, &view));
}

const OpDef tj_tensor_element_ops[] = {
    {"tensor.empty", parse_empty, lower_empty, VARIADIC, 0, 0},
    {"tensor.extract", parse_extract, lower_extract, VARIADIC, 0, 0},
    {"tensor.insert", parse_insert, lower_insert, VARIADIC, 0, 0},
    {"tensor.splat", parse_splat, lower_splat, VARIADIC, 0, 0},
    {"tensor.from_elements", parse_from_elements, lower_from_elements, VARIADIC, 0, 0},
    {"tensor.generate", parse_generate, lower_generate, VARIADIC, TRAIT_REGIONS, 0},
    {"tensor.yield", tj_parse_typed_operands, tj_lower_yield, 1, TRAIT_ENDS_BLOCK, 0},
    {0},
};
