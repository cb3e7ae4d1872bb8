/* Division that rounds as affine maps do, and lists that mix constants with index values. */
#include "read/loops/index.h"

/* The exponent if `value` is a constant power of two, else -1. */
static int constant_log2(const Reader *r, Value value)
{
    int64_t bits;
    if (!tj_is_const(r, value, &bits) || bits <= 0 || (bits & (bits - 1)) != 0)
        return -1;
    return __builtin_ctzll((uint64_t)bits);
}

Value tj_index_floor_div(Reader *r, Value a, Value divisor)
{
    Builder *b = &r->builder;
    int shift = constant_log2(r, divisor);
    if (shift >= 0)
        return tj_build_binary(b, OP_ASHR, a, tj_i64(r, shift));
    /* For a negative dividend, floor(a / d) is ~(~a / d). */
    Value sign = tj_build_binary(b, OP_ASHR, a, tj_i64(r, 63));
    Value quotient = tj_build_binary(b, OP_SDIV, tj_build_binary(b, OP_XOR, a, sign), divisor);
    return tj_build_binary(b, OP_XOR, quotient, sign);
}

Value tj_index_ceil_div(Reader *r, Value a, Value divisor)
{
    Builder *b = &r->builder;
    Value is_positive = tj_index_compare(r, ICMP_SGT, a, tj_i64(r, 0));
    Value one_if_positive = tj_build_unary(b, OP_ZEXT, TY_I64, is_positive);
    Value quotient = tj_build_binary(b, OP_SDIV, tj_index_sub(r, a, one_if_positive), divisor);
    return tj_index_add(r, quotient, one_if_positive);
}

Value tj_index_mod(Reader *r, Value a, Value divisor)
{
    Builder *b = &r->builder;
    if (constant_log2(r, divisor) >= 0)
        return tj_build_binary(b, OP_AND, a, tj_index_sub(r, divisor, tj_i64(r, 1)));
    Value remainder = tj_build_binary(b, OP_SREM, a, divisor);
    Value sign = tj_build_binary(b, OP_ASHR, remainder, tj_i64(r, 63));
    return tj_index_add(r, remainder, tj_build_binary(b, OP_AND, sign, divisor));
}

bool tj_check_indices(Reader *r, Vals values)
{
    for (uint32_t i = 0; i < values.count; i++)
        if (values.at[i].type != r->index)
            return tj_op_error(r, "needs an index, not %s", tj_type_text(r, values.at[i].type));
    return true;
}

bool tj_require_operands(Reader *r, const Operation *op, uint32_t count)
{
    return op->operands.count >= count ||
           tj_op_error(r, "needs at least %u operands, but has %u", count, op->operands.count);
}

static bool parse_mixed_item(Reader *r, Operation *op)
{
    int64_t number = DYNAMIC;
    if (*r->at != '%')
        return tj_parse_int(r, &number) && tj_add_number(r, op, number);
    return tj_parse_operand(r, op) && tj_resolve(r, op, op->operands.count - 1, r->index) &&
           tj_add_number(r, op, number);
}

bool tj_parse_mixed_list(Reader *r, Operation *op, char opener)
{
    char closer = opener == '[' ? ']' : ')';
    uint32_t header = op->numbers.count;
    if (!tj_expect(r, opener) || !tj_add_number(r, op, 0))
        return false;
    if (tj_eat(r, closer))
        return true;
    do {
        if (!parse_mixed_item(r, op))
            return false;
        op->numbers.at[header]++;
    } while (tj_eat(r, ','));
    return tj_expect(r, closer);
}

bool tj_take_numbers(Reader *r, const Operation *op, const char *attr, MixedCursor *cursor,
                     Ints *numbers)
{
    if (op->is_generic)
        return tj_attr_ints(r, tj_require_attr(r, op, attr), numbers);
    numbers->count = (uint32_t)op->numbers.at[cursor->number];
    numbers->at = op->numbers.at + cursor->number + 1;
    cursor->number += numbers->count + 1;
    return true;
}

bool tj_take_mixed_list(Reader *r, const Operation *op, const char *attr, MixedCursor *cursor,
                        MixedList *list)
{
    Ints ints;
    if (!tj_take_numbers(r, op, attr, cursor, &ints))
        return false;
    *list = (MixedList){ints.at, TJ_NEW(&r->local, Value, ints.count), ints.count};
    if (!list->values)
        return false;
    for (uint32_t i = 0; i < ints.count; i++) {
        if (ints.at[i] != DYNAMIC) {
            list->values[i] = tj_i64(r, ints.at[i]);
            continue;
        }
        if (!tj_require_operands(r, op, cursor->operand + 1))
            return false;
        const Val *operand = &op->operands.at[cursor->operand++];
        if (!tj_check_indices(r, (Vals){operand, 1}))
            return false;
        list->values[i] = operand->one;
    }
    return true;
}
