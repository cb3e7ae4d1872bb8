/* Takes and checks an op's operands and attributes, and gives its results. */
#include "dialects/tosa/tosa.h"
#include "mlir/held_types.h"

#include <inttypes.h>

View tj_retyped(View view, TypeRef element)
{
    view.element = element;
    if (view.splat.type)
        view.splat.type = element;
    return view;
}

static bool check_tensor(Lowerer *l, TypeRef type)
{
    return tj_is_tensor(type) ||
           tj_op_error(l, "takes and gives tensors, not %s", tj_type_text(l, type));
}

bool tj_tosa_ranked(Lowerer *l, const Operation *op, uint32_t index, int rank, TypedValue *tensor)
{
    *tensor = op->operands.at[index];
    if (!check_tensor(l, tensor->type))
        return false;
    int known = tj_known_rank(l, tensor);
    if (known != ANY_RANK)
        return rank == ANY_RANK || rank == known ||
               tj_op_error(l, "takes operand %u with rank %d, not %d", index, rank, known);
    rank = rank == ANY_RANK ? tj_implied_rank(l, op) : rank;
    return rank == ANY_RANK ? tj_refuse(l, "needs to know the rank of operand %u", index)
                            : tj_with_rank(l, tensor, (uint32_t)rank);
}

static bool take_input(Lowerer *l, const Operation *op, uint32_t index, int rank, bool is_dense,
                       Input *input)
{
    Number number;
    TypedValue tensor = op->operands.at[index];
    if (!check_tensor(l, tensor.type) || !tj_number_of(l, tensor.type->element, &number))
        return false;
    bool is_viewed = rank == ANY_RANK && tj_is_open(l, op)
                         ? tj_open_view(l, op, &tensor, &input->view)
                         : tj_tosa_ranked(l, op, index, rank, &tensor) &&
                               (is_dense ? tj_dense_view : tj_view)(l, &tensor, &input->view);
    if (!is_viewed)
        return false;
    *input = (Input){tj_retyped(input->view, number.type), number.is_unsigned};
    return input->view.rank <= MAX_TOSA_RANK ||
           tj_refuse(l, "cannot take a rank above %d", MAX_TOSA_RANK);
}

bool tj_tosa_input(Lowerer *l, const Operation *op, uint32_t index, int rank, Input *input)
{
    return take_input(l, op, index, rank, false, input);
}

bool tj_tosa_dense_input(Lowerer *l, const Operation *op, uint32_t index, int rank, Input *input)
{
    return take_input(l, op, index, rank, true, input);
}

bool tj_tosa_check_element(Lowerer *l, TypeRef element, TypeRef wanted)
{
    return element == wanted || tj_op_error(l, "needs elements of %s, not %s",
                                            tj_type_text(l, wanted), tj_type_text(l, element));
}

bool tj_tosa_scalar(Lowerer *l, const Operation *op, uint32_t index, TypeRef type,
                    TypedValue *scalar)
{
    Input input;
    if (!tj_tosa_input(l, op, index, tj_known_rank(l, &op->operands.at[index]) != 0, &input) ||
        (type && !tj_tosa_check_element(l, input.view.element, type)))
        return false;
    tj_tosa_require_within(l, tj_num_elements(l, &input.view), 1, 1,
                           "takes a scalar as a tensor of one element, not of %ld");
    *scalar = tj_tosa_element(l, &input.view, (Value[]){tj_i64(l, 0)});
    return !tj_failed(l->diag);
}

bool tj_tosa_zero_point(Lowerer *l, const Operation *op, uint32_t index, TypeRef type,
                        TypedValue *zero_point)
{
    int64_t bits;
    if (!tj_tosa_scalar(l, op, index, type, zero_point))
        return false;
    return type->kind != TYPE_FLOAT || type->bits > 64 || !tj_is_const(l, zero_point->one, &bits) ||
           !((uint64_t)bits << (65 - type->bits)) ||
           tj_op_error(l, "needs a zero point of 0 for floats");
}

/* The bytes at an address in a constant of the program, or NULL. */
static const uint8_t *constant_bytes(Lowerer *l, Address address, uint64_t size_bytes)
{
    const Op *op = tj_ir_op(&l->ir, address.base);
    const Symbol *symbol = op->code == OP_SYMBOL ? &l->module->symbols.at[op->b] : NULL;
    if (!symbol || symbol->kind != SYMBOL_DATA || !(symbol->flags & SYMBOL_READ_ONLY) ||
        !symbol->data || !symbol->data->bytes)
        return NULL;
    uint64_t offset = (uint64_t)address.offset + (uint64_t)(int32_t)op->c;
    bool is_inside =
        offset < symbol->data->size_bytes && size_bytes <= symbol->data->size_bytes - offset;
    return is_inside ? symbol->data->bytes + offset : NULL;
}

TypedValue tj_tosa_element(Lowerer *l, const View *view, const Value *indices)
{
    if (view->splat.type)
        return view->splat;
    if (view->is_undefined || tj_failed(l->diag))
        return tj_zero(l, view->element);
    Address address = tj_view_element(l, view, indices);
    const uint8_t *bytes = constant_bytes(l, address, view->element->size_bytes);
    return bytes ? tj_typed_of_bytes(l, view->element, bytes)
                 : tj_load(l, view->element, address.base, address.offset, 0);
}

Value *tj_tosa_shape(Lowerer *l, const Operation *op, uint32_t index, uint32_t length)
{
    const TypedValue *shape = &op->operands.at[index];
    if (!tj_is_shape(shape->type) || shape->type->num_parts != length) {
        tj_op_error(l, "takes operand %u as !tosa.shape<%u>, not %s", index, length,
                    tj_type_text(l, shape->type));
        return NULL;
    }
    Value *numbers = tj_new_values(l, length);
    for (uint32_t i = 0; i < length; i++)
        numbers[i] = tj_parts(shape)[i];
    return numbers;
}

static TypeRef next_result_type(Lowerer *l, const Operation *op)
{
    if (op->results.count >= op->result_types.count) {
        tj_op_error(l, "has more than %u result%s", op->results.count,
                    op->results.count == 1 ? "" : "s");
        return NULL;
    }
    TypeRef type = op->result_types.at[op->results.count];
    return check_tensor(l, type) ? type : NULL;
}

bool tj_tosa_result_number(Lowerer *l, const Operation *op, Number *number)
{
    TypeRef type = next_result_type(l, op);
    return type && tj_number_of(l, type->element, number);
}

int64_t tj_tosa_stated_size(const Operation *op, uint32_t rank, uint32_t dim)
{
    uint32_t index = op->results.count;
    TypeRef type = index < op->result_types.count ? op->result_types.at[index] : NULL;
    return type && type->kind == TYPE_TENSOR && type->rank == rank ? type->shape[dim] : DYNAMIC;
}

static bool fit_result(Lowerer *l, const Operation *op, uint32_t rank, Value *sizes)
{
    TypeRef type = next_result_type(l, op);
    if (!type || type->kind != TYPE_TENSOR)
        return type && !tj_failed(l->diag);
    if (type->rank != rank)
        return tj_op_error(l, "gives a tensor of rank %u, not %s", rank, tj_type_text(l, type));
    for (uint32_t i = 0; i < rank; i++) {
        if (type->shape[i] == DYNAMIC)
            continue;
        Value stated = tj_i64(l, type->shape[i]);
        tj_tosa_require(l, tj_index_compare(l, ICMP_EQ, sizes[i], stated),
                        "gives a size of %ld where its result's type has %ld", sizes[i], stated);
        sizes[i] = stated;
    }
    return !tj_failed(l->diag);
}

bool tj_tosa_new_result(Lowerer *l, const Operation *op, TypeRef element, uint32_t rank,
                        Value *sizes, View *view)
{
    return fit_result(l, op, rank, sizes) && tj_new_buffer(l, element, rank, sizes, view);
}

bool tj_tosa_give(Lowerer *l, Operation *op, const View *view)
{
    Number number;
    Value *sizes = tj_copy_of_sizes(l, view);
    if (!tj_tosa_result_number(l, op, &number) || !fit_result(l, op, view->rank, sizes))
        return false;
    TypeRef type = op->result_types.at[op->results.count];
    if (number.type != view->element)
        return tj_op_error(l, "gives elements of %s, not %s", tj_type_text(l, view->element),
                           tj_type_text(l, type->element));
    View result = tj_retyped(*view, type->element);
    return tj_result(l, op,
                     tj_is_open(l, op) ? tj_open_result(l, op, type, &result)
                                       : tj_tensor_of(l, type, &result));
}

bool tj_tosa_axis(Lowerer *l, const Operation *op, uint32_t rank, uint32_t *axis)
{
    int64_t number;
    if (!tj_attr_int(l, tj_require_attr(l, op, "axis"), &number))
        return false;
    *axis = (uint32_t)number;
    if (tj_is_open(l, op))
        tj_stop_unless(l, tj_index_compare(l, ICMP_ULT, tj_i64(l, number), tj_open_rank(l, op)),
                       "has no axis %ld in a tensor of rank %ld", tj_i64(l, number),
                       tj_open_rank(l, op));
    return (uint64_t)number < rank ||
           tj_op_error(l, "has no axis %" PRId64 " in a tensor of rank %u", number, rank);
}

const int64_t *tj_tosa_numbers(Lowerer *l, const Operation *op, const char *name, uint32_t count,
                               int64_t least)
{
    Ints ints;
    if (!tj_attr_ints(l, tj_require_attr(l, op, name), &ints))
        return NULL;
    if (ints.count != count)
        tj_op_error(l, "needs %u numbers in '%s', not %u", count, name, ints.count);
    for (uint32_t i = 0; i < ints.count; i++)
        if (ints.at[i] < least || ints.at[i] > INT32_MAX)
            tj_op_error(l, "cannot have %" PRId64 " in '%s'", ints.at[i], name);
    return tj_failed(l->diag) ? NULL : ints.at;
}

unsigned tj_tosa_nan_flag(Lowerer *l, const Operation *op, TypeRef element)
{
    Attr mode = tj_find_attr(op, "nan_mode");
    bool ignores = mode && tj_attr_enum(l, mode, "PROPAGATE IGNORE") == 1;
    return tj_flag_if(ignores && element->kind == TYPE_FLOAT, STEP_IGNORES_NANS);
}

static bool has_static_operands(const Operation *op)
{
    for (uint32_t i = 0; i < op->operands.count; i++) {
        TypeRef type = op->operands.at[i].type;
        bool is_static = type->kind != TYPE_UNRANKED_TENSOR;
        for (uint32_t k = 0; k < type->rank; k++)
            is_static &= type->shape[k] != DYNAMIC;
        if (!is_static)
            return false;
    }
    return true;
}

void tj_tosa_require(Lowerer *l, Value holds, const char *format, Value a, Value b)
{
    int64_t first, second;
    if (tj_is_number(l, holds, 0) && tj_is_const(l, a, &first) && tj_is_const(l, b, &second) &&
        (tj_failed(l->diag) || has_static_operands(l->op)))
        tj_op_error(l, format, (long)first, (long)second);
    else
        tj_stop_unless(l, holds, format, a, b);
}

Value tj_tosa_agree(Lowerer *l, Value a, Value b)
{
    bool differ = tj_is_number(l, tj_index_compare(l, ICMP_EQ, a, b), 0);
    return tj_agree(l, a, b, differ && (tj_failed(l->diag) || has_static_operands(l->op)));
}

void tj_tosa_require_within(Lowerer *l, Value value, int64_t least, int64_t greatest,
                            const char *format)
{
    Value excess = tj_ir_binary(&l->ir, OP_SUB, value, tj_i64(l, least));
    tj_tosa_require(l, tj_index_compare(l, ICMP_ULE, excess, tj_i64(l, greatest - least)), format,
                    value, value);
}

Value *tj_copy_of_sizes(Lowerer *l, const View *view)
{
    Value *sizes = tj_new_values(l, view->rank);
    for (uint32_t i = 0; i < view->rank; i++)
        sizes[i] = view->sizes[i];
    return sizes;
}
