/* tosa as MLIR 18 to 21 had it. Each op gets today's operands and attributes, and today's row. */
#include "dialects/older/older.h"
#include "dialects/tosa/tosa.h"
#include "mlir/held_types.h"

#include <inttypes.h>

/* By OpDef.code, where that is not 0. */
static const char *const new_names[] = {NULL, "tosa.intdiv", "tosa.reduce_product",
                                        "tosa.variable_read", "tosa.variable_write"};

static bool lower_as_today(Lowerer *l, Operation *op)
{
    op->def = tj_find_row(tj_text_of(op->def->code ? new_names[op->def->code] : op->def->name));
    return !tj_failed(l->diag) && tj_lower_generic(l, op);
}

static bool add_operand(Lowerer *l, Operation *op, TypedValue value)
{
    return !tj_failed(l->diag) && TJ_PUSH(l->scratch, op->operands, value);
}

static bool add_default(Lowerer *l, Operation *op, const char *name, Attr value)
{
    return tj_find_attr(op, name) || tj_add_attr(l, op, name, value);
}

static bool number_in(Lowerer *l, TypeRef tensor, Number *number)
{
    if (tj_is_tensor(tensor))
        return tj_number_of(l, tensor->element, number);
    tj_op_error(l, "takes and gives tensors, not %s", tj_type_text(l, tensor));
    return false;
}

/* An unsigned number may be written as the signed one with its bits. */
static bool check_fit(Lowerer *l, int64_t value, Number number)
{
    bool fits = !value;
    if (number.type->kind != TYPE_FLOAT)
        fits = value < 0 ? value >> (number.type->bits - 1) == -1
                         : (uint64_t)value <= tj_range_of(number).greatest;
    return fits ||
           tj_op_error(l, "cannot have %" PRId64 " beside %s", value, tj_type_text(l, number.type));
}

/* An operand with one element. An attribute that is absent stands for 0. */
static bool add_scalar(Lowerer *l, Operation *op, Attr attr, Number number)
{
    TypeRef element = number.type;
    int64_t value = 0;
    TypeRef type = tj_type_tensor(l, element, 1, (int64_t[]){1});
    const Value *sizes = type ? tj_static_sizes(l, type) : NULL;
    if (!sizes || (attr && !tj_attr_int(l, attr, &value)) || !check_fit(l, value, number))
        return false;
    View view =
        tj_splat_view(l, value ? tj_int_const(l, element, value) : tj_zero(l, element), 1, sizes);
    return add_operand(l, op, tj_tensor_of(l, type, &view));
}

/* It was an attribute of the op, or a field of its `quantization_info`. */
static bool add_zero_point(Lowerer *l, Operation *op, const char *name, TypeRef tensor)
{
    Attr attr = tj_find_attr(op, name);
    Number number;
    if (!number_in(l, tensor, &number))
        return false;
    number.is_unsigned |= tj_attr_is_true(
        l, tj_find_attr(op, strcmp(name, "output_zp") == 0 ? "output_unsigned" : "input_unsigned"));
    return add_scalar(l, op,
                      attr ? attr : tj_attr_member(l, tj_find_attr(op, "quantization_info"), name),
                      number);
}

/* Unless the op has its two zero points already, after `count` other operands. */
static bool add_zero_points(Lowerer *l, Operation *op, uint32_t count, const char *first,
                            const char *second)
{
    if (op->operands.count != count)
        return true;
    TypeRef other = count > 1 ? op->operands.at[1].type : tj_result_type(l, op);
    return add_zero_point(l, op, first, op->operands.at[0].type) &&
           add_zero_point(l, op, second, other);
}

static bool add_sum_type(Lowerer *l, Operation *op)
{
    Number result;
    if (!number_in(l, tj_result_type(l, op), &result))
        return false;
    bool widens = result.type->kind == TYPE_INTEGER && result.type->bits < 32;
    return add_default(
        l, op, "acc_type",
        tj_new_attr(l, (AttrRecord){.kind = ATTR_TYPE, .type = widens ? l->i32 : result.type}));
}

static bool lower_convolution(Lowerer *l, Operation *op)
{
    return add_zero_points(l, op, 3, "input_zp", "weight_zp") && add_sum_type(l, op) &&
           lower_as_today(l, op);
}

static bool lower_fully_connected(Lowerer *l, Operation *op)
{
    return add_zero_points(l, op, 3, "input_zp", "weight_zp") && tj_lower_fully_connected(l, op);
}

static bool lower_matmul(Lowerer *l, Operation *op)
{
    return add_zero_points(l, op, 2, "a_zp", "b_zp") && lower_as_today(l, op);
}

static bool lower_negate(Lowerer *l, Operation *op)
{
    const char *first = tj_find_attr(op, "input1_zp") ? "input1_zp" : "input_zp";
    return add_zero_points(l, op, 1, first, "output_zp") && lower_as_today(l, op);
}

static bool lower_average_pool(Lowerer *l, Operation *op)
{
    return add_sum_type(l, op) && lower_negate(l, op);
}

static bool lower_mul(Lowerer *l, Operation *op)
{
    return add_scalar(l, op, tj_find_attr(op, "shift"), (Number){l->i8, false}) &&
           lower_as_today(l, op);
}

static bool lower_constant(Lowerer *l, Operation *op)
{
    return tj_add_attr(l, op, "values", tj_require_attr(l, op, "value")) && lower_as_today(l, op);
}

/* An attribute becomes a shape. Some wrote an unknown size as MLIR does within a type. */
static bool add_shape(Lowerer *l, Operation *op, const char *name)
{
    Ints ints;
    if (!tj_attr_ints(l, tj_require_attr(l, op, name), &ints))
        return false;
    Value numbers[MAX_PARTS];
    for (uint32_t i = 0; i < ints.count && i < MAX_PARTS; i++)
        numbers[i] = tj_i64(l, ints.at[i] == DYNAMIC ? -1 : ints.at[i]);
    return add_operand(l, op, tj_shape_value(l, numbers, ints.count));
}

static bool lower_reshape(Lowerer *l, Operation *op)
{
    return add_shape(l, op, "new_shape") && lower_as_today(l, op);
}

static bool lower_slice(Lowerer *l, Operation *op)
{
    return add_shape(l, op, "start") && add_shape(l, op, "size") && lower_as_today(l, op);
}

static bool lower_tile(Lowerer *l, Operation *op)
{
    return add_shape(l, op, "multiples") && lower_as_today(l, op);
}

static bool lower_resize(Lowerer *l, Operation *op)
{
    return (op->operands.count != 1 || (add_shape(l, op, "scale") && add_shape(l, op, "offset") &&
                                        add_shape(l, op, "border"))) &&
           lower_as_today(l, op);
}

/* Operand 1 is a tensor of at most MAX_PARTS integers, in one or two dimensions. */
static bool take_list(Lowerer *l, const Operation *op, Value *numbers, uint32_t *count)
{
    Input list;
    int64_t total, columns = 1;
    if (!tj_tosa_input(l, op, 1, ANY_RANK, &list))
        return false;
    const View *view = &list.view;
    if (view->element->kind != TYPE_INTEGER || !view->rank || view->rank > 2 ||
        !tj_is_const(l, tj_num_elements(l, view), &total) || (uint64_t)total > MAX_PARTS ||
        !tj_is_const(l, view->sizes[view->rank - 1], &columns) || columns <= 0)
        return tj_op_error(l, "takes a short list of integers as its second operand");
    for (*count = 0; *count < total; ++*count) {
        Value at[] = {tj_i64(l, *count / columns), tj_i64(l, *count % columns)};
        numbers[*count] =
            tj_int_cast(l, tj_tosa_element(l, view, at + 2 - view->rank), l->i64, true).one;
    }
    return true;
}

static bool lower_pad(Lowerer *l, Operation *op)
{
    Value numbers[MAX_PARTS];
    uint32_t count = 0;
    if (!tj_require_operands(l, op, 2))
        return false;
    if (!tj_is_shape(op->operands.at[1].type)) {
        if (!take_list(l, op, numbers, &count))
            return false;
        op->operands.at[1] = tj_shape_value(l, numbers, count);
    }
    return (op->operands.count > 2 || add_zero_point(l, op, "input_zp", op->operands.at[0].type)) &&
           lower_as_today(l, op);
}

static bool lower_transpose(Lowerer *l, Operation *op)
{
    Value numbers[MAX_PARTS];
    uint32_t count = 0;
    int64_t *order = take_list(l, op, numbers, &count) ? TJ_NEW(&l->local, int64_t, count) : NULL;
    for (uint32_t i = 0; order && i < count; i++)
        if (!tj_is_const(l, numbers[i], &order[i]))
            return tj_refuse(l, "needs a constant as its permutation");
    op->operands.count = 1;
    return order &&
           tj_add_attr(l, op, "perms",
                       tj_numbers_attr(l, ATTR_ARRAY, l->i64,
                                       (Text){(const char *)order, count * sizeof *order})) &&
           lower_as_today(l, op);
}

/* There were bounds for both kinds of number. Those for integers could lie outside the type. */
static Attr clamp_bound(Lowerer *l, const Operation *op, Number number, const char *of_floats,
                        const char *of_integers)
{
    int64_t bound;
    if (number.type->kind == TYPE_FLOAT)
        return tj_require_attr(l, op, of_floats);
    if (!tj_attr_int(l, tj_require_attr(l, op, of_integers), &bound))
        return NULL;
    Range range = tj_range_of(number);
    if (bound > 0 && (uint64_t)bound > range.greatest)
        bound = (int64_t)range.greatest;
    else if (bound < range.least)
        bound = range.least;
    return tj_integer_attr(l, number.type, bound);
}

static bool lower_clamp(Lowerer *l, Operation *op)
{
    Number number;
    return (tj_find_attr(op, "min_val") ||
            (number_in(l, op->operands.at->type, &number) &&
             tj_add_attr(l, op, "min_val", clamp_bound(l, op, number, "min_fp", "min_int")) &&
             tj_add_attr(l, op, "max_val", clamp_bound(l, op, number, "max_fp", "max_int")))) &&
           lower_as_today(l, op);
}

static bool lower_with_rounding(Lowerer *l, Operation *op)
{
    bool is_double = !tj_find_attr(op, "rounding_mode") &&
                     tj_attr_is_true(l, tj_require_attr(l, op, "double_round"));
    AttrRecord mode = {.kind = ATTR_STRING,
                       .bytes = tj_text_of(is_double ? "DOUBLE_ROUND" : "SINGLE_ROUND")};
    return add_default(l, op, "rounding_mode", tj_new_attr(l, mode)) && lower_as_today(l, op);
}

/* An attribute becomes a constant tensor. */
static bool add_factors(Lowerer *l, Operation *op, const char *name, TypeRef element)
{
    Ints ints;
    if (!tj_attr_ints(l, tj_require_attr(l, op, name), &ints))
        return false;
    size_t each = element->size_bytes;
    char *bytes = TJ_NEW(l->module->arena, char, ints.count *each);
    TypeRef type = tj_type_tensor(l, element, 1, (int64_t[]){ints.count});
    for (uint32_t i = 0;
         bytes && i < ints.count && check_fit(l, ints.at[i], (Number){element, false}); i++)
        memcpy(bytes + i * each, &ints.at[i], each);
    Attr values = bytes && type
                      ? tj_numbers_attr(l, ATTR_DENSE, type, (Text){bytes, ints.count * each})
                      : NULL;
    View view;
    return values && tj_constant_view(l, values, type, &view) &&
           add_operand(l, op, tj_tensor_of(l, type, &view));
}

static bool lower_rescale(Lowerer *l, Operation *op)
{
    TypeRef multiplier = tj_attr_is_true(l, tj_require_attr(l, op, "scale32")) ? l->i32 : l->i16;
    if (op->operands.count == 1 &&
        !(add_factors(l, op, "multiplier", multiplier) && add_factors(l, op, "shift", l->i8)))
        return false;
    if (op->operands.count == 3 && !(add_zero_point(l, op, "input_zp", op->operands.at->type) &&
                                     add_zero_point(l, op, "output_zp", tj_result_type(l, op))))
        return false;
    Attr no = tj_integer_attr(l, l->i1, 0);
    return add_default(l, op, "input_unsigned", no) && add_default(l, op, "output_unsigned", no) &&
           lower_with_rounding(l, op);
}

#define ROW(name, lower, count)                                                                    \
    {"tosa." name, tj_parse_tosa_with_enums, lower, count, TRAIT_OLDER, 0}
#define RENAMED(name, parse, count, code)                                                          \
    {"tosa." name, parse, lower_as_today, count, TRAIT_OLDER, code}

const OpDef tj_older_tosa_ops[] = {
    {"tosa.const", NULL, lower_constant, 0, TRAIT_OLDER, 0},
    ROW("const_shape", lower_constant, 0),
    ROW("reshape", lower_reshape, 1),
    ROW("slice", lower_slice, 1),
    ROW("tile", lower_tile, 1),
    ROW("pad", lower_pad, VARIADIC),
    ROW("transpose", lower_transpose, 2),
    ROW("resize", lower_resize, VARIADIC),
    ROW("mul", lower_mul, 2),
    ROW("negate", lower_negate, 1),
    ROW("clamp", lower_clamp, 1),
    ROW("rescale", lower_rescale, VARIADIC),
    ROW("apply_scale", lower_with_rounding, 3),
    ROW("matmul", lower_matmul, 2),
    ROW("fully_connected", lower_fully_connected, 3),
    ROW("conv2d", lower_convolution, VARIADIC),
    ROW("conv3d", lower_convolution, VARIADIC),
    ROW("depthwise_conv2d", lower_convolution, VARIADIC),
    ROW("transpose_conv2d", lower_convolution, VARIADIC),
    ROW("avg_pool2d", lower_average_pool, 1),
    RENAMED("div", tj_parse_tosa, 2, 1),
    RENAMED("int_div", tj_parse_tosa, 2, 1),
    RENAMED("reduce_prod", tj_parse_tosa, 1, 2),
    RENAMED("variable.read", tj_parse_variable_read, 0, 3),
    RENAMED("variable.write", tj_parse_variable_write, 1, 4),
    /* A `nan_mode` was a string, and an `axis` an i64. */
    ROW("maximum", lower_as_today, 2),
    ROW("minimum", lower_as_today, 2),
    ROW("max_pool2d", lower_as_today, 1),
    ROW("argmax", lower_as_today, 1),
    ROW("reduce_max", lower_as_today, 1),
    ROW("reduce_min", lower_as_today, 1),
    ROW("reduce_sum", lower_as_today, 1),
    ROW("reduce_all", lower_as_today, 1),
    ROW("reduce_any", lower_as_today, 1),
    ROW("reverse", lower_as_today, 1),
    ROW("concat", lower_as_today, VARIADIC),
    {0},
};
