/* Replaces arithmetic by a constant with cheaper ops. Narrow types divide by a 64-bit product. */
#include "ir/reciprocal.h"
#include "opt/passes.h"

static Value divide_unsigned(Graph *graph, Value x, uint64_t divisor)
{
    Type type = type_of(graph, x);
    unsigned bits = tj_type_bits(type);
    if (divisor >> (bits - 1)) {
        Value limit = tj_graph_const(graph, type, (int64_t)divisor);
        return tj_put_unary(graph, OP_ZEXT, type, tj_put_compare(graph, ICMP_UGE, x, limit));
    }
    Reciprocal r = tj_reciprocal(divisor, bits, bits);
    if (type != TY_I64) {
        Value wide = tj_put_unary(graph, OP_ZEXT, TY_I64, x);
        if (r.multiplier >> (64 - bits))
            wide =
                tj_put_constant(graph, OP_UMULH, wide, (int64_t)(r.multiplier << (64 - r.shift)));
        else
            wide = tj_put_constant(graph, OP_LSHR,
                                   tj_put_constant(graph, OP_MUL, wide, (int64_t)r.multiplier),
                                   r.shift);
        return tj_put_unary(graph, OP_TRUNC, type, wide);
    }
    Value high = tj_put_constant(graph, OP_UMULH, x, (int64_t)r.multiplier);
    if (!(r.multiplier >> 64))
        return tj_put_constant(graph, OP_LSHR, high, r.shift - 64);
    /* The multiplier's 65th bit adds x; halving first keeps the sum from overflowing. */
    Value half = tj_put_constant(graph, OP_LSHR, tj_put_binary(graph, OP_SUB, x, high), 1);
    return tj_put_constant(graph, OP_LSHR, tj_put_binary(graph, OP_ADD, half, high), r.shift - 65);
}

static Value divide_by_magnitude(Graph *graph, Value x, uint64_t divisor)
{
    Type type = type_of(graph, x);
    unsigned bits = tj_type_bits(type);
    if (!(divisor & (divisor - 1))) {
        unsigned shift = (unsigned)__builtin_ctzll(divisor);
        Value sign = shift == 1 ? x : tj_put_constant(graph, OP_ASHR, x, bits - 1);
        Value bias = tj_put_constant(graph, OP_LSHR, sign, bits - shift);
        return tj_put_constant(graph, OP_ASHR, tj_put_binary(graph, OP_ADD, x, bias), shift);
    }
    Reciprocal r = tj_reciprocal(divisor, bits - 1, bits);
    Value floor;
    if (type == TY_I64) {
        floor = tj_put_constant(graph, OP_SMULH, x, (int64_t)r.multiplier);
        if (r.multiplier >> 63)
            floor = tj_put_binary(graph, OP_ADD, floor, x);
        floor = tj_put_constant(graph, OP_ASHR, floor, r.shift - 64);
    } else {
        floor = tj_put_unary(graph, OP_SEXT, TY_I64, x);
        floor = tj_put_constant(graph, OP_MUL, floor, (int64_t)r.multiplier);
        floor =
            tj_put_unary(graph, OP_TRUNC, type, tj_put_constant(graph, OP_ASHR, floor, r.shift));
    }
    return tj_put_binary(graph, OP_SUB, floor, tj_put_constant(graph, OP_ASHR, x, bits - 1));
}

/* The last quotient, since a remainder of the same operands often follows it. */
typedef struct Quotient {
    Value dividend, divisor, value;
    bool is_signed;
} Quotient;

static Value expand_division(Graph *graph, Op op, int64_t divisor, Quotient *last)
{
    bool is_signed = op.code == OP_SDIV || op.code == OP_SREM;
    bool is_negative = is_signed && divisor < 0;
    uint64_t magnitude = is_negative ? 0 - (uint64_t)divisor : tj_zero_extend(op.type, divisor);
    if (magnitude < 2 || (!is_signed && !(magnitude & (magnitude - 1))))
        return 0;
    if (last->dividend != op.a || last->divisor != op.b || last->is_signed != is_signed)
        *last = (Quotient){op.a, op.b,
                           is_signed ? divide_by_magnitude(graph, op.a, magnitude)
                                     : divide_unsigned(graph, op.a, magnitude),
                           is_signed};
    if (op.code == OP_SREM || op.code == OP_UREM)
        return tj_put_binary(graph, OP_SUB, op.a,
                             tj_put_constant(graph, OP_MUL, last->value, (int64_t)magnitude));
    return is_negative
               ? tj_put_binary(graph, OP_SUB, tj_graph_const(graph, op.type, 0), last->value)
               : last->value;
}

/* Both targets add a shifted register in one cycle, and multiply in three. */
static Value expand_multiplication(Graph *graph, Op op, int64_t factor)
{
    if (factor != 3 && factor != 5 && factor != 9)
        return 0;
    return tj_put_binary(graph, OP_ADD, op.a, tj_put_constant(graph, OP_MUL, op.a, factor - 1));
}

bool tj_opt_expand(Graph *graph)
{
    Reachable reachable;
    if (!tj_find_reachable(graph, &reachable))
        return false;
    bool changed = false;
    for (uint32_t i = 0; i < reachable.count; i++) {
        Quotient last = {0};
        FOR_EACH_OP (graph, reachable.blocks[i], value) {
            int64_t constant;
            Opcode code = op_at(graph, value)->code;
            if ((code != OP_MUL && (code < OP_SDIV || code > OP_UREM)) ||
                !is_const(graph, operand(graph, value, 1), &constant))
                continue;
            visit_operands(graph, value, keep_operand, NULL);
            Op op = *op_at(graph, value);
            graph->cursor = value;
            Value result = op.code == OP_MUL ? expand_multiplication(graph, op, constant)
                                             : expand_division(graph, op, constant, &last);
            if (result)
                replace_op(graph, value, result);
            changed |= result != 0;
        }
    }
    return changed;
}
