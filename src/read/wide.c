/* Integers of more than 64 bits, word by word. */
#include "read/core.h"

enum { MAX_WORDS = MAX_INTEGER_BITS / 64 };

static Value binary(Reader *r, Opcode code, Value a, Value b)
{
    return tj_build_binary(&r->builder, code, a, b);
}

static Value compare(Reader *r, IntPredicate predicate, Value a, Value b)
{
    return tj_build_compare(&r->builder, OP_ICMP, predicate, a, b);
}

static Value is_below(Reader *r, Value a, Value b)
{
    return tj_build_unary(&r->builder, OP_ZEXT, TY_I64, compare(r, ICMP_ULT, a, b));
}

Value tj_wide_compare(Reader *r, IntPredicate predicate, Val a, Val b)
{
    bool is_signed = predicate >= ICMP_SLT && predicate <= ICMP_SGE;
    uint32_t count = a.type->num_parts;
    Value result = predicate <= ICMP_NE ? tj_i64(r, 0) : 0;
    for (uint32_t i = 0; i < count; i++) {
        Value left = tj_int_word(r, a, i, is_signed);
        Value right = tj_int_word(r, b, i, is_signed);
        if (predicate <= ICMP_NE) {
            result = binary(r, OP_OR, result, binary(r, OP_XOR, left, right));
            continue;
        }
        Value here =
            compare(r, is_signed && i + 1 < count ? predicate + ICMP_ULT - ICMP_SLT : predicate,
                    left, right);
        result =
            i ? tj_build_select(&r->builder, compare(r, ICMP_EQ, left, right), result, here) : here;
    }
    return predicate <= ICMP_NE ? compare(r, predicate, result, tj_i64(r, 0)) : result;
}

static void add(Reader *r, Opcode code, const Value *a, const Value *b, Value *sum, uint32_t count)
{
    Value carry = tj_i64(r, 0);
    for (uint32_t i = 0; i < count; i++) {
        Value partial = binary(r, code, a[i], b[i]);
        sum[i] = binary(r, code, partial, carry);
        if (i + 1 == count)
            break;
        Value first = code == OP_ADD ? is_below(r, partial, a[i]) : is_below(r, a[i], b[i]);
        Value second = code == OP_ADD ? is_below(r, sum[i], carry) : is_below(r, partial, carry);
        carry = binary(r, OP_OR, first, second);
    }
}

static void multiply(Reader *r, const Value *a, const Value *b, Value *product, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        product[i] = tj_i64(r, 0);
    for (uint32_t i = 0; i < count; i++) {
        Value carry = tj_i64(r, 0);
        for (uint32_t k = i; k < count; k++) {
            Value low = binary(r, OP_ADD, binary(r, OP_MUL, a[i], b[k - i]), carry);
            Value sum = binary(r, OP_ADD, low, product[k]);
            if (k + 1 < count) {
                carry =
                    binary(r, OP_ADD, binary(r, OP_UMULH, a[i], b[k - i]), is_below(r, low, carry));
                carry = binary(r, OP_ADD, carry, is_below(r, sum, product[k]));
            }
            product[k] = sum;
        }
    }
}

/* Whole words move by each bit of the amount in turn, and then the rest moves within words. */
static void shift(Reader *r, IntOp code, Val a, Value amount, Value *result)
{
    uint32_t count = a.type->num_parts;
    bool is_left = code == INT_SHL;
    Value words[MAX_WORDS + 1]; /* in the order in which they leave */
    for (uint32_t i = 0; i < count; i++)
        words[i] = is_left ? a.many[count - 1 - i] : tj_int_word(r, a, i, code == INT_ASHR);
    words[count] = tj_int_word(r, a, count, code == INT_ASHR);
    for (uint32_t step = 1; step < count; step *= 2) {
        Value moves = compare(r, ICMP_NE, binary(r, OP_AND, amount, tj_i64(r, (int64_t)step * 64)),
                              tj_i64(r, 0));
        for (uint32_t i = 0; i < count; i++)
            words[i] = tj_build_select(&r->builder, moves,
                                       words[i + step < count ? i + step : count], words[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        Val word = tj_val(r->i64, words[i]);
        Val next = tj_val(r->i64, words[i + 1]);
        Val bits = tj_val(r->i64, amount);
        if (i + 1 == count)
            word = tj_int_binary(r, code, word,
                                 tj_val(r->i64, binary(r, OP_AND, amount, tj_i64(r, 63))));
        else
            word = is_left ? tj_int_funnel(r, INT_FSHL, word, next, bits)
                           : tj_int_funnel(r, INT_FSHR, next, word, bits);
        result[is_left ? count - 1 - i : i] = word.one;
    }
}

/* One bit a round. Only integers of more than 128 bits come here. */
static Val divide_bit_by_bit(Reader *r, bool wants_remainder, Val a, Val b)
{
    enum { QUOTIENT, REMAINDER, ROUNDS, NUM_CARRIED };
    Builder *builder = &r->builder;
    Val one = tj_int_const(r, a.type, 1);
    Val zero = tj_int_const(r, a.type, 0);
    Val carried[] = {a, zero, tj_int_const(r, r->i64, a.type->bits)};
    BlockId loop = tj_build_new_block(builder);
    Successor done = {.block = tj_build_new_block(builder)};
    tj_build_jump(builder, tj_edge(r, loop, (Vals){carried, NUM_CARRIED}));
    if (!tj_begin_block(r, loop, carried, NUM_CARRIED))
        return a;
    Val top = tj_val(r->i1, tj_int_compare(r, ICMP_SLT, carried[QUOTIENT], zero));
    Value spills = tj_int_compare(r, ICMP_SLT, carried[REMAINDER], zero);
    Val rest = tj_int_binary(r, INT_OR, tj_int_binary(r, INT_SHL, carried[REMAINDER], one),
                             tj_int_cast(r, top, a.type, false));
    Val fits = tj_val(r->i1, binary(r, OP_OR, spills, tj_int_compare(r, ICMP_UGE, rest, b)));
    carried[REMAINDER] = tj_select(r, fits.one, tj_int_binary(r, INT_SUB, rest, b), rest);
    carried[QUOTIENT] = tj_int_binary(r, INT_OR, tj_int_binary(r, INT_SHL, carried[QUOTIENT], one),
                                      tj_int_cast(r, fits, a.type, false));
    carried[ROUNDS].one = binary(r, OP_SUB, carried[ROUNDS].one, tj_i64(r, 1));
    Value goes_on = compare(r, ICMP_NE, carried[ROUNDS].one, tj_i64(r, 0));
    tj_build_branch(builder, goes_on, tj_edge(r, loop, (Vals){carried, NUM_CARRIED}), done);
    tj_build_begin_block(builder, done.block);
    return carried[wants_remainder ? REMAINDER : QUOTIENT];
}

static Val divide(Reader *r, IntOp code, Val a, Val b)
{
    static const char *const names[] = {"arith.divsi", "arith.divui", "arith.remsi", "arith.remui"};
    bool is_signed = code == INT_SDIV || code == INT_SREM;
    bool wants_remainder = code == INT_SREM || code == INT_UREM;
    if (a.type->num_parts == 2) {
        Value args[4];
        for (uint32_t i = 0; i < 4; i++)
            args[i] = tj_int_word(r, i < 2 ? a : b, i % 2, is_signed);
        Value low = tj_typed_template(r, names[code - INT_SDIV], tj_type_integer(r, 128, SIGNLESS),
                                      NULL, args);
        return tj_val_of_parts(r, a.type, (Value[]){low, low ? low + 1 : 0});
    }
    if (!is_signed)
        return divide_bit_by_bit(r, wants_remainder, a, b);
    Val zero = tj_int_const(r, a.type, 0);
    Value is_negative =
        tj_int_compare(r, ICMP_SLT, wants_remainder ? a : tj_int_binary(r, INT_XOR, a, b), zero);
    Val dividend = tj_int_unary(r, INT_ABS, a);
    Val result = divide_bit_by_bit(r, wants_remainder, dividend, tj_int_unary(r, INT_ABS, b));
    return tj_select(r, is_negative, tj_int_binary(r, INT_SUB, zero, result), result);
}

Val tj_wide_binary(Reader *r, IntOp code, Val a, Val b)
{
    if (tj_failed(r->diag))
        return a;
    if (code >= INT_SDIV && code <= INT_UREM)
        return divide(r, code, a, b);
    Val result;
    Value *words = tj_new_val(r, &result, a.type);
    uint32_t count = a.type->num_parts;
    if (!words)
        return a;
    if (code == INT_ADD || code == INT_SUB)
        add(r, code == INT_ADD ? OP_ADD : OP_SUB, a.many, b.many, words, count);
    else if (code == INT_MUL)
        multiply(r, a.many, b.many, words, count);
    else if (code >= INT_SHL)
        shift(r, code, a, b.many[0], words);
    else
        for (uint32_t i = 0; i < count; i++)
            words[i] = binary(r, OP_AND + code - INT_AND, a.many[i], b.many[i]);
    return result;
}

static Value unary_word(Reader *r, IntOp code, Value word)
{
    return tj_int_unary(r, code, tj_val(r->i64, word)).one;
}

static Value count_bits(Reader *r, IntOp code, Val a)
{
    uint32_t count = a.type->num_parts;
    Value total = tj_i64(r, code == INT_CTPOP ? 0 : a.type->bits);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = code == INT_CTTZ ? count - 1 - i : i;
        Value word = tj_int_word(r, a, index, false);
        Value here = unary_word(r, code, word);
        if (code == INT_CTPOP) {
            total = binary(r, OP_ADD, total, here);
            continue;
        }
        int64_t passed =
            code == INT_CTTZ ? (int64_t)index * 64 : a.type->bits - (int64_t)(index + 1) * 64;
        total = tj_build_select(&r->builder, compare(r, ICMP_EQ, word, tj_i64(r, 0)), total,
                                binary(r, OP_ADD, here, tj_i64(r, passed)));
    }
    return total;
}

Val tj_wide_unary(Reader *r, IntOp code, Val a)
{
    if (code != INT_BSWAP && code != INT_BITREVERSE)
        return tj_int_cast(r, tj_val(r->i64, count_bits(r, code, a)), a.type, false);
    uint32_t count = a.type->num_parts;
    TypeRef whole = tj_type_integer(r, count * 64, SIGNLESS);
    Val reversed;
    Value *words = whole ? tj_new_val(r, &reversed, whole) : NULL;
    if (!words)
        return a;
    for (uint32_t i = 0; i < count; i++)
        words[i] = unary_word(r, code, a.many[count - 1 - i]);
    reversed =
        tj_int_binary(r, INT_LSHR, reversed, tj_int_const(r, whole, whole->bits - a.type->bits));
    return tj_int_cast(r, reversed, a.type, false);
}
