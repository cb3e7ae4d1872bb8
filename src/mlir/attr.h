/* Attributes. One from text is its own text, and is decoded only when it is asked for. One from
 * bytecode or the builder is a record, unless MLIR too keeps it as text. These functions take
 * either, and fail with a message for one that is NULL or of another kind. */
#ifndef TJ_MLIR_ATTR_H
#define TJ_MLIR_ATTR_H

#include "mlir/type.h"

/* The address of text, with an alias at its start resolved; or that of an AttrRecord, with
 * ATTR_RECORD_BIT set. NULL is an absent one. */
typedef const struct Attribute *Attr;

#define ATTR_RECORD_BIT ((uintptr_t)1 << 62)

typedef struct NamedAttr {
    const char *name;
    size_t length;
    Attr value;
} NamedAttr;

typedef enum AttrKind {
    ATTR_UNIT,
    ATTR_NUMBER, /* also `true` and `false` */
    ATTR_STRING,
    ATTR_SYMBOL,
    ATTR_TYPE, /* or a keyword of an op's custom syntax */
    ATTR_LIST,
    ATTR_DICTIONARY,
    ATTR_ARRAY, /* `array<i32: 1, 2>` */
    ATTR_DENSE,
    ATTR_RESOURCE,
    ATTR_SPARSE,
    ATTR_AFFINE_MAP,
    ATTR_AFFINE_SET,
    ATTR_DIALECT,
    ATTR_OTHER, /* a location, a strided layout or `distinct` */
} AttrKind;

typedef struct AttrRecord {
    AttrKind kind;
    uint32_t count;         /* of `items` */
    uint32_t depth, weight; /* of the tree that it spells, though its parts may be shared */
    /* Of a number, or a string that has one; the elements of an array; the tensor or vector of
     * dense elements or a resource; or the type itself. */
    TypeRef type;
    /* A string, a symbol's name, a dialect attribute's name, or numbers as MLIR stores them:
     * each in whole bytes and little-endian, but for the i1 of `dense`, which are bits. */
    Text bytes;
    /* Of numbers. */
    TypeRef element;
    uint64_t num_elements;
    bool is_splat;
    bool is_lasting; /* `bytes` outlive the module */
    /* Of a list, with empty names, or a dictionary. A nested symbol has the rest of its path. */
    const NamedAttr *items;
} AttrRecord;

static inline Attr tj_text_attr(const char *text)
{
    return (Attr)text;
}

static inline Attr tj_record_attr(const AttrRecord *record)
{
    return record ? (Attr)((uintptr_t)record | ATTR_RECORD_BIT) : NULL;
}

/* NULL for text. */
static inline const AttrRecord *tj_attr_record(Attr attr)
{
    return (uintptr_t)attr & ATTR_RECORD_BIT
               ? (const AttrRecord *)((uintptr_t)attr ^ ATTR_RECORD_BIT)
               : NULL;
}

/* A record has no text. */
static inline const char *tj_attr_text(Attr attr)
{
    extern const char tj_no_text[TEXT_PADDING];
    return (uintptr_t)attr & ATTR_RECORD_BIT ? tj_no_text : (const char *)attr;
}

extern const char tj_unit_text[TEXT_PADDING];
#define UNIT_ATTR tj_text_attr(tj_unit_text) /* the value of a name that has none */

/* A copy that lasts as long as the module's lowering. NULL after an error. */
Attr tj_new_attr(Lowerer *l, AttrRecord record);
Attr tj_integer_attr(Lowerer *l, TypeRef type, int64_t value); /* of at most 64 bits */

bool tj_attr_is_present(Lowerer *l, Attr attr); /* else an error */
AttrKind tj_attr_kind(Attr attr);               /* which must not be NULL */
/* Whether it is the dialect attribute `name`, such as "llvm.zero". */
bool tj_is_dialect_attr(Attr attr, Text name);

bool tj_attr_int(Lowerer *l, Attr attr, int64_t *value); /* also `true` and `false` */
bool tj_attr_is_true(Lowerer *l, Attr attr);             /* a number other than 0; NULL is not */
bool tj_attr_string(Lowerer *l, Attr attr, Text *string);
bool tj_attr_is_string(Lowerer *l, Attr attr, const char *string); /* NULL is not */
/* Of `@name`, `@"name"` or `"name"`. `nested`, unless NULL, gets what follows `::`, or nothing. */
bool tj_attr_name(Lowerer *l, Attr attr, Text *name, Text *nested);
TypeRef tj_attr_as_type(Lowerer *l, Attr attr); /* the attribute is a type */
TypeRef tj_attr_type(Lowerer *l, Attr attr);    /* its `: type`; by default i64, f64 or i1 */

/* An index into `words` such as "eq ne slt", or -1 after an error. Takes a keyword, a string, a
 * number, `<keyword>`, `#dialect.name<keyword>` or `#dialect<name keyword>`. */
int tj_attr_enum(Lowerer *l, Attr attr, const char *words);
/* The keyword of any of these forms; empty if it has none. */
Text tj_attr_keyword(Attr attr);
/* Bit k is set if word k is in `<a, b>` or `#dialect.name<a, b>`; a number gives itself, and NULL
 * gives 0. Other words are ignored. */
unsigned tj_attr_flags(Lowerer *l, Attr attr, const char *words);

typedef struct Ints {
    int64_t *at; /* in Lowerer.local */
    uint32_t count;
} Ints;

/* `array<i64: 1, 2>`, `[1, 2]` or `dense<[1, 2]> : type`, flattened. */
bool tj_attr_ints(Lowerer *l, Attr attr, Ints *ints);

/* Walks `[a, b]`, `{name = a, other}` or `#dialect.thing<name = a, b>`:
 *     for (AttrWalk walk = tj_attr_walk(l, attr); tj_attr_next(l, &walk);) use(walk.value);
 * A NULL attr has no items. The walk also ends at an error. */
typedef struct AttrWalk {
    const char *at; /* in text */
    char closer;
    const NamedAttr *item, *end; /* in a record */
    Text name;                   /* empty in a list */
    Attr value;
} AttrWalk;

AttrWalk tj_attr_walk(Lowerer *l, Attr attr);
bool tj_attr_next(Lowerer *l, AttrWalk *walk);
uint32_t tj_attr_length(Lowerer *l, Attr attr);               /* how many items the walk has */
Attr tj_attr_member(Lowerer *l, Attr attr, const char *name); /* NULL if it has none such */

/* ---- elements.c ---- */

typedef struct Shape {
    int64_t sizes[MAX_RANK];
    uint32_t rank;
} Shape;

/* Writes `count` elements, each `element->size_bytes` long, little-endian, from a number, a string,
 * nested lists, an array, or dense, sparse or resource elements. An element is an integer
 * (zero-extended), a float, a complex or a vector. */
bool tj_attr_bytes(Lowerer *l, Attr attr, TypeRef element, uint64_t count, uint8_t *bytes);
/* The same bytes where they lie in a record, if they do; else NULL. */
const uint8_t *tj_attr_bytes_in_place(Lowerer *l, Attr attr, TypeRef element, uint64_t count);
/* A number or a `dense<...>` of one value, so that a count of 1 reads it. */
bool tj_attr_is_splat(Attr attr);
/* The same as tj_attr_bytes, from the bytes of AttrRecord. They may be one element, or be `bytes`
 * itself if no element has padding. False, with no error, if their length is wrong. */
bool tj_unpack_elements(Text stored, bool packs_bits, TypeRef element, uint64_t count,
                        uint8_t *bytes);
/* The element type of a vector, memref or tensor, whose shape must be static. */
TypeRef tj_static_shape(Lowerer *l, TypeRef shaped, Shape *shape);
uint64_t tj_shape_count(const Shape *shape); /* UINT64_MAX if it overflows */
/* A number, an array, dense elements or a resource, whose `stored` bytes must suit its type, and
 * last while it is read. A resource that was left out has NULL for them. NULL after an error. */
Attr tj_stored_attr(Lowerer *l, AttrKind kind, TypeRef type, Text stored, bool is_lasting);

static inline Attr tj_numbers_attr(Lowerer *l, AttrKind kind, TypeRef type, Text stored)
{
    return tj_stored_attr(l, kind, type, stored, false);
}

/* A `dense<...>` of one value, whose bits are all zero. */
bool tj_attr_is_zero_splat(Attr attr);

/* attr_print.c: as MLIR prints it. False, with no error, for one that needs its module. */
bool tj_append_attr(Lowerer *l, Chars *chars, Attr attr);
bool tj_append_quoted(Arena *arena, Chars *chars, Text string);
bool tj_append_hex(Arena *arena, Chars *chars, Text bytes);
bool tj_is_bare_name(Text name); /* it needs no quotes */
bool tj_append_entries(Lowerer *l, Chars *chars, const NamedAttr *entries, uint32_t count);

#endif
