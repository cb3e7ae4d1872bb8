/* Attributes. Reading one only finds its end; these functions decode the few that matter.
 * Decoders leave the cursor alone, and fail with a message for a NULL or ill-formed Attr. */
#ifndef TJ_READ_ATTR_H
#define TJ_READ_ATTR_H

#include "read/lex.h"

extern const char tj_unit_attr[]; /* the value of a name that has none */

/* Any attribute, with its `: type` if it has one. */
Attr tj_parse_attr(Reader *r);
/* The same without a `: type`, where a colon that follows belongs to the op. */
Attr tj_parse_untyped_attr(Reader *r);
/* The same as tj_parse_attr and then tj_attr_type, in one pass. */
Attr tj_parse_typed_attr(Reader *r, TypeRef *type);
/* A word or a string. */
bool tj_parse_attr_name(Reader *r, Text *name);
/* `{name = value, ...}`, added to the op. */
bool tj_parse_dictionary(Reader *r, Operation *op);

static inline bool tj_parse_attr_dict(Reader *r, Operation *op) /* optional */
{
    return *r->at != '{' || tj_parse_dictionary(r, op);
}

static inline bool tj_parse_attr_dict_with_keyword(Reader *r, Operation *op) /* optional */
{
    return !tj_eat_word(r, "attributes") || tj_parse_dictionary(r, op);
}

/* For custom syntax: `value` is usually the cursor, at a keyword, number or symbol. */
static inline bool tj_add_attr(Reader *r, Operation *op, const char *name, Attr value)
{
    return value && TJ_PUSH(r->scratch, op->attrs, (NamedAttr){name, strlen(name), value});
}

static inline Attr tj_find_attr(const Operation *op, const char *name)
{
    for (uint32_t i = 0; i < op->attrs.count; i++)
        if (tj_text_is((Text){op->attrs.at[i].name, op->attrs.at[i].length}, name))
            return op->attrs.at[i].value;
    return NULL;
}

/* The same, but its absence is an error. */
Attr tj_require_attr(Reader *r, const Operation *op, const char *name);

bool tj_attr_int(Reader *r, Attr attr, int64_t *value); /* also `true` and `false` */
bool tj_attr_string(Reader *r, Attr attr, Text *string);
TypeRef tj_attr_as_type(Reader *r, Attr attr); /* the attribute is a type */
TypeRef tj_attr_type(Reader *r, Attr attr);    /* its `: type`; by default i64, f64 or i1 */
/* An index into `words` such as "eq ne slt", or -1 after an error. Takes a keyword, a string, a
 * number, `<keyword>`, `#dialect.name<keyword>` or `#dialect<name keyword>`. */
int tj_attr_enum(Reader *r, Attr attr, const char *words);
/* Bit k is set if word k is in `<a, b>` or `#dialect.name<a, b>`; a number gives itself, and NULL
 * gives 0. Other words are ignored. */
unsigned tj_attr_flags(Reader *r, Attr attr, const char *words);

typedef struct Ints {
    int64_t *at; /* in Reader.local */
    uint32_t count;
} Ints;

/* `array<i64: 1, 2>`, `[1, 2]` or `dense<[1, 2]> : type`, flattened. */
bool tj_attr_ints(Reader *r, Attr attr, Ints *ints);

/* Walks `[a, b]`, `{name = a, other}` or `#dialect.thing<name = a, b>`:
 *     for (AttrWalk walk = tj_attr_walk(r, attr); tj_attr_next(r, &walk);) use(walk.value);
 * A NULL attr has no items. The walk also ends at an error. */
typedef struct AttrWalk {
    const char *at;
    char closer;
    Text name; /* empty in an array */
    Attr value;
} AttrWalk;

AttrWalk tj_attr_walk(Reader *r, Attr attr);
bool tj_attr_next(Reader *r, AttrWalk *walk);
uint32_t tj_attr_length(Reader *r, Attr attr);               /* how many items the walk has */
Attr tj_attr_member(Reader *r, Attr attr, const char *name); /* NULL if it has none such */

/* Writes `count` elements, each `element->size_bytes` long, little-endian, from a number, a string,
 * nested `[...]`, `array<...>`, `dense<...>` (splat, nested or hexadecimal), `sparse<...>` or
 * `dense_resource<...>`. An element is an integer (zero-extended), a float, a complex or a vector.
 */
bool tj_attr_bytes(Reader *r, Attr attr, TypeRef element, uint64_t count, uint8_t *bytes);
/* A number or a `dense<...>` of one value, so that a count of 1 reads it. */
bool tj_attr_is_splat(Attr attr);

/* To read an attribute with the lexer: save = tj_enter_attr(r, attr); ...; r->at = save. */
static inline const char *tj_enter_attr(Reader *r, Attr attr)
{
    const char *saved = r->at;
    r->at = attr;
    return saved;
}

/* What `#name` or `!name` stands for, as text; NULL if it is not an alias defined so far. `name`
 * includes the sigil. */
const char *tj_find_alias(Reader *r, Text name);

#endif
