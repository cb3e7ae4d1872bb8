/* Numbers in the text, as the bytes of an integer or float type. */
#include "syntax/check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_WORDS = MAX_INTEGER_BITS / 64 + 1 };

typedef unsigned __int128 Uint128;

static bool is_hex_at(const char *at)
{
    return at[0] == '0' && at[1] == 'x' && tj_char_is(at[2], CHAR_HEX);
}

/* False if it needs more than `bits`. `words` has bits / 64 + 1 entries. */
static bool parse_magnitude(Parser *p, uint32_t bits, uint64_t *words)
{
    uint32_t count = bits / 64 + 1;
    bool is_hex = is_hex_at(p->at);
    const char *at = p->at + (is_hex ? 2 : 0);
    for (uint32_t i = 0; i < count; i++)
        words[i] = 0;
    for (; tj_char_is(*at, is_hex ? CHAR_HEX : CHAR_DIGIT); at++) {
        Uint128 carry = tj_hex_digit(*at);
        for (uint32_t i = 0; i < count; i++, carry >>= 64) {
            carry += (Uint128)words[i] * (is_hex ? 16 : 10);
            words[i] = (uint64_t)carry;
        }
        if (carry)
            return false;
    }
    p->at = at;
    return !(words[count - 1] >> bits % 64);
}

static void write_words(TypeRef type, const uint64_t *words, uint8_t *bytes)
{
    memset(bytes, 0, type->size_bytes);
    memcpy(bytes, words, (type->bits + 7) / 8);
}

static bool parse_integer(Parser *p, TypeRef type, bool is_negative, uint8_t *bytes)
{
    uint64_t words[MAX_WORDS];
    const char *start = p->at;
    uint32_t last = type->bits / 64;
    bool fits = parse_magnitude(p, type->bits, words);
    if (*p->at == '.')
        return tj_error_at(p->l, start, "%s takes an integer", tj_type_text(p->l, type));
    bool is_zero = true;
    for (uint32_t i = 0; is_negative && i <= last; i++) {
        words[i] = ~words[i] + is_zero;
        is_zero &= !words[i];
    }
    words[last] &= ((uint64_t)1 << type->bits % 64) - 1;
    bool sign = words[(type->bits - 1) / 64] >> (type->bits - 1) % 64 & 1;
    if (is_negative)
        fits &= (sign || is_zero) && type->signedness != UNSIGNED;
    else if (type->signedness == SIGNED || type->kind == TYPE_INDEX)
        fits &= !sign;
    if (!fits)
        return tj_error_at(p->l, start, "this integer does not fit in %s",
                           tj_type_text(p->l, type));
    write_words(type, words, bytes);
    p->at = tj_skip_space(p->at);
    return true;
}

/* strtod gets the digits without their point, which is the one thing that a locale changes. */
static double convert_slowly(Lowerer *l, const char *at, const char *end, long exponent)
{
    enum { EXPONENT_CHARS = 24 };
    char *copy = tj_arena_alloc(&l->local, (size_t)(end - at) + EXPONENT_CHARS);
    char *out = copy;
    if (!copy)
        return 0;
    for (; at < end; at++)
        if (*at != '.')
            *out++ = *at;
    return snprintf(out, EXPONENT_CHARS, "e%ld", exponent) < 0 ? 0 : strtod(copy, NULL);
}

static long parse_exponent(const char **cursor)
{
    const char *at = *cursor;
    if ((*at | 32) != 'e')
        return 0;
    bool is_negative = at[1] == '-';
    long exponent = 0;
    for (at += 1 + (is_negative || at[1] == '+'); tj_char_is(*at, CHAR_DIGIT); *cursor = ++at)
        if (exponent < INT32_MAX)
            exponent = exponent * 10 + (*at - '0');
    return is_negative ? -exponent : exponent;
}

static bool parse_decimal(Parser *p, double *value)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const char *start = p->at;
    const char *at = start;
    const char *point = NULL;
    uint64_t digits = 0;
    for (; tj_char_is(*at, CHAR_DIGIT) || (*at == '.' && !point); at++) {
        if (*at == '.')
            point = at;
        else if (digits >> 53 == 0)
            digits = digits * 10 + (uint64_t)(*at - '0');
    }
    if (!point)
        return tj_error_at(p->l, start, "a float needs a point, as in '%.*s.0'",
                           at - start > 20 ? 20 : (int)(at - start), start);
    const char *end = at;
    long exponent = parse_exponent(&at) - (end - point - 1);
    p->at = tj_skip_space(at);
    /* Both operands are exact, so the one rounding is the right one. */
    if (digits >> 53 == 0 && labs(exponent) <= 22)
        *value =
            exponent < 0 ? (double)digits / powers[-exponent] : (double)digits * powers[exponent];
    else
        *value = convert_slowly(p->l, start, end, exponent);
    return true;
}

/* MLIR reads a decimal as a double first, whatever its type. */
static bool parse_float(Parser *p, TypeRef type, bool is_negative, uint8_t *bytes)
{
    const char *start = p->at;
    if (is_hex_at(start)) {
        uint64_t words[3];
        if (is_negative || !parse_magnitude(p, type->bits, words))
            return tj_error_at(p->l, start, "this is not a bit pattern of %s",
                               tj_type_text(p->l, type));
        write_words(type, words, bytes);
        p->at = tj_skip_space(p->at);
        return true;
    }
    double value = 0;
    if (!parse_decimal(p, &value))
        return false;
    value = is_negative ? -value : value;
    if (type->format != FLOAT_OTHER) {
        tj_encode_float(type->format, value, bytes);
        return true;
    }
    uint32_t bits;
    if (!tj_encode_small_float(type, value, &bits))
        return tj_error_at(p->l, start, "%s has no negative numbers", type->name);
    memcpy(bytes, &bits, type->size_bytes);
    return true;
}

bool tj_parse_literal(Parser *p, TypeRef type, uint8_t *bytes)
{
    if (!type->bits || !type->is_native)
        return tj_error_at(p->l, p->at, "a number cannot have the type %s",
                           tj_type_text(p->l, type));
    if (*p->at > '9' && type->kind == TYPE_INTEGER) {
        int truth = tj_eat_one_of(p, "false true");
        memset(bytes, 0, type->size_bytes);
        bytes[0] = truth == 1;
        return truth >= 0 || tj_expected(p, "a number");
    }
    bool is_negative = tj_eat(p, '-');
    if (!tj_char_is(*p->at, CHAR_DIGIT))
        return tj_expected(p, "a number");
    return type->kind == TYPE_FLOAT ? parse_float(p, type, is_negative, bytes)
                                    : parse_integer(p, type, is_negative, bytes);
}
