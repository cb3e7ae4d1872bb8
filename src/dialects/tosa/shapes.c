/* Values of the type !tosa.shape, whose parts are its numbers. Those of constants fold. */
#include "dialects/tosa/tosa.h"
#include "mlir/held_types.h"

TypedValue tj_shape_value(Lowerer *l, const Value *numbers, uint32_t length)
{
    if (length > MAX_PARTS)
        tj_refuse(l, "cannot have a shape of more than %d numbers", MAX_PARTS);
    TypeRef type = tj_failed(l->diag) ? NULL : tj_type_shape(l, length);
    return type ? tj_typed_of_parts(l, type, numbers) : tj_undef(l, l->i64);
}

static bool give(Lowerer *l, Operation *op, const Value *numbers, uint32_t length)
{
    return (op->result_types.count || tj_op_error(l, "has a result")) &&
           tj_result(l, op, tj_shape_value(l, numbers, length));
}

/* Operand `index`, of any length. */
static Value *take_shape(Lowerer *l, const Operation *op, uint32_t index, uint32_t *length)
{
    TypeRef type = op->operands.at[index].type;
    *length = tj_is_shape(type) ? type->num_parts : 1;
    return tj_tosa_shape(l, op, index, *length);
}

static bool lower_const_shape(Lowerer *l, Operation *op)
{
    Ints ints;
    if (!tj_attr_ints(l, tj_require_attr(l, op, "values"), &ints))
        return false;
    Value numbers[MAX_PARTS];
    for (uint32_t i = 0; i < ints.count && i < MAX_PARTS; i++)
        numbers[i] = tj_i64(l, ints.at[i]);
    /* Before MLIR 22, an empty shape had one value all the same. */
    TypeRef type = tj_result_type(l, op);
    return give(l, op, numbers, ints.count == 1 && !type->num_parts ? 0 : ints.count);
}

static bool lower_dim(Lowerer *l, Operation *op)
{
    Input a;
    uint32_t axis;
    return tj_tosa_input(l, op, 0, ANY_RANK, &a) && tj_tosa_axis(l, op, a.view.rank, &axis) &&
           give(l, op, &a.view.sizes[axis], 1);
}

/* The row's code is an IntOp. */
static bool lower_binary(Lowerer *l, Operation *op)
{
    uint32_t length;
    Value *a = take_shape(l, op, 0, &length);
    Value *b = tj_tosa_shape(l, op, 1, length);
    IntOp code = op->def->code;
    for (uint32_t i = 0; a && b && i < length; i++) {
        if (code == INT_UDIV || code == INT_CEIL_UDIV || code == INT_UREM) {
            tj_tosa_require_within(l, a[i], 0, INT64_MAX, "cannot divide %ld");
            tj_tosa_require_within(l, b[i], 1, INT64_MAX, "cannot divide by %ld");
        }
        a[i] = tj_int_binary(l, code, tj_typed(l->i64, a[i]), tj_typed(l->i64, b[i])).one;
    }
    return a && b && give(l, op, a, length);
}

typedef enum Exponent { POWER_OF_TWO, LOG2_FLOOR, LOG2_CEIL } Exponent;

static Value exponent_of(Lowerer *l, Exponent code, TypedValue a)
{
    if (code == POWER_OF_TWO) {
        tj_tosa_require_within(l, a.one, 0, 62, "cannot raise two to the power %ld");
        return tj_int_binary(l, INT_SHL, integer(l, a, 1), a).one;
    }
    tj_tosa_require_within(l, a.one, 1, INT64_MAX, "cannot take the logarithm of %ld");
    TypedValue zeros = tj_int_unary(l, INT_CTLZ, with(l, a, INT_SUB, code == LOG2_CEIL));
    return tj_index_sub(l, tj_i64(l, code == LOG2_CEIL ? 64 : 63), zeros.one);
}

static bool lower_exponent(Lowerer *l, Operation *op)
{
    uint32_t length;
    Value *a = take_shape(l, op, 0, &length);
    for (uint32_t i = 0; a && i < length; i++)
        a[i] = exponent_of(l, op->def->code, tj_typed(l->i64, a[i]));
    return a && give(l, op, a, length);
}

static bool lower_concat_shape(Lowerer *l, Operation *op)
{
    Value numbers[2 * MAX_PARTS];
    uint32_t total = 0;
    for (uint32_t i = 0, length; i < op->operands.count && total <= MAX_PARTS;
         i++, total += length) {
        const Value *piece = take_shape(l, op, i, &length);
        if (!piece)
            return false;
        memcpy(numbers + total, piece, length * sizeof *piece);
    }
    return give(l, op, numbers, total);
}

static bool lower_slice_shape(Lowerer *l, Operation *op)
{
    uint32_t length;
    TypedValue start, size;
    const Value *whole = take_shape(l, op, 0, &length);
    TypeRef type = tj_result_type(l, op);
    if (!whole || !tj_tosa_scalar(l, op, 1, l->i32, &start) ||
        !tj_tosa_scalar(l, op, 2, l->i32, &size))
        return false;
    if (!tj_is_shape(type) || type->num_parts > length)
        return tj_op_error(l, "gives a shape of at most %u numbers, not %s", length,
                           tj_type_text(l, type));
    uint32_t count = type->num_parts;
    Value first = tj_int_cast(l, start, l->i64, true).one;
    tj_tosa_require_within(l, tj_int_cast(l, size, l->i64, true).one, count, count,
                           "has a size of %ld, which is not that of its result");
    tj_tosa_require_within(l, first, 0, length - count, "cannot start at %ld");
    Value *numbers = tj_new_values(l, count);
    for (uint32_t i = 0; i < count; i++) {
        numbers[i] = whole[i];
        for (uint32_t k = 1; k <= length - count; k++)
            numbers[i] = tj_ir_select(&l->ir, tj_has_value(l, first, k), whole[i + k], numbers[i]);
    }
    return give(l, op, numbers, count);
}

const OpDef tj_tosa_shape_ops[] = {
    {"tosa.const_shape", tj_parse_tosa, lower_const_shape, 0, 0, 0},
    {"tosa.dim", tj_parse_tosa, lower_dim, 1, 0, 0},
    {"tosa.add_shape", tj_parse_tosa, lower_binary, 2, 0, INT_ADD},
    {"tosa.sub_shape", tj_parse_tosa, lower_binary, 2, 0, INT_SUB},
    {"tosa.mul_shape", tj_parse_tosa, lower_binary, 2, 0, INT_MUL},
    {"tosa.div_floor_shape", tj_parse_tosa, lower_binary, 2, 0, INT_UDIV},
    {"tosa.div_ceil_shape", tj_parse_tosa, lower_binary, 2, 0, INT_CEIL_UDIV},
    {"tosa.mod_shape", tj_parse_tosa, lower_binary, 2, 0, INT_UREM},
    {"tosa.max_shape", tj_parse_tosa, lower_binary, 2, 0, INT_SMAX},
    {"tosa.min_shape", tj_parse_tosa, lower_binary, 2, 0, INT_SMIN},
    {"tosa.exp2_shape", tj_parse_tosa, lower_exponent, 1, 0, POWER_OF_TWO},
    {"tosa.log2_floor_shape", tj_parse_tosa, lower_exponent, 1, 0, LOG2_FLOOR},
    {"tosa.log2_ceil_shape", tj_parse_tosa, lower_exponent, 1, 0, LOG2_CEIL},
    {"tosa.concat_shape", tj_parse_tosa, lower_concat_shape, VARIADIC, 0, 0},
    {"tosa.slice_shape", tj_parse_tosa, lower_slice_shape, 3, 0, 0},
    {0},
};
