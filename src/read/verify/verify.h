/* Checks of what changes no code, so that a program which MLIR rejects is rejected here too.
 * They may be too strict without harm: MLIR then judges the text, and what it prints is not checked
 * again. Those that take no Attr read from the cursor, and move it. */
#ifndef TJ_READ_VERIFY_VERIFY_H
#define TJ_READ_VERIFY_VERIFY_H

#include "read/core.h"

/* Text from the generator or the builder is taken on trust. */
static inline bool tj_needs_verifying(const Reader *r, const char *at)
{
    return (uintptr_t)at - (uintptr_t)r->text < r->unverified_bytes;
}

/* No other dialect with rows starts with this letter. */
static inline bool tj_is_llvm_op(const OpDef *def)
{
    return *def->name == 'l';
}

/* syntax.c: any attribute, with all that it holds. */
bool tj_verify_attr(Reader *r, Attr attr);
bool tj_verify_attr_here(Reader *r);
/* Items between commas, from after the opening bracket. */
bool tj_verify_list(Reader *r, bool (*verify)(Reader *r), char closer);
/* From the `(` after `loc`. Its aliases may be defined later, which tj_verify_end checks. */
bool tj_verify_location(Reader *r);
bool tj_verify_end(Reader *r);

/* elements.c: `dense<...> : type` and its like. The first returns the element type, and may have
 * the type of a memref.global in place of its own. The second is for one that is read as `element`.
 */
TypeRef tj_verify_elements_here(Reader *r, TypeRef memref);
bool tj_verify_elements(Reader *r, Attr attr, TypeRef element);

/* ops.c: an op that has just been lowered, and has a type that is not ordinary for it. */
bool tj_verify_op(Reader *r, const Operation *op);
bool tj_verify_llvm_type(Reader *r, TypeRef type);

/* dialect_attrs.c: `#dialect.name<...>` or `#dialect<name ...>`, at the cursor. */
bool tj_verify_dialect_attr(Reader *r);
/* `<a, b>` at the cursor, as the body of the attribute `name`, such as "arith.fastmath". */
bool tj_verify_body(Reader *r, const char *name);
/* Whether `attr` is the dialect attribute `name`, in either spelling. */
bool tj_is_dialect_attr(Attr attr, Text name);

/* op_attrs.c: the dictionary from `start` to `end`, of the current op or one of its parameters. A
 * spelling that has passed for the same op is only compared. */
bool tj_verify_dictionary(Reader *r, const char *start, const char *end);
/* An attribute, or NULL, that custom syntax gives the current op outside a dictionary. */
bool tj_verify_named(Reader *r, const char *name, Attr value);

/* A dictionary that is valid for an op, or a name and its row. */
typedef struct Passed {
    const char *at;
    const OpDef *def;
    size_t length;
    const struct AttrRow *row;
} Passed;

typedef bool OpCheck(Reader *r, const Operation *op);

typedef struct KnownCheck {
    const OpDef *def;
    OpCheck *verify;
} KnownCheck;

enum { NUM_KNOWN_CHECKS = 32 };

typedef struct Verifier {
    KnownCheck checks[NUM_KNOWN_CHECKS];
    TJ_ARRAY(const char *) early_aliases; /* in locations, before their definitions */
    uint64_t *sketches; /* by row of op_attrs.c: a bit for each of its names; 0 until needed */
    uint32_t mask;
    Passed passed[];
} Verifier;

Verifier *tj_new_verifier(Reader *r);

/* NULL when out of memory. */
static inline Verifier *tj_verifier(Reader *r)
{
    return TJ_LIKELY(r->verifier) ? r->verifier : tj_new_verifier(r);
}

#endif
