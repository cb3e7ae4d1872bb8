/* Identities that look deeper than ir/fold.c does, or that make new ops. Each leaves fewer ops
 * between a value and its inputs, so applying them again and again ends. */
#include "opt/simplify.h"

enum { MAX_BITS_DEPTH = 3 };

static uint64_t all_bits(Type type)
{
    return tj_zero_extend(type, -1);
}

/* The bits that can be set. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_BITS_DEPTH deep
static uint64_t possible_bits(const Graph *graph, Value value, unsigned depth)
{
    const Op *op = op_at(graph, value);
    uint64_t all = all_bits(op->type);
    int64_t amount;
    if (op->code == OP_CONST)
        return all & (uint64_t)tj_const_bits(op);
    if (depth == MAX_BITS_DEPTH)
        return all;
    switch (op->code) {
    case OP_ZEXT:
    case OP_TRUNC: return all & possible_bits(graph, operand(graph, value, 0), depth + 1);
    case OP_AND:
        return possible_bits(graph, operand(graph, value, 0), depth + 1) &
               possible_bits(graph, operand(graph, value, 1), depth + 1);
    case OP_OR:
    case OP_XOR:
        return possible_bits(graph, operand(graph, value, 0), depth + 1) |
               possible_bits(graph, operand(graph, value, 1), depth + 1);
    case OP_SHL:
    case OP_LSHR: {
        if (!is_const(graph, operand(graph, value, 1), &amount))
            return all;
        uint64_t bits = possible_bits(graph, operand(graph, value, 0), depth + 1);
        return all & (op->code == OP_SHL ? bits << (amount & 63) : bits >> (amount & 63));
    }
    default: return all;
    }
}

static bool is_non_negative(const Graph *graph, Value value)
{
    return possible_bits(graph, value, 0) <= all_bits(type_of(graph, value)) >> 1;
}

/* Of `value`, only `needed` bits matter: an operand that alone gives those, or 0. */
static Value sole_contributor(const Graph *graph, Value value, uint64_t needed)
{
    const Op *op = op_at(graph, value);
    int64_t mask;
    if (is_with_const(graph, value, OP_AND, &mask))
        return needed & ~(uint64_t)mask ? 0 : operand(graph, value, 0);
    if (op->code != OP_OR && op->code != OP_XOR)
        return 0;
    for (unsigned i = 0; i < 2; i++)
        if (!(possible_bits(graph, operand(graph, value, i), 1) & needed))
            return operand(graph, value, !i);
    return 0;
}

/* (x code c1) code c2, where the constants combine. */
static Value combine_constants(Graph *graph, Op op)
{
    int64_t inner;
    if (!is_with_const(graph, op.a, op.code, &inner))
        return 0;
    Value constant = tj_put_binary(graph, op.code, op_at(graph, op.a)->b, op.b);
    /* A counter must still be known not to wrap once `repeat` has added its steps together. */
    int64_t both;
    int64_t outer = tj_const_bits(op_at(graph, op.b));
    bool is_exact =
        op.code == OP_ADD && is_const(graph, constant, &both) && (__int128)inner + outer == both;
    return tj_put(graph,
                  (Op){.code = op.code,
                       .type = op.type,
                       .aux = is_exact ? op.aux & op_at(graph, op.a)->aux & WRAP_NO_SIGNED : 0,
                       .a = op_at(graph, op.a)->a,
                       .b = constant});
}

static Value simplify_and(Graph *graph, Op op, uint64_t mask)
{
    uint64_t possible = possible_bits(graph, op.a, 0);
    if (!(possible & ~mask))
        return op.a;
    if (!(possible & mask))
        return tj_graph_const(graph, op.type, 0);
    Value part = sole_contributor(graph, op.a, mask & all_bits(op.type));
    if (part)
        return tj_put_binary(graph, OP_AND, part, op.b);
    const Op *a = op_at(graph, op.a);
    if (a->code == OP_SEXT && mask == all_bits(type_of(graph, a->a)))
        return tj_put_unary(graph, OP_ZEXT, op.type, a->a);
    if (a->code == OP_ZEXT || a->code == OP_SEXT) {
        const Op *narrow = op_at(graph, resolve(graph, a->a));
        if (narrow->code == OP_TRUNC && type_of(graph, narrow->a) >= op.type &&
            !(mask & ~all_bits(narrow->type)))
            return tj_put_binary(graph, OP_AND, tj_put_unary(graph, OP_TRUNC, op.type, narrow->a),
                                 op.b);
    }
    return combine_constants(graph, op);
}

static Value simplify_shift(Graph *graph, Op op, unsigned amount)
{
    int64_t inner;
    int64_t width = tj_type_bits(op.type);
    if (op.code == OP_ASHR && is_non_negative(graph, op.a))
        return tj_put_binary(graph, OP_LSHR, op.a, op.b);
    if (is_with_const(graph, op.a, op.code, &inner) && inner + amount < width) {
        op.aux &= op_at(graph, op.a)->aux;
        op.a = operand(graph, op.a, 0);
        op.b = tj_graph_const(graph, op.type, inner + amount);
        return tj_put(graph, op);
    }
    if (op.code == OP_SHL && op.type == TY_I64 && is_with_const(graph, op.a, OP_MUL, &inner))
        return tj_put_constant(graph, OP_MUL, op_at(graph, op.a)->a,
                               (int64_t)((uint64_t)inner << amount));
    if (op.code != OP_LSHR)
        return 0;
    if (is_with_const(graph, op.a, OP_SHL, &inner) && inner == amount)
        return tj_put_constant(graph, OP_AND, op_at(graph, op.a)->a,
                               (int64_t)(all_bits(op.type) >> amount));
    Value part = sole_contributor(graph, op.a, all_bits(op.type) >> amount << amount);
    return part ? tj_put_binary(graph, OP_LSHR, part, op.b) : 0;
}

static bool is_extension_of(const Graph *graph, Value value, Type type)
{
    const Op *op = op_at(graph, value);
    return (op->code == OP_SEXT || op->code == OP_ZEXT) && type_of(graph, op->a) == type;
}

/* C computes in int whatever it stores in less. An extension costs an instruction and a truncation
 * none, so it pays to compute in the narrow type where only low bits feed the low bits. */
static Value simplify_truncation(Graph *graph, Op op)
{
    Value part = sole_contributor(graph, op.a, all_bits(op.type));
    if (part)
        return tj_put_unary(graph, OP_TRUNC, op.type, part);
    Op wide = *op_at(graph, op.a);
    bool is_low = (wide.code >= OP_ADD && wide.code <= OP_MUL) ||
                  (wide.code >= OP_AND && wide.code <= OP_XOR);
    if (!is_low || op.type == TY_I1 ||
        (!is_extension_of(graph, resolve(graph, wide.a), op.type) &&
         !is_extension_of(graph, resolve(graph, wide.b), op.type)))
        return 0;
    Value a = tj_put_unary(graph, OP_TRUNC, op.type, wide.a);
    return tj_put_binary(graph, wide.code, a, tj_put_unary(graph, OP_TRUNC, op.type, wide.b));
}

static Value simplify_extension(Graph *graph, Op op)
{
    const Op *a = op_at(graph, op.a);
    if (op.code == OP_SEXT)
        return a->code != OP_LOAD && a->code != OP_PARAM && is_non_negative(graph, op.a)
                   ? tj_put_unary(graph, OP_ZEXT, op.type, op.a)
                   : 0;
    if (a->code != OP_TRUNC)
        return 0;
    Value source = operand(graph, op.a, 0);
    if (possible_bits(graph, source, 0) & ~all_bits(a->type))
        return 0;
    return tj_put_unary(graph, type_of(graph, source) < op.type ? OP_ZEXT : OP_TRUNC, op.type,
                        source);
}

static Value simplify_subtraction(Graph *graph, Op op)
{
    if (op_at(graph, op.a)->code == OP_ADD) {
        for (unsigned i = 0; i < 2; i++)
            if (operand(graph, op.a, i) == op.b)
                return operand(graph, op.a, !i);
    }
    if (op_at(graph, op.b)->code == OP_SUB && operand(graph, op.b, 0) == op.a)
        return operand(graph, op.b, 1);
    return 0;
}

static bool is_width_less(const Graph *graph, Value difference, Value amount, int64_t width)
{
    int64_t first;
    int64_t second;
    if (is_const(graph, difference, &first))
        return is_const(graph, amount, &second) && first == width - (second & 63);
    return op_at(graph, difference)->code == OP_SUB && operand(graph, difference, 1) == amount &&
           is_const(graph, operand(graph, difference, 0), &first) && first == width;
}

/* x << n | x >> (width - n) */
static Value find_rotation(Graph *graph, Op op)
{
    bool is_left_first = op_at(graph, op.a)->code == OP_SHL;
    Value left = is_left_first ? op.a : op.b;
    Value right = is_left_first ? op.b : op.a;
    if (op_at(graph, left)->code != OP_SHL || op_at(graph, right)->code != OP_LSHR ||
        op.type < TY_I32 || operand(graph, left, 0) != operand(graph, right, 0))
        return 0;
    Value up = operand(graph, left, 1);
    Value down = operand(graph, right, 1);
    int64_t width = tj_type_bits(op.type);
    return is_width_less(graph, up, down, width) || is_width_less(graph, down, up, width)
               ? tj_put_binary(graph, OP_ROTR, operand(graph, left, 0), down)
               : 0;
}

static bool is_extended_bit(const Graph *graph, Value value)
{
    return op_at(graph, value)->code == OP_ZEXT && type_of(graph, op_at(graph, value)->a) == TY_I1;
}

/* AND, OR or XOR of two values that are not constants. */
static Value simplify_logic(Graph *graph, Op op)
{
    if (op.type == TY_I1)
        return op.code == OP_XOR ? 0 : tj_join_compares(graph, op.code, op.a, op.b);
    if (is_extended_bit(graph, op.a) && is_extended_bit(graph, op.b))
        return tj_put_unary(
            graph, OP_ZEXT, op.type,
            tj_put_binary(graph, op.code, op_at(graph, op.a)->a, op_at(graph, op.b)->a));
    return op.code == OP_OR ? find_rotation(graph, op) : 0;
}

static Value simplify_equality(Graph *graph, Op op, int64_t constant)
{
    Op a = *op_at(graph, op.a);
    int64_t inner;
    if (tj_zero_extend(a.type, constant) & ~possible_bits(graph, op.a, 0))
        return tj_graph_const(graph, TY_I1, op.aux == ICMP_NE);
    if (constant)
        return 0;
    if (a.code == OP_SUB || a.code == OP_XOR)
        return tj_put_compare(graph, op.aux, a.a, a.b);
    if (is_with_const(graph, op.a, OP_SREM, &inner) && inner > 0 && !(inner & (inner - 1)))
        return tj_put_compare(graph, op.aux, tj_put_constant(graph, OP_AND, a.a, inner - 1), op.b);

    return 0;
}

/* Loads extend for nothing, so they stay. */
static Value narrow_compare(Graph *graph, Op op, int64_t constant)
{
    const Op *a = op_at(graph, op.a);
    if (a->code != OP_ZEXT && a->code != OP_SEXT)
        return 0;
    Value source = resolve(graph, a->a);
    Type type = type_of(graph, source);
    int64_t fitted = a->code == OP_ZEXT ? (int64_t)tj_zero_extend(type, constant)
                                        : tj_sign_extend(type, constant);
    if (fitted != constant || type == TY_I1 || op_at(graph, source)->code == OP_LOAD)
        return 0;
    if (a->code == OP_ZEXT && op.aux >= ICMP_SLT && op.aux <= ICMP_SGE)
        op.aux += ICMP_ULT - ICMP_SLT;
    return tj_put_compare(graph, op.aux, source, tj_graph_const(graph, type, constant));
}

static bool is_never_null(const Graph *graph, const Op *op)
{
    return op->code == OP_SLOT ||
           (op->code == OP_SYMBOL &&
            !(graph->builder.module->symbols.at[op->b].flags & SYMBOL_OPTIONAL));
}

static Value simplify_compare(Graph *graph, Op op, int64_t constant)
{
    Op a = *op_at(graph, op.a);
    int64_t if_true;
    int64_t if_false;
    if (a.code == OP_SELECT && is_const(graph, resolve(graph, a.b), &if_true) &&
        is_const(graph, resolve(graph, a.c), &if_false)) {
        Value first = tj_put_compare(graph, op.aux, a.b, op.b);
        if (op_at(graph, first)->b == op_at(graph, tj_put_compare(graph, op.aux, a.c, op.b))->b)
            return first;
        return op_at(graph, first)->b ? resolve(graph, a.a)
                                      : tj_put_constant(graph, OP_XOR, a.a, 1);
    }
    Value narrowed = narrow_compare(graph, op, constant);
    if (narrowed || op.aux > ICMP_NE)
        return narrowed;
    if (!constant && is_never_null(graph, &a))
        return tj_graph_const(graph, TY_I1, op.aux == ICMP_NE);
    return simplify_equality(graph, op, constant);
}

static Value simplify_select(Graph *graph, Op op)
{
    int64_t if_true;
    int64_t if_false;
    if (is_with_const(graph, op.a, OP_XOR, &if_true))
        return tj_put(graph, (Op){.code = OP_SELECT,
                                  .type = op.type,
                                  .a = op_at(graph, op.a)->a,
                                  .b = op.c,
                                  .c = op.b});
    if (op_at(graph, op.b)->code == OP_UNDEF || op_at(graph, op.c)->code == OP_UNDEF)
        return op_at(graph, op.b)->code == OP_UNDEF ? op.c : op.b;
    if (!tj_type_is_int(op.type) || !is_const(graph, op.b, &if_true))
        return 0;
    if (op.type == TY_I1 && if_true)
        return tj_put_binary(graph, OP_OR, op.a, op.c);
    if (is_const(graph, op.c, &if_false) && !if_true && tj_zero_extend(op.type, if_false) == 1)
        return tj_put_unary(graph, OP_ZEXT, op.type, tj_put_constant(graph, OP_XOR, op.a, 1));
    return 0;
}

static Value simplify_with_constant(Graph *graph, Op op, int64_t constant)
{
    switch (op.code) {
    case OP_AND: return simplify_and(graph, op, (uint64_t)constant);
    case OP_OR:
    case OP_MUL: return combine_constants(graph, op);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return simplify_shift(graph, op, constant & 63);
    case OP_ICMP: return simplify_compare(graph, op, constant);
    case OP_SDIV:
    case OP_SREM:
        return constant > 0 && is_non_negative(graph, op.a)
                   ? tj_put_binary(graph, op.code == OP_SDIV ? OP_UDIV : OP_UREM, op.a, op.b)
                   : 0;
    default: return 0;
    }
}

Value tj_simplify_algebra(Graph *graph, Value value)
{
    Op op = *op_at(graph, value);
    int64_t constant;
    switch (op.code) {
    case OP_ADD: return 0;
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return is_const(graph, op.b, &constant) ? simplify_with_constant(graph, op, constant)
                                                : simplify_logic(graph, op);
    case OP_SUB: return simplify_subtraction(graph, op);
    case OP_SELECT: return simplify_select(graph, op);
    case OP_TRUNC: return simplify_truncation(graph, op);
    case OP_SEXT:
    case OP_ZEXT: return simplify_extension(graph, op);
    case OP_FNEG:
    case OP_FREEZE:
    case OP_BITCAST: return 0;
    default:
        return is_const(graph, op.b, &constant) ? simplify_with_constant(graph, op, constant) : 0;
    }
}
