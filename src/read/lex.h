/* Tokens, read straight from the text. `eat` takes one if it is there; `expect` and `parse` fail
 * if it is not. Each leaves the cursor at the next token. */
#ifndef TJ_READ_LEX_H
#define TJ_READ_LEX_H

#include "read/reader.h"

#include <string.h>

enum {
    CHAR_SPACE = 1,
    CHAR_DIGIT = 2,
    CHAR_LETTER = 4, /* or `_`: starts a bare identifier */
    CHAR_WORD = 8,   /* continues one */
    CHAR_NAME = 16,  /* continues a `%name` or `^name` */
    CHAR_HEX = 32,
    CHAR_NESTS = 64,    /* matters when skipping: brackets, quotes, comments and the end */
    CHAR_SKIPPED = 128, /* white space, or what may open a comment */
};

TJ_INTERNAL extern const uint8_t tj_char_classes[256];

static inline bool tj_char_is(char c, unsigned classes)
{
    return (tj_char_classes[(uint8_t)c] & classes) != 0;
}

typedef struct Text {
    const char *at;
    size_t length;
} Text;

static inline bool tj_text_is(Text text, const char *literal)
{
    return text.length == strlen(literal) && memcmp(text.at, literal, strlen(literal)) == 0;
}

#define EACH_BYTE(byte) (0x0101010101010101U * (byte))

/* Eight characters at once, the first in the low byte. */
static inline uint64_t tj_eight_chars(const char *at)
{
    uint64_t chars;
    memcpy(&chars, at, sizeof chars);
    return chars;
}

typedef uint8_t SixteenChars __attribute__((vector_size(16)));
typedef uint64_t TwoWords __attribute__((vector_size(16)));

static inline SixteenChars tj_sixteen_chars(const char *at)
{
    SixteenChars chars;
    memcpy(&chars, at, sizeof chars);
    return chars;
}

const char *tj_skip_long_space(const char *at);

static inline bool tj_starts_token(char c)
{
    return !tj_char_is(c, CHAR_SKIPPED);
}

/* The first token at or after `at`. */
static inline const char *tj_skip_space(const char *at)
{
    at += *at == ' ';
    return TJ_LIKELY(tj_starts_token(*at)) ? at : tj_skip_long_space(at);
}

static inline void tj_advance(Reader *r, size_t length)
{
    r->at = tj_skip_space(r->at + length);
}

static inline bool tj_eat(Reader *r, char c)
{
    if (*r->at != c)
        return false;
    tj_advance(r, 1);
    return true;
}

__attribute__((cold)) bool tj_expected_char(Reader *r, char c);

static inline bool tj_expect(Reader *r, char c)
{
    return TJ_LIKELY(tj_eat(r, c)) || tj_expected_char(r, c);
}

/* Punctuation of several characters, such as "->". */
static inline bool tj_eat_text(Reader *r, const char *literal)
{
    if (memcmp(r->at, literal, strlen(literal)) != 0)
        return false;
    tj_advance(r, strlen(literal));
    return true;
}

/* `at` is in the padded text, and `word` is shorter than the padding. */
static inline bool tj_is_word(const char *at, const char *word)
{
    return memcmp(at, word, strlen(word)) == 0 && !tj_char_is(at[strlen(word)], CHAR_WORD);
}

static inline bool tj_eat_word(Reader *r, const char *word)
{
    if (!tj_is_word(r->at, word))
        return false;
    tj_advance(r, strlen(word));
    return true;
}

__attribute__((cold)) bool tj_expected_word(Reader *r, const char *word);

static inline bool tj_expect_word(Reader *r, const char *word)
{
    return tj_eat_word(r, word) || tj_expected_word(r, word);
}

static inline bool tj_expect_arrow(Reader *r)
{
    return tj_eat_text(r, "->") || tj_expected_word(r, "->");
}

/* The bare identifier at `at`; empty if there is none. */
static inline Text tj_word_at(const char *at)
{
    const char *end = at;
    if (tj_char_is(*end, CHAR_LETTER))
        while (tj_char_is(*++end, CHAR_WORD))
            ;
    return (Text){at, (size_t)(end - at)};
}

/* The index of `word` in a list such as "eq ne slt", or -1. */
int tj_word_index(Text word, const char *words);
/* Takes one of the words and gives its index; or -1. */
int tj_eat_one_of(Reader *r, const char *words);

/* The end of an unsigned decimal that cannot overflow, or NULL if there is none at `at`. */
static inline const char *tj_plain_decimal(const char *at, int64_t *value)
{
    enum { MAX_SAFE_DIGITS = 18 };
    const char *end = at;
    uint64_t number = 0;
    for (unsigned digit; (digit = (uint8_t)*end - (unsigned)'0') < 10; end++)
        number = number * 10 + digit;
    *value = (int64_t)number;
    return (size_t)(end - at) - 1 < MAX_SAFE_DIGITS && (number || *end != 'x') ? end : NULL;
}

/* Decimal or hexadecimal, with an optional minus; up to 2^64 - 1, which wraps. */
bool tj_parse_int(Reader *r, int64_t *value);
/* A quoted string. With escapes it is decoded into Reader.local; else it points into the text. */
bool tj_parse_string(Reader *r, Text *string);
bool tj_skip_string(Reader *r);
/* From an opening `(`, `[`, `{` or `<` to just past its partner. */
bool tj_skip_brackets(Reader *r);
/* The same for the `{` of a region, much faster. */
bool tj_skip_region(Reader *r);

#endif
