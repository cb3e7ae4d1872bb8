/* Regions and blocks, which all become blocks of the function's one flat graph. */
#ifndef TJ_LOWER_REGION_H
#define TJ_LOWER_REGION_H

#include "mlir/lowerer.h"

/* One reading of a region. Set the first group; the rest starts as zero. */
struct RegionCall {
    TypedValues args;        /* the values of its entry block's arguments */
    const char *terminator;  /* the op that must yield, such as "scf.yield"; NULL for any */
    bool may_omit_yield;     /* its only block may just end, which yields nothing */
    bool may_have_blocks;    /* more than one */
    bool is_isolated;        /* outer names are hidden */
    uint32_t num_dimensions; /* its first arguments are the counters of an affine loop */
    void *context;           /* for the lowering of its terminator, as l->region->context */
    /* Replaces the lowering of every op in it, to evaluate a region without building IR. */
    bool (*lower)(Lowerer *l, Operation *op);
    bool builds_ir; /* `lower` only watches, and lowers each op as usual */

    TypedValues yielded; /* lasts for the function */

    /* The core's own. */
    Operation *owner;
    RegionCall *parent;
    uint32_t first_label; /* in Lowerer.labels */
    Value first_nested;   /* lower values are from directly in the function */
    BlockId exit;         /* where the yields of several blocks meet */
    bool has_yielded, is_block_ended;
    bool has_labels; /* its first block is over */
};

static inline bool tj_only_evaluates(const RegionCall *call)
{
    return call->lower && !call->builds_ir;
}

/* Builds region `index` of `op` from the current block on, and leaves open the block in which the
 * yielded values are ready. It may be read more than once. A missing region is an error. */
bool tj_read_region(Lowerer *l, Operation *op, uint32_t index, RegionCall *call);
/* Lowers the ops of the op's one region, as those of a module. */
bool tj_read_module_region(Lowerer *l, const Operation *op);

/* For a RegionCall.lower: lowers the op as the core would have. */
bool tj_lower_op(Lowerer *l, Operation *op);

bool tj_yield(Lowerer *l, TypedValues values);
bool tj_lower_yield(Lowerer *l,
                    Operation *op); /* yields the operands; for a TRAIT_ENDS_BLOCK row */

/* An edge to `block` that passes `values`. Its array lasts for the function. */
Successor tj_edge(Lowerer *l, BlockId block, TypedValues values);
/* Begins a block to which such edges lead. Each of `params` has its type set, and gets its value.
 */
bool tj_begin_block(Lowerer *l, BlockId block, TypedValue *params, uint32_t count);
/* The edge to the op's successor `index`, whose argument types are checked. */
Successor tj_successor_edge(Lowerer *l, const Operation *op, uint32_t index, TypedValues values);

/* Fails unless the types agree. `what` is a plural, such as "yielded values". */
bool tj_check_types(Lowerer *l, TypedValues values, const TypeRef *types, uint32_t count,
                    const char *what);

/* Rows for cf's branches, which serve llvm's too: traits TRAIT_ENDS_BLOCK | TRAIT_SUCCESSORS. */
bool tj_lower_br(Lowerer *l, Operation *op);
bool tj_lower_cond_br(Lowerer *l, Operation *op);
bool tj_lower_switch(Lowerer *l, Operation *op);

/* ---- For a RegionReader ---- */

/* That the entry block has as many arguments as the lowering passes, and each of their type. */
bool tj_check_region_args(Lowerer *l, uint32_t count);
bool tj_check_region_arg(Lowerer *l, const void *at, uint32_t index, TypeRef type);
/* Before each block but the first. */
void tj_next_block(Lowerer *l);
__attribute__((cold)) bool tj_lack_terminator(Lowerer *l, const void *at);

/* A block as its source knows it, which may be a successor before it is begun. */
typedef struct Label {
    BlockId block;     /* 0 for an entry block */
    uint32_t name;     /* in text, its NameId */
    uint32_t shadowed; /* and the label of that name in an outer region */
    uint32_t num_types;
    const char *at;       /* its name in text, or NULL */
    const TypeRef *types; /* of its arguments, from the first mention that shows them */
    bool has_types, is_defined;
} Label;

static inline Label *tj_label(Lowerer *l, uint32_t label)
{
    return &l->labels.at[label];
}

uint32_t tj_new_label(Lowerer *l, const char *at, bool is_entry); /* 0 after an error */
bool tj_check_label_types(Lowerer *l, uint32_t label, TypedValues values, const void *at);
/* As tj_begin_block. */
bool tj_begin_label(Lowerer *l, uint32_t label, TypedValue *args, uint32_t count, const void *at);

/* The block in which the op that has just been lowered defines its results. */
static inline BlockId tj_defining_block(const Lowerer *l)
{
    return l->ir.block ? l->ir.block : l->results_block;
}

/* Whether a use here of a value of block `defined` belongs in Lowerer.uses, when its last one there
 * was in block `noted`. A definition in the entry block dominates everything. */
static inline bool tj_needs_note(const Lowerer *l, BlockId defined, BlockId noted)
{
    return noted != l->ir.block && defined > ENTRY_BLOCK && defined != l->ir.block;
}

/* A value for a use that comes before its definition, which later fills it. */
bool tj_make_placeholder(Lowerer *l, TypedValue *placeholder, TypeRef type);
bool tj_fill_placeholder(Lowerer *l, const TypedValue *placeholder, const TypedValue *value,
                         BlockUse use);
/* On the function, before it is finished. */
bool tj_check_dominance(Lowerer *l);

#endif
