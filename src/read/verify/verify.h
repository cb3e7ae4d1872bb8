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

/* The next of some words between spaces; empty after the last. */
static inline Text tj_next_word(const char **words)
{
    Text word = {*words, strcspn(*words, " ")};
    *words += word.length + (word.at[word.length] == ' ');
    return word;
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

/* For a `dense<...>` that may have any shape. */
bool tj_verify_element_count(Reader *r, Attr attr, uint64_t wanted);

/* ops.c: an op that has just been lowered, if it is in a module, has OP_HAS_RULES, or has a type
 * that is not ordinary for it. */
bool tj_verify_op(Reader *r, const Operation *op);
bool tj_verify_llvm_type(Reader *r, TypeRef type);
/* A cast of scalars that has a meaning, but that MLIR does not allow this op. */
bool tj_is_cast_forbidden(const OpDef *def, TypeRef from, TypeRef to);

typedef bool OpCheck(Reader *r, const Operation *op);

/* The first row with which an op's name starts counts. A table ends with `{0}`. */
typedef struct OpRule {
    const char *prefix;
    OpCheck *verify;
} OpRule;

extern const OpRule tj_llvm_rules[], tj_loop_rules[], tj_memref_rules[], tj_module_rules[],
    tj_vector_rules[];

static inline uint32_t tj_num_dynamic(Ints numbers)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < numbers.count; i++)
        count += numbers.at[i] == DYNAMIC;
    return count;
}

/* llvm_ops.c: for ops that are too common to have OP_HAS_RULES. `type` is what is accessed. */
bool tj_verify_access(Reader *r, const Operation *op, TypeRef type);
bool tj_verify_llvm_constant(Reader *r, Attr value, TypeRef type);

/* module_ops.c: an op in a comdat. */
bool tj_verify_selector(Reader *r, const Operation *op);

/* parameters.c: a dictionary in a function's custom signature; all those of its generic form. */
bool tj_verify_parameter(Reader *r, Text dictionary, TypeRef type, bool is_result);
bool tj_verify_parameter_lists(Reader *r, const Operation *op);

/* properties.c: before the lowering. `has_properties` is whether the text has `<{...}>`. */
bool tj_verify_generic_form(Reader *r, const Operation *op, bool has_properties);

/* affine.c. The first `num_dims` of a map's inputs are dimensions, and the rest symbols. */
bool tj_verify_affine_input(Reader *r, Value value, bool as_symbol);
bool tj_verify_affine_inputs(Reader *r, Vals inputs, uint32_t num_dims);
/* For an op like affine.apply, which takes any indices but gives dimensions only from dimensions.
 */
bool tj_verify_affine_results(Reader *r, const Operation *op, uint32_t num_dims);
bool tj_note_affine_input(Reader *r, Value value, bool is_symbol);

typedef struct AffineInput {
    Value value;
    bool is_symbol;
} AffineInput;

/* references.c */
typedef struct Reference {
    enum { TO_SELECTOR, TO_DEFINITION, TO_ADDRESS_SPACE, TO_TAG } kind;
    SymbolId symbol;
    uint32_t number; /* a selector's scope, an address space or a tag */
    const char *at;
} Reference;

bool tj_refer(Reader *r, Reference reference);
bool tj_refer_to_comdat(Reader *r, Attr selector); /* which may be NULL */
/* A named module or a comdat. Returns its number, or 0 after an error. */
uint32_t tj_declare_table(Reader *r, Attr name);
bool tj_declare_selector(Reader *r, Attr name);
bool tj_declare_tag(Reader *r, uint32_t tag);
/* At the end of the text: each declared symbol, and then the rest. */
bool tj_verify_symbol(Reader *r, SymbolId id);
bool tj_verify_references(Reader *r);

/* dialect_attrs.c: `#dialect.name<...>` or `#dialect<name ...>`, at the cursor. */
bool tj_verify_dialect_attr(Reader *r);
/* `<a, b>` at the cursor, as the body of the attribute `name`, such as "arith.fastmath". */
bool tj_verify_body(Reader *r, const char *name);
/* Whether `attr` is the dialect attribute `name`, in either spelling. */
bool tj_is_dialect_attr(Attr attr, Text name);

/* fields.c: whether the value at the cursor, which stays, is of the kind for the field `name`. */
bool tj_verify_field(Reader *r, Text name);

/* op_attrs.c: the dictionary from `start` to `end`, of the current op or one of its parameters. A
 * spelling that has passed for the same op is only compared. */
bool tj_verify_dictionary(Reader *r, const char *start, const char *end);
/* The same for one whose syntax has been checked. */
bool tj_verify_entries(Reader *r, Attr dictionary);
/* An attribute, or NULL, that custom syntax gives the current op outside a dictionary. */
bool tj_verify_named(Reader *r, const char *name, Attr value);

/* Whether the op's name starts with one of some words, or is one that has a `$` after it. */
bool tj_is_op_among(const OpDef *def, const char *prefixes);

/* A dictionary that is valid for an op or a parameter's type, or a name and its row. */
typedef struct Passed {
    const char *at;
    const void *owner;
    size_t length;
    const struct AttrRow *row;
} Passed;

typedef struct KnownCheck {
    const OpDef *def;
    OpCheck *verify;
} KnownCheck;

typedef struct KnownForm {
    const OpDef *def;
    const char *required;
    bool has_properties;
} KnownForm;

enum { NUM_KNOWN_ROWS = 64 };

/* The rows of a table follow one another, so they seldom collide. */
static inline size_t tj_known_index(const OpDef *def)
{
    return (uintptr_t)def / sizeof *def % NUM_KNOWN_ROWS;
}

typedef struct Verifier {
    KnownCheck checks[NUM_KNOWN_ROWS];
    KnownForm *forms; /* NUM_KNOWN_ROWS of them, or NULL until an op is generic */
    TJ_ARRAY(const char *) early_aliases; /* in locations, before their definitions */
    TJ_ARRAY(AffineInput) affine_inputs;  /* of the current function, sorted */
    TJ_ARRAY(Reference) references;
    NameMap tables, selectors, tags;
    uint32_t open_comdat; /* its number in `tables` */
    uint64_t *sketches;   /* by row of op_attrs.c: a bit for each of its names; 0 until needed */
    uint32_t mask;
    Passed passed[];
} Verifier;

/* NULL if the same has passed; else the entry to set if it does. */
Passed *tj_unless_passed(Verifier *verifier, const Passed *passed);

Verifier *tj_new_verifier(Reader *r);

/* NULL when out of memory. */
static inline Verifier *tj_verifier(Reader *r)
{
    return TJ_LIKELY(r->verifier) ? r->verifier : tj_new_verifier(r);
}

#endif
