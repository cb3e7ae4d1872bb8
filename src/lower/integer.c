/* Integer ops of any width. One of up to 64 bits computes in its part's type, with its operands
 * extended first where their upper bits matter. The compound ops are built from the plain ones. */
#include "lower/lower.h"

static Type work_type(TypeRef type)
{
    return type->machine == TY_I1 ? TY_I8 : type->machine;
}

/* The low `bits` of `value`, extended to `type`, which is at least as wide as it. */
static Value extend(Lowerer *l, Value value, unsigned bits, Type type, bool is_signed)
{
    IrBuilder *b = &l->ir;
    bool is_exact = bits == tj_type_bits(tj_ir_type(b, value));
    value = tj_ir_unary(b, is_signed && is_exact ? OP_SEXT : OP_ZEXT, type, value);
    if (is_exact)
        return value;
    if (!is_signed)
        return tj_ir_binary(b, OP_AND, value,
                            tj_ir_const(b, type, (int64_t)(UINT64_MAX >> (64 - bits))));
    Value unused = tj_ir_const(b, type, tj_type_bits(type) - bits);
    return tj_ir_binary(b, OP_ASHR, tj_ir_binary(b, OP_SHL, value, unused), unused);
}

static Value extended(Lowerer *l, TypedValue a, Type type, bool is_signed)
{
    return extend(l, a.one, a.type->bits, type, is_signed);
}

static TypedValue truncated(Lowerer *l, TypeRef type, Value value)
{
    return tj_typed(type, tj_ir_unary(&l->ir, OP_TRUNC, type->machine, value));
}

Value tj_int_word(Lowerer *l, TypedValue a, uint32_t index, bool is_signed)
{
    uint32_t last = a.type->num_parts - 1;
    if (index < last)
        return a.many[index];
    if (index > last && !is_signed)
        return tj_i64(l, 0);
    Value top = extend(l, tj_parts(&a)[last], a.type->bits - last * 64, TY_I64, is_signed);
    return index == last ? top : tj_ir_binary(&l->ir, OP_ASHR, top, tj_i64(l, 63));
}

TypedValue tj_int_const(Lowerer *l, TypeRef type, int64_t value)
{
    TypedValue constant;
    Value *parts = tj_new_typed(l, &constant, type);
    for (uint32_t i = 0; parts && i < type->num_parts; i++)
        parts[i] = tj_ir_const(&l->ir, type->parts[i].type, i ? value >> 63 : value);
    return constant;
}

TypedValue tj_int_cast(Lowerer *l, TypedValue a, TypeRef type, bool is_signed)
{
    if (type->num_parts == 1)
        return type->bits <= a.type->bits
                   ? truncated(l, type, tj_parts(&a)[0])
                   : tj_typed(type, extended(l, a, type->machine, is_signed));
    TypedValue value;
    Value *parts = tj_new_typed(l, &value, type);
    for (uint32_t i = 0; parts && i < type->num_parts; i++)
        parts[i] = i > a.type->num_parts ? parts[i - 1] : tj_int_word(l, a, i, is_signed);
    return value;
}

Value tj_int_compare(Lowerer *l, IntPredicate predicate, TypedValue a, TypedValue b)
{
    if (a.type->num_parts != 1 || b.type->num_parts != 1)
        return tj_wide_compare(l, predicate, a, b);
    if (a.type->bits == tj_type_bits(a.type->machine) && (a.type->bits > 1 || predicate <= ICMP_NE))
        return tj_ir_compare(&l->ir, OP_ICMP, predicate, a.one, b.one);
    bool is_signed = predicate >= ICMP_SLT && predicate <= ICMP_SGE;
    Value left = extended(l, a, work_type(a.type), is_signed);
    return tj_ir_compare(&l->ir, OP_ICMP, predicate, left,
                         extended(l, b, work_type(a.type), is_signed));
}

static TypedValue plain_binary(Lowerer *l, IntOp code, unsigned wrap, TypedValue a, TypedValue b)
{
    static const uint8_t opcodes[] = {OP_ADD, OP_SUB, OP_MUL, OP_SDIV, OP_UDIV, OP_SREM, OP_UREM,
                                      OP_AND, OP_OR,  OP_XOR, OP_SHL,  OP_LSHR, OP_ASHR};
    TypeRef type = a.type;
    if (type->num_parts != 1 || b.type->num_parts != 1)
        return tj_wide_binary(l, code, a, b);
    Type work = work_type(type);
    if (type->bits == tj_type_bits(work))
        return tj_typed(type, tj_ir_flagged(&l->ir, opcodes[code], wrap, a.one, b.one));
    if (type->bits == 1 && code <= INT_MUL)
        code = code == INT_MUL ? INT_AND : INT_XOR;
    if (code <= INT_MUL || (code >= INT_AND && code <= INT_XOR))
        return tj_typed(type, tj_ir_binary(&l->ir, opcodes[code], a.one, b.one));
    bool is_signed = code == INT_SDIV || code == INT_SREM;
    Value left = extended(l, a, work, is_signed || code == INT_ASHR);
    Value right = extended(l, b, work, is_signed);
    return truncated(l, type, tj_ir_binary(&l->ir, opcodes[code], left, right));
}

static TypedValue with_const(Lowerer *l, IntOp code, TypedValue a, int64_t value)
{
    return plain_binary(l, code, 0, a, tj_int_const(l, a.type, value));
}

static Value compare_const(Lowerer *l, IntPredicate predicate, TypedValue a, int64_t value)
{
    return tj_int_compare(l, predicate, a, tj_int_const(l, a.type, value));
}

static TypedValue from_bit(Lowerer *l, TypeRef type, Value bit)
{
    return tj_int_cast(l, tj_typed(l->i1, bit), type, false);
}

static TypedValue multiply_high(Lowerer *l, bool is_signed, TypedValue a, TypedValue b)
{
    TypeRef type = a.type;
    if (type->bits == 32 || type->bits == 64)
        return tj_typed(type, tj_ir_binary(&l->ir, is_signed ? OP_SMULH : OP_UMULH, a.one, b.one));
    TypeRef twice = tj_type_integer(l, type->bits <= 32 ? 64 : type->bits * 2, SIGNLESS);
    if (twice && !twice->is_native)
        tj_past_limit(l, "a full product has more than %d bits", MAX_INTEGER_BITS);
    if (tj_failed(l->diag) || !twice)
        return a;
    TypedValue left = tj_int_cast(l, a, twice, is_signed);
    TypedValue product = plain_binary(l, INT_MUL, 0, left, tj_int_cast(l, b, twice, is_signed));
    return tj_int_cast(l, with_const(l, INT_LSHR, product, type->bits), type, false);
}

TypedValue tj_int_overflow(Lowerer *l, IntOp code, bool is_signed, TypedValue a, TypedValue b,
                           Value *wrapped)
{
    TypedValue result = plain_binary(l, code, 0, a, b);
    if (code == INT_MUL) {
        TypedValue high = multiply_high(l, is_signed, a, b);
        TypedValue expected = is_signed ? with_const(l, INT_ASHR, result, a.type->bits - 1)
                                        : tj_int_const(l, a.type, 0);
        *wrapped = tj_int_compare(l, ICMP_NE, high, expected);
    } else if (!is_signed) {
        *wrapped = code == INT_ADD ? tj_int_compare(l, ICMP_ULT, result, a)
                                   : tj_int_compare(l, ICMP_ULT, a, b);
    } else {
        TypedValue changed = plain_binary(l, INT_XOR, 0, result, a);
        TypedValue other = plain_binary(l, INT_XOR, 0, code == INT_ADD ? result : a, b);
        *wrapped = compare_const(l, ICMP_SLT, plain_binary(l, INT_AND, 0, changed, other), 0);
    }
    return result;
}

static TypedValue saturate(Lowerer *l, IntOp code, bool is_signed, TypedValue a, TypedValue b)
{
    Value wrapped;
    TypedValue result;
    if (code == INT_SHL) {
        result = plain_binary(l, INT_SHL, 0, a, b);
        wrapped = tj_int_compare(l, ICMP_NE, a,
                                 plain_binary(l, is_signed ? INT_ASHR : INT_LSHR, 0, result, b));
    } else {
        result = tj_int_overflow(l, code, is_signed, a, b, &wrapped);
    }
    TypedValue limit = tj_int_const(l, a.type, !is_signed && code == INT_SUB ? 0 : -1);
    if (is_signed) {
        TypedValue largest =
            a.type->bits > 1 ? with_const(l, INT_LSHR, limit, 1) : tj_int_const(l, a.type, 0);
        limit = plain_binary(l, INT_XOR, 0, with_const(l, INT_ASHR, a, a.type->bits - 1), largest);
    }
    return tj_select(l, wrapped, limit, result);
}

/* Moves the quotient by one when the division is inexact and was rounded the other way. */
static TypedValue divide_rounding(Lowerer *l, IntOp code, TypedValue a, TypedValue b)
{
    TypedValue quotient = plain_binary(l, code == INT_CEIL_UDIV ? INT_UDIV : INT_SDIV, 0, a, b);
    Value moves = tj_int_compare(l, ICMP_NE, plain_binary(l, INT_MUL, 0, quotient, b), a);
    if (code != INT_CEIL_UDIV) {
        TypedValue signs = plain_binary(l, INT_XOR, 0, a, b);
        moves =
            tj_ir_binary(&l->ir, OP_AND, moves,
                         compare_const(l, code == INT_FLOOR_SDIV ? ICMP_SLT : ICMP_SGE, signs, 0));
    }
    return plain_binary(l, code == INT_FLOOR_SDIV ? INT_SUB : INT_ADD, 0, quotient,
                        from_bit(l, a.type, moves));
}

/* By squaring. A negative exponent gives 0, unless the base is 1 or -1. */
static TypedValue power(Lowerer *l, TypedValue base, TypedValue exponent)
{
    enum { RESULT, BASE, EXPONENT, NUM_CARRIED };
    IrBuilder *b = &l->ir;
    TypedValue zero = tj_int_const(l, base.type, 0);
    TypedValue carried[] = {tj_int_const(l, base.type, 1), base, exponent};
    Value is_unit = tj_ir_binary(b, OP_OR, compare_const(l, ICMP_EQ, base, 1),
                                 compare_const(l, ICMP_EQ, base, -1));
    Value is_fraction =
        tj_ir_select(b, is_unit, tj_ir_const(b, TY_I1, 0), compare_const(l, ICMP_SLT, exponent, 0));
    BlockId loop = tj_ir_new_block(b);
    Successor done = {.block = tj_ir_new_block(b)};
    tj_ir_jump(b, tj_edge(l, loop, (TypedValues){carried, NUM_CARRIED}));
    if (!tj_begin_block(l, loop, carried, NUM_CARRIED))
        return base;
    Value is_odd = tj_int_cast(l, carried[EXPONENT], l->i1, false).one;
    carried[RESULT] = tj_select(
        l, is_odd, plain_binary(l, INT_MUL, 0, carried[RESULT], carried[BASE]), carried[RESULT]);
    carried[BASE] = plain_binary(l, INT_MUL, 0, carried[BASE], carried[BASE]);
    carried[EXPONENT] = with_const(l, INT_LSHR, carried[EXPONENT], 1);
    Value goes_on = compare_const(l, ICMP_NE, carried[EXPONENT], 0);
    tj_ir_branch(b, goes_on, tj_edge(l, loop, (TypedValues){carried, NUM_CARRIED}), done);
    tj_ir_begin_block(b, done.block);
    return tj_select(l, is_fraction, zero, carried[RESULT]);
}

TypedValue tj_int_flagged(Lowerer *l, IntOp code, unsigned wrap, TypedValue a, TypedValue b)
{
    if (code <= INT_ASHR)
        return plain_binary(l, code, code <= INT_MUL || code == INT_SHL ? wrap : 0, a, b);
    switch (code) {
    case INT_SMULH:
    case INT_UMULH: return multiply_high(l, code == INT_SMULH, a, b);
    case INT_SMIN: return tj_select(l, tj_int_compare(l, ICMP_SLT, a, b), a, b);
    case INT_SMAX: return tj_select(l, tj_int_compare(l, ICMP_SGT, a, b), a, b);
    case INT_UMIN: return tj_select(l, tj_int_compare(l, ICMP_ULT, a, b), a, b);
    case INT_UMAX: return tj_select(l, tj_int_compare(l, ICMP_UGT, a, b), a, b);
    case INT_SADD_SAT:
    case INT_UADD_SAT: return saturate(l, INT_ADD, code == INT_SADD_SAT, a, b);
    case INT_SSUB_SAT:
    case INT_USUB_SAT: return saturate(l, INT_SUB, code == INT_SSUB_SAT, a, b);
    case INT_SSHL_SAT:
    case INT_USHL_SAT: return saturate(l, INT_SHL, code == INT_SSHL_SAT, a, b);
    case INT_POW: return power(l, a, b);
    default: return divide_rounding(l, code, a, b);
    }
}

TypedValue tj_int_binary(Lowerer *l, IntOp code, TypedValue a, TypedValue b)
{
    return tj_int_flagged(l, code, 0, a, b);
}

TypedValue tj_int_unary(Lowerer *l, IntOp code, TypedValue a)
{
    static const char *const names[] = {"math.ctlz", "math.cttz", "math.ctpop", "llvm.intr.bswap",
                                        "llvm.intr.bitreverse"};
    TypeRef type = a.type;
    if (code == INT_ABS)
        return tj_select(l, compare_const(l, ICMP_SLT, a, 0),
                         plain_binary(l, INT_SUB, 0, tj_int_const(l, type, 0), a), a);
    if (type->num_parts != 1)
        return tj_wide_unary(l, code, a);
    TypedValue word = tj_int_cast(l, a, type->bits <= 32 ? l->i32 : l->i64, false);
    unsigned unused = word.type->bits - type->bits;
    if (code == INT_CTTZ && unused)
        word = with_const(l, INT_OR, word, (int64_t)(UINT64_MAX << type->bits));
    word.one = tj_typed_template(l, names[code - INT_CTLZ], word.type, NULL, &word.one);
    if (code == INT_CTLZ)
        word = with_const(l, INT_SUB, word, unused);
    else if (code == INT_BSWAP || code == INT_BITREVERSE)
        word = with_const(l, INT_LSHR, word, unused);
    return truncated(l, type, word.one);
}

TypedValue tj_int_funnel(Lowerer *l, IntOp code, TypedValue high, TypedValue low, TypedValue count)
{
    uint32_t bits = high.type->bits;
    bool is_left = code == INT_FSHL;
    if (bits == 1)
        return is_left ? high : low;
    count = bits & (bits - 1) ? with_const(l, INT_UREM, count, bits)
                              : with_const(l, INT_AND, count, bits - 1);
    TypedValue kept = plain_binary(l, is_left ? INT_SHL : INT_LSHR, 0, is_left ? high : low, count);
    IntOp other = is_left ? INT_LSHR : INT_SHL;
    TypedValue entering = is_left ? low : high;
    int64_t known;
    if (count.type->num_parts == 1 && tj_is_const(l, count.one, &known))
        return known
                   ? plain_binary(l, INT_OR, 0, kept, with_const(l, other, entering, bits - known))
                   : kept;
    /* In two steps, since a shift by the whole width is poison. */
    TypedValue rest = plain_binary(l, INT_SUB, 0, tj_int_const(l, count.type, bits - 1), count);
    entering = plain_binary(l, other, 0, with_const(l, other, entering, 1), rest);
    return plain_binary(l, INT_OR, 0, kept, entering);
}
