/* The types of number that the command can read, write and compare. */
#ifndef TJ_CLI_RUN_ELEMENT_H
#define TJ_CLI_RUN_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum ElementKind {
    ELEMENT_BOOL,
    ELEMENT_SIGNLESS, /* reads as signed, and also takes what fits unsigned */
    ELEMENT_SIGNED,
    ELEMENT_UNSIGNED,
    ELEMENT_FLOAT,
    ELEMENT_BFLOAT,
    ELEMENT_COMPLEX,
    ELEMENT_POINTER,
} ElementKind;

typedef struct Element {
    const char *name; /* MLIR's */
    ElementKind kind;
    unsigned size_bytes;
    const char *numpy; /* its `descr`, after the byte order */
    const char *c_name;
} Element;

/* Holds any element exactly: a long double has 64 bits of precision or more on any target. */
typedef struct Number {
    long double real, imaginary;
} Number;

enum { MAX_ELEMENT_BYTES = 16, NUMBER_TEXT_BYTES = 64 };

/* The one that `*text` starts with, which it then passes; or NULL. */
const Element *parse_element(const char **text);
const Element *element_named(const char *name);
const Element *element_from_numpy(const char *code, size_t length);

/* Of a complex number, its real part's; of any other, itself. */
const Element *element_part(const Element *element);
bool is_integer(const Element *element);
/* Whether every value of `from` converts to `to` with no change to its bytes. */
bool has_same_bits(const Element *to, const Element *from);

Number load_number(const Element *element, const void *at);
/* As a value of `like`'s signedness, if the element has none and `like` is as wide. */
Number load_number_like(const Element *element, const Element *like, const void *at);
/* False if `to` cannot hold the value exactly. */
bool convert_number(const Element *to, void *at, const Element *from, const void *source);
/* Passes the number that `*text` starts with. A float is rounded; an integer must fit. */
bool parse_number(const Element *element, const char **text, void *at);
/* In the fewest digits that read back as the same value. Returns `text`. */
char *format_number(const Element *element, const void *at, char text[NUMBER_TEXT_BYTES]);

#endif
