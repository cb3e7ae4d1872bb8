/* White space, numbers, strings and balanced brackets. The zero bytes after the text end every
 * scan, so none checks its bounds. */
#include "syntax/lex.h"

#include "mlir/limits.h"
#include "syntax/blobs.h"

#include <stdio.h>

enum { MAX_QUOTED = 60 };

/* The first of the four characters, or of a zero byte, sixteen bytes at a time. */
static inline const char *find_any(const char *at, uint8_t a, uint8_t b, uint8_t c, uint8_t d)
{
    for (;; at += sizeof(SixteenChars)) {
        SixteenChars bytes = tj_sixteen_chars(at);
        TwoWords found =
            (TwoWords)((bytes == a) | (bytes == b) | (bytes == c) | (bytes == d) | (bytes == 0));
        if (found[0])
            return at + __builtin_ctzll(found[0]) / 8;
        if (found[1])
            return at + 8 + __builtin_ctzll(found[1]) / 8;
    }
}

static const char *end_of_line(const char *at)
{
    return find_any(at, '\n', '\r', 0, 0);
}

const char *tj_skip_long_space(const char *at)
{
    if (TJ_LIKELY(*at == '\n')) { /* and then an indent */
        uint64_t others;
        for (at++; !(others = tj_eight_chars(at) ^ EACH_BYTE(' '));)
            at += sizeof others;
        at += (size_t)__builtin_ctzll(others) / 8;
        if (TJ_LIKELY(tj_starts_token(*at)))
            return at;
    }
    for (;;) {
        while (tj_char_is(*at, CHAR_SPACE))
            at++;
        if (at[0] != '/' || at[1] != '/')
            return at;
        at = end_of_line(at);
    }
}

int tj_eat_one_of(Parser *p, const char *words)
{
    Text word = tj_word_at(p->at);
    int index = tj_word_index(word, words);
    if (index >= 0)
        tj_advance(p, word.length);
    return index;
}

TJ_APART static bool parse_any_int(Parser *p, int64_t *value)
{
    bool is_negative = tj_eat(p, '-');
    const char *at = p->at;
    uint64_t number = 0;
    bool overflows = false;
    *value = 0;
    if (!tj_char_is(*at, CHAR_DIGIT))
        return tj_expected(p, "an integer");
    if (at[0] == '0' && at[1] == 'x' && tj_char_is(at[2], CHAR_HEX)) {
        for (at += 2; tj_char_is(*at, CHAR_HEX); at++) {
            overflows |= number >> 60 != 0;
            number = number << 4 | tj_hex_digit(*at);
        }
    }
    for (; tj_char_is(*at, CHAR_DIGIT); at++)
        overflows |= __builtin_mul_overflow(number, 10, &number) ||
                     __builtin_add_overflow(number, *at - '0', &number);
    if (overflows || (is_negative && number > (uint64_t)1 << 63))
        return tj_error_at(p->l, p->at, "this integer does not fit in 64 bits");
    *value = (int64_t)(is_negative ? 0 - number : number);
    p->at = tj_skip_space(at);
    return true;
}

bool tj_parse_int(Parser *p, int64_t *value)
{
    const char *end = tj_plain_decimal(p->at, value);
    if (TJ_UNLIKELY(!end))
        return parse_any_int(p, value);
    p->at = tj_skip_space(end);
    return true;
}

/* The closing quote of the string that opens at `quote`, or NULL after an error. */
static const char *end_of_string(Lowerer *l, const char *quote, bool *has_escapes)
{
    bool is_hex = quote[1] == '0' && quote[2] == 'x';
    for (const char *at = TJ_UNLIKELY(is_hex) ? tj_skip_hex(l, quote) : quote + 1;;) {
        at = find_any(at, '"', '\\', '\n', 0);
        if (*at == '"')
            return at;
        if (*at == '\\' && at[1] && at[1] != '\n') {
            *has_escapes = true;
            at += 2;
        } else if (*at == 0 && tj_source(l, at) == (size_t)(at - l->text) && at < l->end) {
            at++;
        } else {
            tj_error_at(l, quote, "this string has no closing quote on its line");
            return NULL;
        }
    }
}

const char *tj_unescape(const char *at, const char *end, char *out, size_t *length)
{
    const char *start = out;
    while (at < end) {
        if (*at != '\\') {
            *out++ = *at++;
        } else if (tj_char_is(at[1], CHAR_HEX) && tj_char_is(at[2], CHAR_HEX)) {
            *out++ = (char)(tj_hex_digit(at[1]) << 4 | tj_hex_digit(at[2]));
            at += 3;
        } else if (strchr("\"\\nt", at[1])) {
            *out++ = (char)(at[1] == 'n' ? '\n' : at[1] == 't' ? '\t' : at[1]);
            at += 2;
        } else {
            break;
        }
    }
    *length = (size_t)(out - start);
    return at;
}

static bool decode_string(Lowerer *l, const char *at, const char *end, Text *string)
{
    char *out = tj_arena_alloc(&l->local, (size_t)(end - at));
    if (!out)
        return false;
    string->at = out;
    at = tj_unescape(at, end, out, &string->length);
    return at >= end ||
           tj_error_at(l, at, "unknown escape; write \\n, \\t, \\\", \\\\ or two hex digits");
}

bool tj_parse_string(Parser *p, Text *string)
{
    bool has_escapes = false;
    const char *quote = p->at;
    *string = (Text){"", 0};
    if (*quote != '"')
        return tj_expected(p, "a string");
    const char *end = end_of_string(p->l, quote, &has_escapes);
    if (!end)
        return false;
    p->at = tj_skip_space(end + 1);
    *string = (Text){quote + 1, (size_t)(end - quote - 1)};
    return !has_escapes || decode_string(p->l, quote + 1, end, string);
}

bool tj_skip_string(Parser *p)
{
    bool has_escapes;
    if (*p->at != '"')
        return tj_expected(p, "a string");
    const char *end = end_of_string(p->l, p->at, &has_escapes);
    if (end)
        p->at = tj_skip_space(end + 1);
    return end != NULL;
}

/* Past a string, comment or slash that lies between brackets; NULL after an error. */
static const char *skip_opaque(Parser *p, const char *at)
{
    bool has_escapes;
    if (*at == '/')
        return at[1] == '/' ? end_of_line(at) : at + 1;
    if (*at == '"') {
        at = end_of_string(p->l, at, &has_escapes);
        return at ? at + 1 : NULL;
    }
    tj_error_at(p->l, p->at, "this '%c' is never closed", *p->at);
    return NULL;
}

/* Inside other brackets `<` and `>` may be comparisons, so there they are not counted. */
bool tj_skip_brackets(Parser *p)
{
    const char *at = p->at;
    if (*at != '(' && *at != '[' && *at != '{' && *at != '<')
        return tj_expected(p, "an opening bracket");
    size_t depth = 0;
    size_t angles = 0;
    do {
        while (!tj_char_is(*at, CHAR_NESTS))
            at++;
        switch (*at++) {
        case '(':
        case '[':
        case '{': depth++; break;
        case ')':
        case ']':
        case '}':
            if (!depth--)
                return tj_error_at(p->l, p->at, "this '<' is never closed");
            break;
        case '<': angles += !depth; break;
        case '>': angles -= !depth && at[-2] != '-'; break;
        default:
            at = skip_opaque(p, at - 1);
            if (!at)
                return false;
        }
    } while (depth || angles);
    if (at[-1] != *p->at + (*p->at == '(' ? 1 : 2))
        return tj_error_at(p->l, at - 1, "this '%c' does not close the '%c' before it", at[-1],
                           *p->at);
    p->at = tj_skip_space(at);
    return true;
}

bool tj_skip_region(Parser *p)
{
    if (*p->at != '{')
        return tj_expected_char(p, '{');
    const char *at = p->at + 1;
    for (size_t depth = 1; depth;) {
        at = find_any(at, '{', '}', '"', '/');
        if (*at == '{' || *at == '}')
            depth = *at++ == '{' ? depth + 1 : depth - 1;
        else
            at = skip_opaque(p, at);
        if (!at)
            return false;
        /* Or each level would skip all of the text before the last one failed. */
        if (TJ_UNLIKELY(depth + p->l->depth > MAX_DEPTH + 1))
            return tj_too_deep(p->l->diag, tj_source(p->l, at));
    }
    p->at = tj_skip_space(at);
    return true;
}

bool tj_expected(Parser *p, const char *what)
{
    const char *at = p->at;
    if (at == p->l->end)
        return tj_error_at(p->l, at, "expected %s, found the end of the file", what);
    if ((uint8_t)*at < ' ' || (uint8_t)*at > '~')
        return tj_error_at(p->l, at, "expected %s, found the byte 0x%02X", what, (uint8_t)*at);
    int length = 1;
    if (tj_char_is(*at, CHAR_WORD) || strchr("%^@#!", *at))
        while (length < MAX_QUOTED && tj_char_is(at[length], CHAR_WORD))
            length++;
    return tj_error_at(p->l, at, "expected %s, found '%.*s'", what, length, at);
}

bool tj_expected_word(Parser *p, const char *word)
{
    char quoted[MAX_QUOTED];
    return tj_expected(p, snprintf(quoted, sizeof quoted, "'%s'", word) < 0 ? word : quoted);
}

bool tj_expected_char(Parser *p, char c)
{
    return tj_expected_word(p, (char[]){c, 0});
}
