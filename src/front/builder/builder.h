/* The public builder: a source of ops that has no text. It adds the checks that text gets from its
 * names.
 *
 * A handle is a serial number of its function or module above an index, so a stale one or another
 * builder's is noticed without being followed. */
#ifndef TJ_FRONT_BUILDER_BUILDER_H
#define TJ_FRONT_BUILDER_BUILDER_H

#include "api/context.h"
#include "lower/op.h"

enum { FIRST_CONTEXT_TYPE = 64, NO_PREDICATE = -1, MAX_OWN_TYPES = 1 << 22 };

struct tjit_op_handle {
    const tjit_context *context;
    const OpDef *def; /* NULL for a foreign op */
    const OpSchema *schema;
    const char *name;  /* padded */
    const char *attrs; /* a padded dictionary, or NULL */
    int name_length;
    int predicate;
    bool needs_attrs; /* its schema has one that is required */
    /* The opcode that it is on two values of one of these machine types, as a set of bits. */
    uint8_t code;
    uint16_t plain_types;
};

/* What a context has looked up. It lies in the context's lasting arena. */
typedef struct Handles {
    NameMap by_spelling; /* 1 + an index into `ops` or `types`, which are scopes 0 and 1 */
    TJ_ARRAY(tjit_op) ops;
    TJ_ARRAY(const char *) types; /* padded */
    uint32_t serial;
} Handles;

typedef struct BuiltValue {
    TypedValue val;
    BlockId block;       /* that defines it; ENTRY_BLOCK if it is usable everywhere */
    BlockId noted_block; /* of its latest entry in `uses` */
    SymbolId symbol;     /* whose address it is, or 0 */
    uint32_t early_use;  /* of one that awaits its definition: the number of its op, plus 1 */
} BuiltValue;

typedef struct BuiltBlock {
    BlockId id; /* 0 for one that no edge may lead to */
    uint32_t num_args;
    uint32_t first_arg; /* in `values`, once it is entered */
    uint32_t first_use; /* the number of the first op with an edge to it, or 0 */
    uint32_t region;    /* the serial number of the one that it was made in */
    uint32_t label;     /* once it is an operation's successor */
    TypedValue *args;
    bool is_entered, is_cold;
} BuiltBlock;

typedef struct BuiltAttr {
    Attr attr;
    tjit_op op; /* whose `form` a dictionary last was */
    const Form *form;
} BuiltAttr;

/* A Lowerer and all that it points to. */
typedef struct Lowering {
    Lowerer lowerer;
    Module module;
    ReadOptions options;
    ReadResult result;
    Hindsight hindsight;
} Lowering;

struct tjit_builder {
    Lowering lowering;
    Operation op;      /* for the short calls */
    RegionCall region; /* of a function from tjit_build_function() */
    tjit_context *context;
    Arena module_arena, scratch;
    bool keeps_text;
    uint32_t module_serial, function_serial;
    uint32_t op_number; /* in its function, from 1; for messages */
    uint32_t num_misses;
    bool is_compiled, is_error_placed;
    TJ_ARRAY(TypeRef) types;     /* the context's, each parsed on its first use in the module */
    TJ_ARRAY(TypeRef) own_types; /* made by the builder, and numbered from tj_first_own_type() */
    TJ_ARRAY(BuiltValue) values;
    TJ_ARRAY(BuiltBlock) blocks;
    TJ_ARRAY(BuiltAttr) attrs;
    TJ_ARRAY(Origin) origins; /* by the `source` of the IR */
    NameMap files;            /* 1 + the index of an origin in each */
    uint32_t location;        /* 1 + the index of the latest from tjit_build_location(), or 0 */
    uint32_t first_result, num_results; /* in `values`, of the latest operation */
    uint32_t num_early;                 /* values that await their definitions */
    uint32_t num_open, open_region; /* operations that are being built, and the innermost region */
    struct Nesting *nesting;        /* the innermost open loop or choice */
    struct Transcript *transcript;  /* NULL unless it `keeps_text` */
    tjit_diagnostic error;
    Diag diag;
};

/* handles.c */
Handles *tj_handles(tjit_context *context); /* NULL when out of memory */

/* builder.c. `lowering->lowerer.local` is kept; the caller frees it. */
bool tj_lowering_init(Lowering *lowering, const tjit_context *context, Arena *module_arena,
                      Arena *scratch);
uint32_t tj_builder_serial(tjit_builder *b);
/* TJIT_ERR_ARGUMENT, and TJIT_ERR_INPUT. */
#define TJ_MISUSE(b, ...)                                                                          \
    tj_fail(&(b)->diag, TJIT_ERR_ARGUMENT, tj_lowerer_of(b)->ir.source, __VA_ARGS__)
#define TJ_INVALID(b, ...)                                                                         \
    tj_fail(&(b)->diag, TJIT_ERR_INPUT, tj_lowerer_of(b)->ir.source, __VA_ARGS__)
__attribute__((cold)) bool tj_builder_out_of_place(tjit_builder *b);

/* function.c: checks the function being built, if there is one, and adds it to the module. */
bool tj_builder_end_function(tjit_builder *b);
/* Starts the values and blocks of a function or a global afresh. */
void tj_builder_begin_values(tjit_builder *b);
/* At the end of a function's body. */
bool tj_builder_check_blocks(tjit_builder *b);
/* How a value of this type is passed. */
Passing tj_builder_passing(TypeRef type);
SymbolId tj_builder_symbol(tjit_builder *b, tjit_symbol symbol);

/* blocks.c: a handle for the block just begun, which has these arguments and takes no edges. */
tjit_block tj_builder_name_block(tjit_builder *b, TypedValues args);

/* The label of a successor of the current op. 0 after an error. */
uint32_t tj_builder_label(tjit_builder *b, tjit_block block);

/* ops.c */
bool tj_builder_check_op(tjit_builder *b, tjit_op op);
bool tj_builder_add_operands(tjit_builder *b, Operation *op, const tjit_value *values,
                             size_t count);
/* Those of its spelling. */
bool tj_builder_add_own_attrs(Lowerer *l, Operation *op, tjit_op handle);
/* For an op that its row has not lowered. `form` is as for tj_lower_foreign. */
bool tj_builder_lower_otherwise(tjit_builder *b, Operation *op, const void *form);

/* operation.c: for tjit_build_result(). Returns the first. */
tjit_value tj_builder_name_results(tjit_builder *b, const Operation *op);

/* aggregates.c: as tjit_build_member() counts them. */
Member tj_builder_member(tjit_builder *b, TypeRef type, size_t index);

/* attrs.c: NULL after an error. */
BuiltAttr *tj_builder_attr(tjit_builder *b, tjit_attr attr);

/* locations.c: a source of its own for an op of this name, at the latest location. */
uint32_t tj_builder_source(tjit_builder *b, Text op);
/* The same afterwards, for the IR from `first` on. Few ops without regions become loops, which a
 * profile must name, so the rest are spared the cost. */
void tj_builder_claim_ops(tjit_builder *b, tjit_op op, Value first);

/* values.c. Types are NULL after an error. Only the second may be `none`, a tuple or a tensor. */
TypeRef tj_builder_type(tjit_builder *b, tjit_type type);
TypeRef tj_builder_any_type(tjit_builder *b, tjit_type type);
__attribute__((cold)) bool tj_builder_bad_value(tjit_builder *b, tjit_value value);
__attribute__((cold)) bool tj_builder_wrong_type(tjit_builder *b, const char *what, TypeRef wanted,
                                                 TypeRef given);
bool tj_builder_has_array(tjit_builder *b, const void *array, size_t count);
/* `out` lasts for the function. */
bool tj_builder_use_all(tjit_builder *b, const tjit_value *values, size_t count, TypedValues *out);
/* `what` is a plural, such as "yielded values". */
bool tj_builder_check_types(tjit_builder *b, TypedValues given, TypedValues wanted,
                            const char *what);

static inline Lowerer *tj_lowerer_of(tjit_builder *b)
{
    return &b->lowering.lowerer;
}

/* It varies from module to module, so that a stale type is most often noticed. */
static inline uint32_t tj_first_own_type(const tjit_builder *b)
{
    return (256 + b->module_serial % 255) * MAX_OWN_TYPES;
}

/* Each public call opens with one of these three, and does nothing if it is false. */
static inline bool tj_in_module(tjit_builder *b)
{
    return b && !tj_failed(&b->diag) && (!b->is_compiled || tj_builder_out_of_place(b));
}

static inline bool tj_in_function(tjit_builder *b)
{
    return b && !tj_failed(&b->diag) &&
           ((tj_lowerer_of(b)->function_type && !tj_only_evaluates(tj_lowerer_of(b)->region)) ||
            tj_builder_out_of_place(b));
}

/* Also counts an op. */
static inline bool tj_in_block(tjit_builder *b)
{
    if (TJ_UNLIKELY(!b || tj_failed(&b->diag)))
        return false;
    b->op_number++;
    const Lowerer *l = tj_lowerer_of(b);
    return TJ_LIKELY(l->ir.block && !l->region->is_block_ended && !tj_only_evaluates(l->region)) ||
           tj_builder_out_of_place(b);
}

static inline const void *tj_handle(uint32_t serial, uint32_t index)
{
    return (const void *)((uintptr_t)serial << 32 | index);
}

/* Beyond any count if the serial number is another. */
static inline uintptr_t tj_handle_index(const void *handle, uint32_t serial)
{
    return (uintptr_t)handle ^ (uintptr_t)serial << 32;
}

static inline tjit_value tj_builder_define_in(tjit_builder *b, TypedValue value, BlockId block)
{
    if (TJ_UNLIKELY(tj_failed(&b->diag)) ||
        !TJ_PUSH(&b->scratch, b->values, (BuiltValue){value, block, block, 0, 0}))
        return NULL;
    return tj_handle(b->function_serial, b->values.count - 1);
}

static inline tjit_value tj_builder_define(tjit_builder *b, TypedValue value)
{
    return tj_builder_define_in(b, value, tj_lowerer_of(b)->ir.block);
}

/* Of a BlockUse. */
static inline const void *tj_builder_place(const tjit_builder *b)
{
    return (const void *)((uintptr_t)b->lowering.lowerer.ir.source << 32 | b->op_number);
}

/* Notes a use of the value in the current block. NULL after an error. */
static inline const BuiltValue *tj_builder_find(tjit_builder *b, tjit_value value)
{
    uintptr_t index = tj_handle_index(value, b->function_serial);
    if (TJ_UNLIKELY(index >= b->values.count)) {
        tj_builder_bad_value(b, value);
        return NULL;
    }
    BuiltValue *built = &b->values.at[index];
    BlockId block = tj_lowerer_of(b)->ir.block;
    if (built->block == ENTRY_BLOCK || built->noted_block == block)
        return built;
    built->noted_block = block;
    BlockUse use = {built->block, block, tj_builder_place(b)};
    return TJ_PUSH(&b->scratch, tj_lowerer_of(b)->uses, use) ? built : NULL;
}

static inline bool tj_builder_use(tjit_builder *b, tjit_value value, TypedValue *out)
{
    const BuiltValue *built = tj_builder_find(b, value);
    if (built)
        *out = built->val;
    return built != NULL;
}

/* `what` is a noun phrase, such as "a condition". */
static inline bool tj_builder_use_as(tjit_builder *b, tjit_value value, TypeRef type,
                                     const char *what, TypedValue *out)
{
    return tj_builder_use(b, value, out) &&
           (TJ_LIKELY(out->type == type) || tj_builder_wrong_type(b, what, type, out->type));
}

#endif
