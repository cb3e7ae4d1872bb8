/* The element-wise ops that have zero points, scales or tables. */
#include "dialects/tosa/tosa.h"

static TypedValue compute_product(Lowerer *l, const Step *step, const TypedValue *args)
{
    TypedValue a = tj_compute_conversion(l, step, args);
    return tj_apply_combiner(l, step->code, a, tj_compute_conversion(l, step, args + 1));
}

static TypedValue compute_shifted_product(Lowerer *l, const Step *step, const TypedValue *args)
{
    bool is_unsigned = step->flags & STEP_UNSIGNED;
    TypedValue a = tj_convert_number(l, args[0], is_unsigned, l->i64);
    TypedValue b = tj_convert_number(l, args[1], is_unsigned, l->i64);
    return tj_convert_number(l, tj_scale(l, a, b, args[2], false), false, step->element);
}

static bool lower_mul(Lowerer *l, Operation *op)
{
    Input a, b;
    Number result;
    TypedValue shift;
    int64_t known;
    if (!tj_tosa_input(l, op, 0, ANY_RANK, &a) || !tj_tosa_input(l, op, 1, ANY_RANK, &b) ||
        !tj_tosa_check_element(l, b.view.element, a.view.element) ||
        !tj_tosa_scalar(l, op, 2, l->i8, &shift) || !tj_tosa_result_number(l, op, &result))
        return false;
    bool is_float = a.view.element->kind == TYPE_FLOAT;
    bool widens =
        !is_float && result.type->kind == TYPE_INTEGER && result.type->bits > a.view.element->bits;
    if (tj_is_const(l, shift.one, &known) && (is_float ? known : (uint64_t)known > 63))
        return tj_op_error(l, "needs a shift from 0 to 63, and of 0 for floats");
    bool shifts = !is_float && !tj_is_number(l, shift.one, 0);
    Step step = {shifts ? compute_shifted_product : compute_product,
                 widens ? result.type : a.view.element, is_float ? COMBINE_MULF : COMBINE_MULI,
                 tj_flag_if(a.is_unsigned, STEP_UNSIGNED)};
    View views[] = {a.view, b.view, tj_scalar_view(l, shift)};
    return tj_tosa_map(l, op, tj_step_body(l, step, shifts ? 8 : 1), views, 2 + shifts);
}

/* For integers the second input is the sum of the zero points, in a type with room for all. */
static TypedValue compute_negation(Lowerer *l, const Step *step, const TypedValue *args)
{
    if (step->element->kind == TYPE_FLOAT)
        return unary(l, FP_NEG, args[0]);
    Number number = {step->element, step->flags & STEP_UNSIGNED};
    if (number.type->bits == 64)
        return tj_apply_int(l, number.is_unsigned ? INT_USUB_SAT : INT_SSUB_SAT, args[1], args[0]);
    TypedValue a = tj_convert_number(l, args[0], number.is_unsigned, tj_element_type(args[1].type));
    return tj_saturate(l, tj_apply_int(l, INT_SUB, args[1], a), number);
}

static bool lower_negate(Lowerer *l, Operation *op)
{
    Input a;
    TypedValue before, after;
    if (!tj_tosa_input(l, op, 0, ANY_RANK, &a) ||
        !tj_tosa_zero_point(l, op, 1, a.view.element, &before) ||
        !tj_tosa_zero_point(l, op, 2, a.view.element, &after))
        return false;
    Step step = {compute_negation, a.view.element, 0, tj_flag_if(a.is_unsigned, STEP_UNSIGNED)};
    if (a.view.element->kind == TYPE_FLOAT)
        return tj_tosa_map(l, op, tj_step_body(l, step, 1), &a.view, 1);
    TypeRef wide = a.view.element->bits <= 16 ? l->i32 : l->i64;
    TypedValue sum = tj_int_binary(l, INT_ADD, tj_int_cast(l, before, wide, !a.is_unsigned),
                                   tj_int_cast(l, after, wide, !a.is_unsigned));
    return tj_tosa_map(l, op, tj_step_body(l, step, 5), (View[]){a.view, tj_scalar_view(l, sum)},
                       2);
}

/* INEXACT_ROUND allows any result near the exact one. */
static unsigned rounding_flag(Lowerer *l, const Operation *op)
{
    Attr mode = tj_require_attr(l, op, "rounding_mode");
    return tj_flag_if(tj_attr_enum(l, mode, "DOUBLE_ROUND SINGLE_ROUND INEXACT_ROUND") == 0,
                      STEP_ROUNDS_TWICE);
}

static bool check_integers(Lowerer *l, TypeRef element)
{
    return (element->kind == TYPE_INTEGER && element->bits <= 64) ||
           tj_op_error(l, "takes and gives integers of up to 64 bits, not %s",
                       tj_type_text(l, element));
}

static TypedValue compute_scaled(Lowerer *l, const Step *step, const TypedValue *args)
{
    TypedValue a = tj_convert_number(l, args[0], step->flags & STEP_UNSIGNED, l->i64);
    TypedValue scaled = tj_scale(l, a, args[1], args[2], step->flags & STEP_ROUNDS_TWICE);
    return tj_convert_number(l, scaled, false, step->element);
}

static bool scale_tensors(Lowerer *l, Operation *op, Step step)
{
    View views[3];
    Number result;
    for (uint32_t i = 0; i < 3; i++) {
        Input input;
        if (!tj_tosa_input(l, op, i, ANY_RANK, &input) || !check_integers(l, input.view.element))
            return false;
        views[i] = input.view;
        step.flags |= tj_flag_if(!i && input.is_unsigned, STEP_UNSIGNED);
    }
    if (!tj_tosa_check_element(l, views[2].element, l->i8) ||
        !tj_tosa_result_number(l, op, &result) || !check_integers(l, result.type))
        return false;
    step.element = result.type;
    return tj_tosa_map(l, op, tj_step_body(l, step, 10), views, 3);
}

static bool lower_apply_scale(Lowerer *l, Operation *op)
{
    Step step = {.compute = compute_scaled, .flags = rounding_flag(l, op)};
    TypeRef type = tj_result_type(l, op);
    if (tj_is_tensor(type))
        return scale_tensors(l, op, step);
    TypedValue args[3];
    Number number;
    for (uint32_t i = 0; i < 3; i++) {
        TypeRef element = i == 2 ? l->i8 : tj_element_type(op->operands.at[i].type);
        if (!check_integers(l, element) ||
            !tj_check_operand(l, op, i, tj_type_like(l, type, element)) ||
            !tj_number_of(l, element, &number))
            return false;
        args[i] = tj_view_as(l, op->operands.at[i], number.type);
        step.flags |= tj_flag_if(!i && number.is_unsigned, STEP_UNSIGNED);
    }
    if (!check_integers(l, tj_element_type(type)) ||
        !tj_number_of(l, tj_element_type(type), &number) ||
        (type->kind == TYPE_VECTOR && !tj_native_vector(l, l->i64, type->rank, type->shape)))
        return false;
    step.element = number.type;
    return tj_result(l, op, tj_view_as(l, compute_scaled(l, &step, args), tj_element_type(type)));
}

/* The inputs are the op's. The zero points are as wide as the sums that they go into. */
static TypedValue compute_rescaled(Lowerer *l, const Step *step, const TypedValue *args)
{
    TypedValue a =
        tj_convert_number(l, args[0], step->flags & STEP_UNSIGNED, tj_element_type(args[3].type));
    a = tj_scale(l, tj_apply_int(l, INT_SUB, a, args[3]), args[1], args[2],
                 step->flags & STEP_ROUNDS_TWICE);
    a = tj_convert_number(l, a, false, tj_element_type(args[4].type));
    return tj_saturate(l, tj_apply_int(l, INT_ADD, a, args[4]),
                       (Number){step->element, step->flags & STEP_UNSIGNED_RESULT});
}

/* Operand `index` has a number for each channel, or one for all. */
static bool take_factors(Lowerer *l, const Operation *op, uint32_t index, TypeRef type,
                         const View *scaled, View *factors)
{
    Input input;
    TypedValue only;
    if (!tj_attr_is_true(l, tj_require_attr(l, op, "per_channel"))) {
        if (!tj_tosa_scalar(l, op, index, type, &only))
            return false;
        *factors = tj_scalar_view(l, only);
        return true;
    }
    if (!scaled->rank)
        return tj_op_error(l, "has no channels in a tensor of rank 0");
    if (!tj_tosa_input(l, op, index, 1, &input) ||
        !tj_tosa_check_element(l, input.view.element, type))
        return false;
    *factors = input.view;
    factors->sizes = &scaled->sizes[scaled->rank - 1];
    tj_tosa_agree(l, input.view.sizes[0], factors->sizes[0]);
    return true;
}

static bool take_wide_zero_point(Lowerer *l, const Operation *op, uint32_t index, Number number,
                                 View *view)
{
    TypedValue point;
    if (!check_integers(l, number.type) || !tj_tosa_zero_point(l, op, index, number.type, &point))
        return false;
    TypeRef wide = number.type->bits + number.is_unsigned <= 32 ? l->i32 : l->i64;
    *view = tj_scalar_view(l, tj_int_cast(l, point, wide, !number.is_unsigned));
    return true;
}

static bool lower_rescale(Lowerer *l, Operation *op)
{
    Input a;
    Number result;
    if (!tj_tosa_input(l, op, 0, ANY_RANK, &a) || !tj_tosa_result_number(l, op, &result))
        return false;
    a.is_unsigned |= tj_attr_is_true(l, tj_require_attr(l, op, "input_unsigned"));
    result.is_unsigned |= tj_attr_is_true(l, tj_require_attr(l, op, "output_unsigned"));
    bool is_wide = tj_attr_is_true(l, tj_require_attr(l, op, "scale32"));
    View views[5] = {a.view};
    Step step = {compute_rescaled, result.type, 0,
                 (rounding_flag(l, op) & tj_flag_if(is_wide, STEP_ROUNDS_TWICE)) |
                     tj_flag_if(a.is_unsigned, STEP_UNSIGNED) |
                     tj_flag_if(result.is_unsigned, STEP_UNSIGNED_RESULT)};
    return take_factors(l, op, 1, is_wide ? l->i32 : l->i16, &a.view, &views[1]) &&
           take_factors(l, op, 2, l->i8, &a.view, &views[2]) &&
           take_wide_zero_point(l, op, 3, (Number){a.view.element, a.is_unsigned}, &views[3]) &&
           take_wide_zero_point(l, op, 4, result, &views[4]) &&
           tj_tosa_map(l, op, tj_step_body(l, step, 16), views, 5);
}

enum { FRACTION_BITS = 7 };

/* The second input is the address of the table's middle. An i16 falls between two entries. */
static TypedValue compute_lookup(Lowerer *l, const Step *step, const TypedValue *args)
{
    TypeRef entry = args->type;
    TypedValue index = tj_int_cast(l, args[0], l->i64, true);
    if (entry == l->i8)
        return tj_load(l, entry, tj_ir_binary(&l->ir, OP_ADD, args[1].one, index.one), 0, 0);
    Value offset = with(l, with(l, index, INT_ASHR, FRACTION_BITS), INT_SHL, 1).one;
    Value address = tj_ir_binary(&l->ir, OP_ADD, args[1].one, offset);
    TypedValue low = tj_int_cast(l, tj_load(l, entry, address, 0, 0), step->element, true);
    TypedValue high = tj_int_cast(l, tj_load(l, entry, address, 2, 0), step->element, true);
    TypedValue fraction =
        with(l, tj_int_cast(l, args[0], step->element, true), INT_AND, (1 << FRACTION_BITS) - 1);
    TypedValue rise = tj_int_binary(l, INT_MUL, tj_int_binary(l, INT_SUB, high, low), fraction);
    return tj_int_binary(l, INT_ADD, with(l, low, INT_SHL, FRACTION_BITS), rise);
}

static bool lower_table(Lowerer *l, Operation *op)
{
    Input a, table;
    if (!tj_tosa_input(l, op, 0, ANY_RANK, &a) || !tj_tosa_dense_input(l, op, 1, 1, &table))
        return false;
    TypeRef entry = a.view.element;
    if ((entry != l->i8 && entry != l->i16) || a.is_unsigned)
        return tj_op_error(l, "takes signed integers of 8 or 16 bits");
    if (!tj_tosa_check_element(l, table.view.element, entry))
        return false;
    int64_t length = entry == l->i8 ? 256 : 513;
    tj_tosa_require(l, tj_has_value(l, table.view.sizes[0], length),
                    "needs a table of %ld entries, not %ld", tj_i64(l, length),
                    table.view.sizes[0]);
    Value middle =
        tj_offset_address(l, table.view.address, length / 2 * (int64_t)entry->size_bytes);
    Body body = tj_step_body(
        l, (Step){.compute = compute_lookup, .element = entry == l->i8 ? entry : l->i32}, 8);
    body.is_scalar = true;
    return tj_tosa_map(l, op, body, (View[]){a.view, tj_scalar_view(l, tj_typed(l->ptr, middle))},
                       2);
}

const OpDef tj_tosa_fixed_point_ops[] = {
    {"tosa.mul", tj_parse_tosa, lower_mul, 3, 0, 0},
    {"tosa.negate", tj_parse_tosa, lower_negate, 3, 0, 0},
    {"tosa.apply_scale", tj_parse_tosa_with_enums, lower_apply_scale, 3, 0, 0},
    {"tosa.rescale", tj_parse_tosa_with_enums, lower_rescale, 5, 0, 0},
    {"tosa.table", tj_parse_tosa, lower_table, 2, 0, 0},
    {0},
};
