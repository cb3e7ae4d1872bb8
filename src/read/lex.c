/* White space, numbers, strings and balanced brackets. The zero bytes after the text end every
 * scan, so none checks its bounds. */
#include "read/core.h"
#include "read/limits.h"

#define DIGIT (CHAR_DIGIT | CHAR_HEX | CHAR_WORD | CHAR_NAME)
#define SPACE (CHAR_SPACE | CHAR_SKIPPED)
#define LETTER (CHAR_LETTER | CHAR_WORD | CHAR_NAME)

// clang-format off
const uint8_t tj_char_classes[256] = {
    [' '] = SPACE, ['\t'] = SPACE, ['\n'] = SPACE, ['\r'] = SPACE,
    ['0' ... '9'] = DIGIT,
    ['a' ... 'f'] = LETTER | CHAR_HEX, ['g' ... 'z'] = LETTER,
    ['A' ... 'F'] = LETTER | CHAR_HEX, ['G' ... 'Z'] = LETTER, ['_'] = LETTER,
    ['$'] = CHAR_WORD | CHAR_NAME, ['.'] = CHAR_WORD | CHAR_NAME, ['-'] = CHAR_NAME,
    ['('] = CHAR_NESTS, ['['] = CHAR_NESTS, ['{'] = CHAR_NESTS, ['<'] = CHAR_NESTS,
    [')'] = CHAR_NESTS, [']'] = CHAR_NESTS, ['}'] = CHAR_NESTS, ['>'] = CHAR_NESTS,
    ['"'] = CHAR_NESTS, ['/'] = CHAR_NESTS | CHAR_SKIPPED, [0] = CHAR_NESTS,
};
// clang-format on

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

int tj_word_index(Text word, const char *words)
{
    for (int index = 0; word.length && *words; index++) {
        size_t length = 0;
        while (length < word.length && words[length] == word.at[length] && words[length] > ' ')
            length++;
        if (length == word.length && words[length] <= ' ')
            return index;
        for (words += length; *words > ' ';)
            words++;
        words += *words == ' ';
    }
    return -1;
}

int tj_eat_one_of(Reader *r, const char *words)
{
    Text word = tj_word_at(r->at);
    int index = tj_word_index(word, words);
    if (index >= 0)
        tj_advance(r, word.length);
    return index;
}

unsigned tj_hex_digit(char c)
{
    return c <= '9' ? (unsigned)c - '0' : ((unsigned)c | 32) - 'a' + 10;
}

TJ_APART static bool parse_any_int(Reader *r, int64_t *value)
{
    bool is_negative = tj_eat(r, '-');
    const char *at = r->at;
    uint64_t number = 0;
    bool overflows = false;
    *value = 0;
    if (!tj_char_is(*at, CHAR_DIGIT))
        return tj_expected(r, "an integer");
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
        return tj_error_at(r, r->at, "this integer does not fit in 64 bits");
    *value = (int64_t)(is_negative ? 0 - number : number);
    r->at = tj_skip_space(at);
    return true;
}

bool tj_parse_int(Reader *r, int64_t *value)
{
    const char *end = tj_plain_decimal(r->at, value);
    if (TJ_UNLIKELY(!end))
        return parse_any_int(r, value);
    r->at = tj_skip_space(end);
    return true;
}

/* The closing quote of the string that opens at `quote`, or NULL after an error. */
static const char *end_of_string(Reader *r, const char *quote, bool *has_escapes)
{
    for (const char *at = quote + 1;;) {
        at = find_any(at, '"', '\\', '\n', 0);
        if (*at == '"')
            return at;
        if (*at == '\\' && at[1] && at[1] != '\n') {
            *has_escapes = true;
            at += 2;
        } else if (*at == 0 && tj_source(r, at) == (size_t)(at - r->text) && at < r->end) {
            at++;
        } else {
            tj_error_at(r, quote, "this string has no closing quote on its line");
            return NULL;
        }
    }
}

static bool decode_string(Reader *r, const char *at, const char *end, Text *string)
{
    char *out = tj_arena_alloc(&r->local, (size_t)(end - at));
    if (!out)
        return false;
    string->at = out;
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
            return tj_error_at(r, at,
                               "unknown escape; write \\n, \\t, \\\", \\\\ or two hex digits");
        }
    }
    string->length = (size_t)(out - string->at);
    return true;
}

bool tj_parse_string(Reader *r, Text *string)
{
    bool has_escapes = false;
    const char *quote = r->at;
    *string = (Text){"", 0};
    if (*quote != '"')
        return tj_expected(r, "a string");
    const char *end = end_of_string(r, quote, &has_escapes);
    if (!end)
        return false;
    r->at = tj_skip_space(end + 1);
    *string = (Text){quote + 1, (size_t)(end - quote - 1)};
    return !has_escapes || decode_string(r, quote + 1, end, string);
}

bool tj_skip_string(Reader *r)
{
    bool has_escapes;
    if (*r->at != '"')
        return tj_expected(r, "a string");
    const char *end = end_of_string(r, r->at, &has_escapes);
    if (end)
        r->at = tj_skip_space(end + 1);
    return end != NULL;
}

/* Past a string, comment or slash that lies between brackets; NULL after an error. */
static const char *skip_opaque(Reader *r, const char *at)
{
    bool has_escapes;
    if (*at == '/')
        return at[1] == '/' ? end_of_line(at) : at + 1;
    if (*at == '"') {
        at = end_of_string(r, at, &has_escapes);
        return at ? at + 1 : NULL;
    }
    tj_error_at(r, r->at, "this '%c' is never closed", *r->at);
    return NULL;
}

/* Inside other brackets `<` and `>` may be comparisons, so there they are not counted. */
bool tj_skip_brackets(Reader *r)
{
    const char *at = r->at;
    if (*at != '(' && *at != '[' && *at != '{' && *at != '<')
        return tj_expected(r, "an opening bracket");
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
                return tj_error_at(r, r->at, "this '<' is never closed");
            break;
        case '<': angles += !depth; break;
        case '>': angles -= !depth && at[-2] != '-'; break;
        default:
            at = skip_opaque(r, at - 1);
            if (!at)
                return false;
        }
    } while (depth || angles);
    if (at[-1] != *r->at + (*r->at == '(' ? 1 : 2))
        return tj_error_at(r, at - 1, "this '%c' does not close the '%c' before it", at[-1],
                           *r->at);
    r->at = tj_skip_space(at);
    return true;
}

bool tj_skip_region(Reader *r)
{
    if (*r->at != '{')
        return tj_expected_char(r, '{');
    const char *at = r->at + 1;
    for (size_t depth = 1; depth;) {
        at = find_any(at, '{', '}', '"', '/');
        if (*at == '{' || *at == '}')
            depth = *at++ == '{' ? depth + 1 : depth - 1;
        else
            at = skip_opaque(r, at);
        if (!at)
            return false;
        /* Or each level would skip all of the text before the last one failed. */
        if (TJ_UNLIKELY(depth + r->depth > MAX_DEPTH + 1))
            return tj_too_deep(r->diag, tj_source(r, at));
    }
    r->at = tj_skip_space(at);
    return true;
}
