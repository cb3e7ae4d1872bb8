/* Checks of what changes no code, so that a program which MLIR rejects is rejected here too. */
#ifndef TJ_MLIR_VERIFY_H
#define TJ_MLIR_VERIFY_H

#include "mlir/schema.h"
#include "mlir/symbol.h"

/* What the generator wrote is taken on trust. `at` is a place, as for tj_error_at. */
static inline bool tj_needs_verifying(const Lowerer *l, const void *at)
{
    return (uintptr_t)at - l->checked_start < l->checked_bytes;
}

/* For a rule that a host's own types may break; see Lowerer.is_lenient. */
static inline bool tj_checks_types(const Lowerer *l)
{
    return l->checked_bytes && !l->is_lenient;
}

static inline bool tj_checks_types_at(const Lowerer *l, const void *at)
{
    return tj_needs_verifying(l, at) && !l->is_lenient;
}

/* Whether the op's name starts with one of some words. */
bool tj_is_op_among(const OpDef *def, const char *prefixes);

/* The grammar of one that is text. */
bool tj_verify_attr(Lowerer *l, Attr attr);
/* Dense, sparse or resource elements that are read as `element`. */
bool tj_verify_elements(Lowerer *l, Attr attr, TypeRef element);
/* For a `dense<...>` that may have any shape. */
bool tj_verify_element_count(Lowerer *l, Attr attr, uint64_t wanted);

/* These check attributes of the current op, or of one of its parameters, against its schema. */
bool tj_verify_entry(Lowerer *l, Text name, Attr value);
bool tj_verify_entries(Lowerer *l, Attr dictionary);
/* One, or NULL, that custom syntax gives outside a dictionary. */
bool tj_verify_named(Lowerer *l, const char *name, Attr value);
/* That an op with no custom syntax has each attribute that it needs. */
bool tj_verify_required(Lowerer *l, const Operation *op);
/* NULL if the op has none, and when out of memory. */
const OpSchema *tj_schema_of(Lowerer *l, const OpDef *def);

/* parameters.c: a dictionary in a function's custom signature; all those of its generic form. */
bool tj_verify_parameter(Lowerer *l, Text dictionary, TypeRef type, bool is_result);
bool tj_verify_parameter_lists(Lowerer *l, const Operation *op);

/* references.c */
typedef struct Reference {
    enum { TO_SELECTOR, TO_DEFINITION, TO_ADDRESS_SPACE, TO_TAG } kind;
    SymbolId symbol;
    uint32_t number; /* a selector's scope, an address space or a tag */
    const void *at;
    uint32_t source; /* of its op; set by tj_refer */
} Reference;

bool tj_refer(Lowerer *l, Reference reference);
bool tj_refer_to_comdat(Lowerer *l, Attr selector); /* which may be NULL */
/* A named module or a comdat. Returns its number, or 0 after an error. */
uint32_t tj_declare_table(Lowerer *l, Attr name);
bool tj_declare_selector(Lowerer *l, Attr name);
bool tj_declare_tag(Lowerer *l, uint32_t tag);
/* At the end of the module: each declared symbol, and then the rest. */
bool tj_verify_symbol(Lowerer *l, SymbolId id);
bool tj_verify_references(Lowerer *l);

typedef bool OpCheck(Lowerer *l, const Operation *op);

/* Some text that is valid for an op or a parameter's type, and need only be compared again. */
typedef struct Passed {
    const char *at;
    const void *owner;
    size_t length;
} Passed;

typedef struct KnownRow {
    const OpDef *def;
    const OpSchema *schema;
    OpCheck *rule;
    bool has_schema, has_rule; /* each is found when it is first needed */
} KnownRow;

typedef struct AffineInput {
    Value value;
    bool is_symbol;
} AffineInput;

/* A value that suits an op's attribute. Forms that differ mostly have such in common. */
typedef struct SuitedAttr {
    Attr value;
    const AttrSchema *schema;
    bool is_kept;
} SuitedAttr;

enum { NUM_KNOWN_ROWS = 32, NUM_SUITED_ATTRS = 256, FORMS_BEFORE_SUITED = 32 };

typedef struct Verifier {
    KnownRow rows[NUM_KNOWN_ROWS];
    TJ_ARRAY(const char *) early_aliases; /* in locations, before their definitions */
    TJ_ARRAY(AffineInput) affine_inputs;  /* of the current function, sorted */
    TJ_ARRAY(Reference) references;
    NameMap tables, selectors, tags;
    uint32_t open_comdat; /* its number in `tables` */
    uint32_t num_forms;
    SuitedAttr *suited; /* NULL until there have been enough forms to repay it */
    uint32_t mask;
    Passed passed[];
} Verifier;

Verifier *tj_new_verifier(Lowerer *l);

/* NULL when out of memory. */
static inline Verifier *tj_verifier(Lowerer *l)
{
    return TJ_LIKELY(l->verifier) ? l->verifier : tj_new_verifier(l);
}

/* The rows of a table follow one another, so they seldom collide. */
static inline KnownRow *tj_known_row(Verifier *verifier, const OpDef *def)
{
    KnownRow *known = &verifier->rows[(uintptr_t)def / sizeof *def % NUM_KNOWN_ROWS];
    if (known->def != def)
        *known = (KnownRow){.def = def};
    return known;
}

/* NULL if the same has passed; else the entry to set if it does. */
Passed *tj_unless_passed(Verifier *verifier, const Passed *passed);

#endif
