/* Tokens, read straight from the text. `eat` takes one if it is there; `expect` and `parse` fail
 * if it is not. Each leaves the cursor at the next token. */
#ifndef TJ_SYNTAX_LEX_H
#define TJ_SYNTAX_LEX_H

#include "mlir/lowerer.h"

/* A cursor. One reads the program, and others are made in passing to decode an attribute. */
struct Parser {
    const char *at; /* the next token: white space and comments are always skipped already */
    Lowerer *l;
    /* Only for one that reads ops. */
    struct Names *names;
    KnownOps *known_ops;
    RegionReader *read_region;
};

#define TJ_PARSER_AT(lowerer, text) (&(Parser){.at = (text), .l = (lowerer)})

/* "expected WHAT, found ..." at the cursor. */
__attribute__((cold)) bool tj_expected(Parser *p, const char *what);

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

static inline void tj_advance(Parser *p, size_t length)
{
    p->at = tj_skip_space(p->at + length);
}

static inline bool tj_eat(Parser *p, char c)
{
    if (*p->at != c)
        return false;
    tj_advance(p, 1);
    return true;
}

__attribute__((cold)) bool tj_expected_char(Parser *p, char c);

static inline bool tj_expect(Parser *p, char c)
{
    return TJ_LIKELY(tj_eat(p, c)) || tj_expected_char(p, c);
}

/* Punctuation of several characters, such as "->". */
static inline bool tj_eat_text(Parser *p, const char *literal)
{
    if (memcmp(p->at, literal, strlen(literal)) != 0)
        return false;
    tj_advance(p, strlen(literal));
    return true;
}

static inline bool tj_eat_word(Parser *p, const char *word)
{
    if (!tj_is_word(p->at, word))
        return false;
    tj_advance(p, strlen(word));
    return true;
}

__attribute__((cold)) bool tj_expected_word(Parser *p, const char *word);

static inline bool tj_expect_word(Parser *p, const char *word)
{
    return tj_eat_word(p, word) || tj_expected_word(p, word);
}

static inline bool tj_expect_arrow(Parser *p)
{
    return tj_eat_text(p, "->") || tj_expected_word(p, "->");
}

/* Takes one of the words and gives its index; or -1. */
int tj_eat_one_of(Parser *p, const char *words);

/* Decimal or hexadecimal, with an optional minus; up to 2^64 - 1, which wraps. */
bool tj_parse_int(Parser *p, int64_t *value);
/* A quoted string. With escapes it is decoded into Lowerer.local; else it points into the text. */
bool tj_parse_string(Parser *p, Text *string);
bool tj_skip_string(Parser *p);
/* Decodes what lies between a string's quotes. Returns `end`, or the first unknown escape. */
const char *tj_unescape(const char *at, const char *end, char *out, size_t *length);
/* From an opening `(`, `[`, `{` or `<` to just past its partner. */
bool tj_skip_brackets(Parser *p);
/* The same for the `{` of a region, much faster. */
bool tj_skip_region(Parser *p);

#endif
