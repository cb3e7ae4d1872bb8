/* What the files of the reader's core, and its own dialects, share among themselves. */
#ifndef TJ_READ_CORE_H
#define TJ_READ_CORE_H

#include "read/dialect.h"
#include "read/name_ids.h"

#define ROUNDING_MODES "to_nearest_even downward upward toward_zero to_nearest_away"

typedef struct KnownPassing {
    const Passing *passing;
    uint32_t count;
} KnownPassing;

/* What one pass over the text learned too late. It is read again with this known; that is rare. */
typedef struct Hindsight {
    bool is_wrapped;       /* the first `module` has siblings, so it is not the outermost */
    bool copies_boxes;     /* see box.c */
    bool is_within_limits; /* see tj_admit_data */
    bool is_news;
    NameMap callees; /* by scope and name: an index into `passings`, plus 1 */
    TJ_ARRAY(KnownPassing) passings;
} Hindsight;

/* A valid program that cannot be compiled, at the current op. */
__attribute__((format(printf, 2, 3), cold)) bool tj_unsupported(Reader *r, const char *format, ...);
/* The same where no rewriting by stock MLIR would help, or where that would drop the cause. */
__attribute__((format(printf, 2, 3), cold)) bool tj_refuse(Reader *r, const char *format, ...);
/* A function or block has a value of a type that is not native. */
__attribute__((cold)) bool tj_refuse_type(Reader *r, const char *at, TypeRef type);
/* A limit was passed. */
__attribute__((format(printf, 2, 3), cold)) bool tj_past_limit(Reader *r, const char *format, ...);

/* type.c and type_parse.c */
bool tj_types_init(Reader *r);
/* `key` has the fields that tell types apart; its arrays and name are copied if it is new. It
 * must not be one of the types that Reader or tj_type_float has ready. */
TypeRef tj_type_intern(Reader *r, const SourceType *key);
/* Gives a named struct its body, or checks that it has this one. */
bool tj_type_set_body(Reader *r, TypeRef named, TypeRef body);
bool tj_same_signature(TypeRef a, TypeRef b);
/* `4x?x`, and with `scalable` also `[4]x`. `shape` has room for MAX_RANK. */
bool tj_parse_shape(Reader *r, int64_t *shape, uint32_t *rank, uint64_t *scalable);

typedef struct SpelledType {
    const char *at;
    uint32_t length, hash;
    TypeRef type;
} SpelledType;

typedef struct TypeTable {
    TypeRef *slots;
    uint32_t count, capacity;

    SpelledType *spellings; /* a cache of the types that end in `>` */
    uint32_t spelling_mask;
    /* Enough parts for any type, so that a value keeps its type when memory runs out. */
    Value *no_parts;
    uint32_t max_parts;
    uint32_t num_open_structs;
    TJ_ARRAY(Member) stack; /* the members of the types being read or made */
} TypeTable;

static inline bool tj_push_member(Reader *r, TypeRef type)
{
    return type && TJ_PUSH(r->scratch, r->types->stack, (Member){.type = type});
}

/* Interns `key` with the members pushed since the stack had `base`, and pops them. */
TypeRef tj_type_of_members(Reader *r, SourceType key, uint32_t base);

/* attr.c */
bool tj_parse_alias_definition(Reader *r);
bool tj_attr_is_present(Reader *r, Attr attr); /* else an error */
TypeRef tj_find_type_alias(Reader *r, Text name);
Text tj_alias_text(Reader *r, Text name); /* empty if it is no alias */
/* `#name` or `!name`, with its sigil. */
Text tj_sigil_name_at(const char *at);

/* literal.c: one number as `type`, from the cursor, in type->size_bytes. */
bool tj_parse_literal(Reader *r, TypeRef type, uint8_t *bytes);
void tj_encode_float(FloatFormat format, double value, uint8_t *bytes);
unsigned tj_hex_digit(char c);

/* small_floats.c: the formats of FLOAT_OTHER. */
uint32_t tj_small_float_bits(Text name); /* 0 if it names none */
/* False if the format has no such number, even roughly. */
bool tj_encode_small_float(TypeRef type, double value, uint32_t *bits);

/* names.c */
bool tj_names_init(Reader *r);
NameId tj_parse_name(Reader *r); /* at `%` or `^`; 0 after an error */
bool tj_define_name(Reader *r, NameId name, const char *at, const Val *values, uint32_t count);
/* The results of the op that has just ended its block are defined in `block`. */
void tj_define_results_in(Reader *r, BlockId block);
void tj_open_scope(Reader *r, RegionCall *call);
bool tj_close_scope(Reader *r, const RegionCall *call);
/* On the builder's function, before it is finished. */
bool tj_check_dominance(Reader *r);

typedef struct Label {
    NameId name;
    uint32_t shadowed; /* the label of that name in an outer region */
    BlockId block;     /* 0 for an entry block */
    const char *at;
    const TypeRef *types; /* of its arguments, from the first mention that shows them */
    uint32_t num_types;
    bool has_types, is_defined;
} Label;

uint32_t tj_parse_label(Reader *r, bool is_entry); /* 0 after an error */
Label *tj_label(Reader *r, uint32_t label);
bool tj_check_label_types(Reader *r, uint32_t label, Vals values, const char *at);

/* op.c */
bool tj_read_op(Reader *r);
/* For an op that has no text: its row or NULL, and its lowering as the generic form's. */
const OpDef *tj_find_row(Text name);
bool tj_lower_built(Reader *r, Operation *op);

/* region.c: the ops of a module, in its own scope of symbols. */
bool tj_read_module_region(Reader *r, const Region *region);

/* symbol.c */
bool tj_symbols_init(Reader *r, Hindsight *hindsight);
Hindsight *tj_hindsight(Reader *r);
/* Returns the outer scope, for tj_leave_module. */
uint32_t tj_enter_module(Reader *r);
void tj_leave_module(Reader *r, uint32_t outer);
uint32_t tj_symbol_scope(const Reader *r);
bool tj_has_nested_modules(const Reader *r);
/* Finds or adds it in the current module. */
SymbolId tj_symbol_named(Reader *r, Text name, uint32_t source);
bool tj_finish_symbols(Reader *r);
/* Checks that the symbol has this type, now or when it is declared. */
bool tj_expect_symbol_type(Reader *r, SymbolId symbol, TypeRef type);

/* linkage.c */
bool tj_link_modules(Reader *r);

/* call.c */
bool tj_check_native(Reader *r, const Operation *op, TypeRef function);
bool tj_check_return(Reader *r, const Operation *op);

/* abi.c. `passing` is NULL, or has an entry for each input and then each result. */
bool tj_calls_init(Reader *r);
uint64_t tj_passing_hash(const Passing *passing, uint32_t count);
/* Starts building `symbol`. Returns its arguments, in Reader.local. */
Val *tj_begin_function(Reader *r, SymbolId symbol, TypeRef type, const Passing *passing,
                       Convention convention);
bool tj_return(Reader *r, Vals values);
bool tj_end_function(Reader *r);
/* `type` has the types of `args`, and of the `results` to fill in. */
bool tj_call(Reader *r, Value callee, TypeRef type, const Passing *passing, const Val *args,
             Val *results, Manner *manner);
TypeRef tj_results_as_struct(Reader *r, TypeRef type);
/* The function type of these arguments and results. */
TypeRef tj_call_type(Reader *r, Vals args, const TypeRef *results, uint32_t num_results,
                     bool is_variadic);

/* tail_call.c: a call that is made in place of the return that follows it. */
typedef struct TailCall {
    Value call; /* 0 if there is none */
    Value end;  /* of the ops that receive its results */
    BlockId block;
    Val result;
    bool is_required;
} TailCall;

/* Why the function being defined cannot leave by this call, or NULL. */
const char *tj_tail_call_obstacle(const Reader *r, TypeRef callee, SignatureId signature);
/* Ends the block with `tail` if nothing but the return of its result follows it. */
bool tj_make_tail_call(Reader *r, const TailCall *tail, Vals returned);

/* value.c: a scalar, or an aggregate of them, from its bytes in memory. */
Val tj_val_of_bytes(Reader *r, TypeRef type, const uint8_t *bytes);
/* Replaces the parts that the type fixes, in a value that is still being made. */
void tj_fix_parts(Reader *r, Val *value);

/* box.c */
Val tj_new_box(Reader *r, TypeRef type);
void tj_note_box_use(Reader *r, Val box); /* by name */

/* wide.c: integers of more than 64 bits. `code` is at most INT_ASHR. */
Val tj_wide_binary(Reader *r, IntOp code, Val a, Val b);
Val tj_wide_unary(Reader *r, IntOp code, Val a);
Value tj_wide_compare(Reader *r, IntPredicate predicate, Val a, Val b);
/* Part `index` of `a` extended without end, as an I64. */
Value tj_int_word(Reader *r, Val a, uint32_t index, bool is_signed);
/* tj_int_binary, with WRAP_ flags. */
Val tj_int_flagged(Reader *r, IntOp code, unsigned wrap, Val a, Val b);

/* standard/ */
bool tj_check_module_attrs(Reader *r, const Operation *op);
bool tj_lower_index_cast(Reader *r, Operation *op);
Value tj_string_address(Reader *r, Attr attr); /* of a read-only copy, NUL-terminated */

#endif
