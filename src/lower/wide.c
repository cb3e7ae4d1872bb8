/* Integers of more than 64 bits, word by word. */
#include "lower/lower.h"

enum { MAX_WORDS = MAX_INTEGER_BITS / 64 };

static Value binary(Lowerer *l, Opcode code, Value a, Value b)
{
    return tj_ir_binary(&l->ir, code, a, b);
}

static Value compare(Lowerer *l, IntPredicate predicate, Value a, Value b)
{
    return tj_ir_compare(&l->ir, OP_ICMP, predicate, a, b);
}

static Value is_below(Lowerer *l, Value a, Value b)
{
    return tj_ir_unary(&l->ir, OP_ZEXT, TY_I64, compare(l, ICMP_ULT, a, b));
}

Value tj_wide_compare(Lowerer *l, IntPredicate predicate, TypedValue a, TypedValue b)
{
    bool is_signed = predicate >= ICMP_SLT && predicate <= ICMP_SGE;
    uint32_t count = a.type->num_parts;
    Value result = predicate <= ICMP_NE ? tj_i64(l, 0) : 0;
    for (uint32_t i = 0; i < count; i++) {
        Value left = tj_int_word(l, a, i, is_signed);
        Value right = tj_int_word(l, b, i, is_signed);
        if (predicate <= ICMP_NE) {
            result = binary(l, OP_OR, result, binary(l, OP_XOR, left, right));
            continue;
        }
        Value here =
            compare(l, is_signed && i + 1 < count ? predicate + ICMP_ULT - ICMP_SLT : predicate,
                    left, right);
        result = i ? tj_ir_select(&l->ir, compare(l, ICMP_EQ, left, right), result, here) : here;
    }
    return predicate <= ICMP_NE ? compare(l, predicate, result, tj_i64(l, 0)) : result;
}

static void add(Lowerer *l, Opcode code, const Value *a, const Value *b, Value *sum, uint32_t count)
{
    Value carry = tj_i64(l, 0);
    for (uint32_t i = 0; i < count; i++) {
        Value partial = binary(l, code, a[i], b[i]);
        sum[i] = binary(l, code, partial, carry);
        if (i + 1 == count)
            break;
        Value first = code == OP_ADD ? is_below(l, partial, a[i]) : is_below(l, a[i], b[i]);
        Value second = code == OP_ADD ? is_below(l, sum[i], carry) : is_below(l, partial, carry);
        carry = binary(l, OP_OR, first, second);
    }
}

static void multiply(Lowerer *l, const Value *a, const Value *b, Value *product, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        product[i] = tj_i64(l, 0);
    for (uint32_t i = 0; i < count; i++) {
        Value carry = tj_i64(l, 0);
        for (uint32_t k = i; k < count; k++) {
            Value low = binary(l, OP_ADD, binary(l, OP_MUL, a[i], b[k - i]), carry);
            Value sum = binary(l, OP_ADD, low, product[k]);
            if (k + 1 < count) {
                carry =
                    binary(l, OP_ADD, binary(l, OP_UMULH, a[i], b[k - i]), is_below(l, low, carry));
                carry = binary(l, OP_ADD, carry, is_below(l, sum, product[k]));
            }
            product[k] = sum;
        }
    }
}

/* Whole words move by each bit of the amount in turn, and then the rest moves within words. */
static void shift(Lowerer *l, IntOp code, TypedValue a, Value amount, Value *result)
{
    uint32_t count = a.type->num_parts;
    bool is_left = code == INT_SHL;
    Value words[MAX_WORDS + 1]; /* in the order in which they leave */
    for (uint32_t i = 0; i < count; i++)
        words[i] = is_left ? a.many[count - 1 - i] : tj_int_word(l, a, i, code == INT_ASHR);
    words[count] = tj_int_word(l, a, count, code == INT_ASHR);
    for (uint32_t step = 1; step < count; step *= 2) {
        Value moves = compare(l, ICMP_NE, binary(l, OP_AND, amount, tj_i64(l, (int64_t)step * 64)),
                              tj_i64(l, 0));
        for (uint32_t i = 0; i < count; i++)
            words[i] =
                tj_ir_select(&l->ir, moves, words[i + step < count ? i + step : count], words[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        TypedValue word = tj_typed(l->i64, words[i]);
        TypedValue next = tj_typed(l->i64, words[i + 1]);
        TypedValue bits = tj_typed(l->i64, amount);
        if (i + 1 == count)
            word = tj_int_binary(l, code, word,
                                 tj_typed(l->i64, binary(l, OP_AND, amount, tj_i64(l, 63))));
        else
            word = is_left ? tj_int_funnel(l, INT_FSHL, word, next, bits)
                           : tj_int_funnel(l, INT_FSHR, next, word, bits);
        result[is_left ? count - 1 - i : i] = word.one;
    }
}

/* One bit a round. Only integers of more than 128 bits come here. */
static TypedValue divide_bit_by_bit(Lowerer *l, bool wants_remainder, TypedValue a, TypedValue b)
{
    enum { QUOTIENT, REMAINDER, ROUNDS, NUM_CARRIED };
    IrBuilder *builder = &l->ir;
    TypedValue one = tj_int_const(l, a.type, 1);
    TypedValue zero = tj_int_const(l, a.type, 0);
    TypedValue carried[] = {a, zero, tj_int_const(l, l->i64, a.type->bits)};
    BlockId loop = tj_ir_new_block(builder);
    Successor done = {.block = tj_ir_new_block(builder)};
    tj_ir_jump(builder, tj_edge(l, loop, (TypedValues){carried, NUM_CARRIED}));
    if (!tj_begin_block(l, loop, carried, NUM_CARRIED))
        return a;
    TypedValue top = tj_typed(l->i1, tj_int_compare(l, ICMP_SLT, carried[QUOTIENT], zero));
    Value spills = tj_int_compare(l, ICMP_SLT, carried[REMAINDER], zero);
    TypedValue rest = tj_int_binary(l, INT_OR, tj_int_binary(l, INT_SHL, carried[REMAINDER], one),
                                    tj_int_cast(l, top, a.type, false));
    TypedValue fits =
        tj_typed(l->i1, binary(l, OP_OR, spills, tj_int_compare(l, ICMP_UGE, rest, b)));
    carried[REMAINDER] = tj_select(l, fits.one, tj_int_binary(l, INT_SUB, rest, b), rest);
    carried[QUOTIENT] = tj_int_binary(l, INT_OR, tj_int_binary(l, INT_SHL, carried[QUOTIENT], one),
                                      tj_int_cast(l, fits, a.type, false));
    carried[ROUNDS].one = binary(l, OP_SUB, carried[ROUNDS].one, tj_i64(l, 1));
    Value goes_on = compare(l, ICMP_NE, carried[ROUNDS].one, tj_i64(l, 0));
    tj_ir_branch(builder, goes_on, tj_edge(l, loop, (TypedValues){carried, NUM_CARRIED}), done);
    tj_ir_begin_block(builder, done.block);
    return carried[wants_remainder ? REMAINDER : QUOTIENT];
}

static TypedValue divide(Lowerer *l, IntOp code, TypedValue a, TypedValue b)
{
    static const char *const names[] = {"arith.divsi", "arith.divui", "arith.remsi", "arith.remui"};
    bool is_signed = code == INT_SDIV || code == INT_SREM;
    bool wants_remainder = code == INT_SREM || code == INT_UREM;
    if (a.type->num_parts == 2) {
        Value args[4];
        for (uint32_t i = 0; i < 4; i++)
            args[i] = tj_int_word(l, i < 2 ? a : b, i % 2, is_signed);
        Value low = tj_typed_template(l, names[code - INT_SDIV], tj_type_integer(l, 128, SIGNLESS),
                                      NULL, args);
        return tj_typed_of_parts(l, a.type, (Value[]){low, low ? low + 1 : 0});
    }
    if (!is_signed)
        return divide_bit_by_bit(l, wants_remainder, a, b);
    TypedValue zero = tj_int_const(l, a.type, 0);
    Value is_negative =
        tj_int_compare(l, ICMP_SLT, wants_remainder ? a : tj_int_binary(l, INT_XOR, a, b), zero);
    TypedValue dividend = tj_int_unary(l, INT_ABS, a);
    TypedValue result =
        divide_bit_by_bit(l, wants_remainder, dividend, tj_int_unary(l, INT_ABS, b));
    return tj_select(l, is_negative, tj_int_binary(l, INT_SUB, zero, result), result);
}

TypedValue tj_wide_binary(Lowerer *l, IntOp code, TypedValue a, TypedValue b)
{
    if (tj_failed(l->diag))
        return a;
    if (code >= INT_SDIV && code <= INT_UREM)
        return divide(l, code, a, b);
    TypedValue result;
    Value *words = tj_new_typed(l, &result, a.type);
    uint32_t count = a.type->num_parts;
    if (!words)
        return a;
    if (code == INT_ADD || code == INT_SUB)
        add(l, code == INT_ADD ? OP_ADD : OP_SUB, a.many, b.many, words, count);
    else if (code == INT_MUL)
        multiply(l, a.many, b.many, words, count);
    else if (code >= INT_SHL)
        shift(l, code, a, b.many[0], words);
    else
        for (uint32_t i = 0; i < count; i++)
            words[i] = binary(l, OP_AND + code - INT_AND, a.many[i], b.many[i]);
    return result;
}

static Value unary_word(Lowerer *l, IntOp code, Value word)
{
    return tj_int_unary(l, code, tj_typed(l->i64, word)).one;
}

static Value count_bits(Lowerer *l, IntOp code, TypedValue a)
{
    uint32_t count = a.type->num_parts;
    Value total = tj_i64(l, code == INT_CTPOP ? 0 : a.type->bits);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = code == INT_CTTZ ? count - 1 - i : i;
        Value word = tj_int_word(l, a, index, false);
        Value here = unary_word(l, code, word);
        if (code == INT_CTPOP) {
            total = binary(l, OP_ADD, total, here);
            continue;
        }
        int64_t passed =
            code == INT_CTTZ ? (int64_t)index * 64 : a.type->bits - (int64_t)(index + 1) * 64;
        total = tj_ir_select(&l->ir, compare(l, ICMP_EQ, word, tj_i64(l, 0)), total,
                             binary(l, OP_ADD, here, tj_i64(l, passed)));
    }
    return total;
}

TypedValue tj_wide_unary(Lowerer *l, IntOp code, TypedValue a)
{
    if (code != INT_BSWAP && code != INT_BITREVERSE)
        return tj_int_cast(l, tj_typed(l->i64, count_bits(l, code, a)), a.type, false);
    uint32_t count = a.type->num_parts;
    TypeRef whole = tj_type_integer(l, count * 64, SIGNLESS);
    TypedValue reversed;
    Value *words = whole ? tj_new_typed(l, &reversed, whole) : NULL;
    if (!words)
        return a;
    for (uint32_t i = 0; i < count; i++)
        words[i] = unary_word(l, code, a.many[count - 1 - i]);
    reversed =
        tj_int_binary(l, INT_LSHR, reversed, tj_int_const(l, whole, whole->bits - a.type->bits));
    return tj_int_cast(l, reversed, a.type, false);
}
