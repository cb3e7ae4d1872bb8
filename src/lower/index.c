/* Division that rounds as affine maps do, and lists that mix constants with index values. */
#include "lower/index.h"

/* The exponent if `value` is a constant power of two, else -1. */
static int constant_log2(const Lowerer *l, Value value)
{
    int64_t bits;
    if (!tj_is_const(l, value, &bits) || bits <= 0 || (bits & (bits - 1)) != 0)
        return -1;
    return __builtin_ctzll((uint64_t)bits);
}

Value tj_index_floor_div(Lowerer *l, Value a, Value divisor)
{
    IrBuilder *b = &l->ir;
    int shift = constant_log2(l, divisor);
    if (shift >= 0)
        return tj_ir_binary(b, OP_ASHR, a, tj_i64(l, shift));
    /* For a negative dividend, floor(a / d) is ~(~a / d). */
    Value sign = tj_ir_binary(b, OP_ASHR, a, tj_i64(l, 63));
    Value quotient = tj_ir_binary(b, OP_SDIV, tj_ir_binary(b, OP_XOR, a, sign), divisor);
    return tj_ir_binary(b, OP_XOR, quotient, sign);
}

Value tj_index_ceil_div(Lowerer *l, Value a, Value divisor)
{
    IrBuilder *b = &l->ir;
    Value is_positive = tj_index_compare(l, ICMP_SGT, a, tj_i64(l, 0));
    Value one_if_positive = tj_ir_unary(b, OP_ZEXT, TY_I64, is_positive);
    Value quotient = tj_ir_binary(b, OP_SDIV, tj_index_sub(l, a, one_if_positive), divisor);
    return tj_index_add(l, quotient, one_if_positive);
}

Value tj_index_mod(Lowerer *l, Value a, Value divisor)
{
    IrBuilder *b = &l->ir;
    if (constant_log2(l, divisor) >= 0)
        return tj_ir_binary(b, OP_AND, a, tj_index_sub(l, divisor, tj_i64(l, 1)));
    Value remainder = tj_ir_binary(b, OP_SREM, a, divisor);
    Value sign = tj_ir_binary(b, OP_ASHR, remainder, tj_i64(l, 63));
    return tj_index_add(l, remainder, tj_ir_binary(b, OP_AND, sign, divisor));
}

bool tj_check_indices(Lowerer *l, TypedValues values)
{
    for (uint32_t i = 0; i < values.count; i++)
        if (values.at[i].type != l->index)
            return tj_op_error(l, "needs an index, not %s", tj_type_text(l, values.at[i].type));
    return true;
}

bool tj_require_operands(Lowerer *l, const Operation *op, uint32_t count)
{
    return op->operands.count >= count ||
           tj_op_error(l, "needs at least %u operands, but has %u", count, op->operands.count);
}

bool tj_take_numbers(Lowerer *l, const Operation *op, const char *attr, MixedCursor *cursor,
                     Ints *numbers)
{
    if (op->is_generic)
        return tj_attr_ints(l, tj_require_attr(l, op, attr), numbers);
    numbers->count = (uint32_t)op->numbers.at[cursor->number];
    numbers->at = op->numbers.at + cursor->number + 1;
    cursor->number += numbers->count + 1;
    return true;
}

bool tj_take_mixed_list(Lowerer *l, const Operation *op, const char *attr, MixedCursor *cursor,
                        MixedList *list)
{
    Ints ints;
    if (!tj_take_numbers(l, op, attr, cursor, &ints))
        return false;
    *list = (MixedList){ints.at, TJ_NEW(&l->local, Value, ints.count), ints.count};
    if (!list->values)
        return false;
    for (uint32_t i = 0; i < ints.count; i++) {
        if (ints.at[i] != DYNAMIC) {
            list->values[i] = tj_i64(l, ints.at[i]);
            continue;
        }
        if (!tj_require_operands(l, op, cursor->operand + 1))
            return false;
        const TypedValue *operand = &op->operands.at[cursor->operand++];
        if (!tj_check_indices(l, (TypedValues){operand, 1}))
            return false;
        list->values[i] = operand->one;
    }
    return true;
}
