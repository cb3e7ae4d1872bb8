/* Spells an op so that two uses of it give the same key: values are numbered, aliases resolved,
 * locations and comments dropped, and the types of all that it takes from outside put in front.
 *
 *     KIND (%a0: f32, %a1: f32) { %r:1 = demo.add %a0, %a1 : f32 }
 */
#ifndef TJ_FOREIGN_SPELL_H
#define TJ_FOREIGN_SPELL_H

#include "syntax/lex.h"

typedef enum SpellMode {
    SPELL_EXACT,
    SPELL_OUTLINE, /* of each region, only its label and its terminator */
    SPELL_MARKED,  /* whole, after an outline: each of its regions starts with a marker */
} SpellMode;

typedef struct SpelledName {
    Text name;
    uint32_t number;
    bool is_operand; /* spelled %aN; one that the op defines is %vN */
} SpelledName;

typedef struct OutlinedRegion {
    const char *text;       /* at its `{` */
    const char *first_op;   /* after its label, if it has one */
    const char *terminator; /* its last op, if that may be one; else NULL */
} OutlinedRegion;

/* Start one with `l`, `p` and `op`. Its arrays are in Lowerer.local. */
typedef struct Spelling {
    Lowerer *l;
    Parser *p; /* NULL unless the op is text */
    const Operation *op;
    Chars key;
    const char *end; /* the first token after the op */
    TJ_ARRAY(TypedValue) operands;
    TJ_ARRAY(SpelledName) names;
    TJ_ARRAY(OutlinedRegion) regions;
} Spelling;

/* Replaces the key. It fails with tj_needs_rewrite for an op that cannot stand on its own. */
bool tj_spell(Spelling *spelling, const char *kind, SpellMode mode);

/* Whether the `%name` or `%name#k` at `at` is defined so far, and visible. */
bool tj_find_value(Parser *p, const char *at, TypedValue *value);

static inline bool tj_add_to_key(Lowerer *l, Chars *key, const char *bytes, size_t length)
{
    return tj_append(&l->local, key, (Text){bytes, length});
}

#endif
