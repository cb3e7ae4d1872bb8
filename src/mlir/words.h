/* Pieces of text, and the classes of their characters. */
#ifndef TJ_MLIR_WORDS_H
#define TJ_MLIR_WORDS_H

#include "base/arena.h"

#include <string.h>

/* Text that is scanned ends with so many zero bytes. */
enum { TEXT_PADDING = 64 };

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

typedef TJ_ARRAY(char) Chars;

/* `at` is in the padded text, and `word` is shorter than the padding. */
static inline bool tj_is_word(const char *at, const char *word)
{
    return memcmp(at, word, strlen(word)) == 0 && !tj_char_is(at[strlen(word)], CHAR_WORD);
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

/* The next of some words between spaces; empty after the last. */
static inline Text tj_next_word(const char **words)
{
    Text word = {*words, strcspn(*words, " ")};
    *words += word.length + (word.at[word.length] == ' ');
    return word;
}

static inline bool tj_same_text(Text a, Text b)
{
    return a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
}

static inline bool tj_starts_with(Text text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

static inline Text tj_text_of(const char *string)
{
    return (Text){string, strlen(string)};
}

/* `#name`, `!name` or `%name`, with its sigil. */
Text tj_sigil_name_at(const char *at);
unsigned tj_hex_digit(char c);

/* Each leaves the text padded. `chars` is in `arena`. */
bool tj_append(Arena *arena, Chars *chars, Text text);
bool tj_append_integer(Arena *arena, Chars *chars, int64_t number);

static inline bool tj_append_string(Arena *arena, Chars *chars, const char *string)
{
    return tj_append(arena, chars, tj_text_of(string));
}

char *tj_padded_copy(Arena *arena, Text text);

#endif
