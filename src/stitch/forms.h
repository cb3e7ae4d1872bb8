/* The forms that the stitcher asks the built-in library for, and the keys that they spell:
 *
 *   family [.predicate] [.compared type] .type [.mem | .shift] [.imm | .zero] [.sext] [.xN]
 *
 * A template that an op names may have forms too, whose keys start with its own:
 *
 *   key [.first] [.mem | .mem2] [.imm] [.xN]
 *
 * A form is a small integer, so that choosing a template does no string work. */
#ifndef TJ_STITCH_FORMS_H
#define TJ_STITCH_FORMS_H

#include "stitch/stencil.h"
#include "stitch/stitch.h"

typedef uint32_t Form;
#define NO_FORM UINT32_MAX

/* Families beyond the opcodes. */
enum {
    FAMILY_BRANCH = NUM_OPCODES,
    FAMILY_BRANCH_TEST,
    FAMILY_NEG,
    FAMILY_NOT,
    FAMILY_MADD,
    FAMILY_LOAD_SEXT,
    FAMILY_LOAD_ZEXT, /* where a plain load of an I32 extends its sign */
    FAMILY_INCREASE,  /* adds to memory */
    FAMILY_NAMED,     /* an index into FormCache.named takes the place of the types and predicate */
    NUM_FAMILIES
};

enum {
    FORM_TYPE_SHIFT = 8,
    FORM_COMPARED_SHIFT = 12,
    FORM_PREDICATE_SHIFT = 16, /* plus one, so that 0 is none */
    FORM_SCALE_SHIFT = 21,     /* its logarithm, plus one */
    FORM_MEMORY = 1 << 24,
    FORM_IMMEDIATE = 1 << 25,
    FORM_ZERO = 1 << 26,
    FORM_SEXT = 1 << 27,   /* the index is an I32 */
    FORM_SHIFT_SHIFT = 28, /* of the second operand: OP_SHL, OP_LSHR or OP_ASHR, from 1 */
    FORM_FIRST = 1 << 30,  /* a multiply-add overwrites its first factor, and not its addend */
};
#define FORM_MEMORY2 ((Form)1 << 31) /* the third input is in memory, and not the second */

enum { MAX_FORM_KEY_BYTES = 64 };

typedef struct FormEntry {
    Form form;
    const Stencil *stencil; /* NULL when the library has none */
} FormEntry;

struct FormCache {
    const Pack *library;
    Arena *arena;
    FormEntry *entries; /* a hash table, at most half full */
    uint32_t mask, count;
    TJ_ARRAY(const PackEntry *) named;
};

static inline Form tj_form(unsigned family, Type type)
{
    return family | (Form)type << FORM_TYPE_SHIFT;
}

static inline Form tj_form_predicate(unsigned predicate)
{
    return (predicate + 1) << FORM_PREDICATE_SHIFT;
}

static inline Form tj_form_scale(unsigned scale_log2)
{
    return (scale_log2 + 1) << FORM_SCALE_SHIFT;
}

static inline Form tj_form_shift(Opcode shift)
{
    return (Form)(shift - OP_SHL + 1) << FORM_SHIFT_SHIFT | FORM_IMMEDIATE;
}

/* The branch that is taken exactly when `form`'s is not. */
Form tj_form_negated(Form form);
/* Returns the key's length. */
size_t tj_form_key(const FormCache *cache, Form form, char key[MAX_FORM_KEY_BYTES]);
/* NO_FORM unless it is a template of the library's. */
Form tj_form_named(FormCache *cache, const TemplateUse *use);
const Stencil *tj_form_look_up(FormCache *cache, Form form);
bool tj_form_holes_accept(const Target *target, const Template *t, HoleSource source,
                          int64_t number);

static inline uint32_t tj_form_hash(Form form)
{
    return form * 0x9e3779b1U >> 18;
}

static inline const Stencil *tj_form_find(FormCache *cache, Form form)
{
    const FormEntry *entry = &cache->entries[tj_form_hash(form) & cache->mask];
    return TJ_LIKELY(entry->form == form) ? entry->stencil : tj_form_look_up(cache, form);
}

static inline bool tj_form_accepts(const Target *target, const Template *t, HoleSource source,
                                   int64_t number)
{
    const NumberRange *range = &t->numbers[source];
    if (TJ_UNLIKELY(range->by_trial))
        return tj_form_holes_accept(target, t, source, number);
    return number >= range->min && number <= range->max && !(number & range->zero_bits);
}

#endif
