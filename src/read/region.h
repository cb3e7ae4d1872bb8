/* Regions and blocks, which all become blocks of the function's one flat graph. */
#ifndef TJ_READ_REGION_H
#define TJ_READ_REGION_H

#include "read/reader.h"

/* One reading of a region. Set the first group; the rest starts as zero. */
struct RegionCall {
    Vals args;               /* the values of its entry block's arguments */
    const char *terminator;  /* the op that must yield, such as "scf.yield"; NULL for any */
    bool may_omit_yield;     /* its only block may just end, which yields nothing */
    bool may_have_blocks;    /* more than one */
    bool is_isolated;        /* outer names are hidden */
    uint32_t num_dimensions; /* its first arguments are the counters of an affine loop */
    void *context;           /* for the lowering of its terminator, as r->region->context */
    /* Replaces the lowering of every op in it, to evaluate a region without building IR. */
    bool (*lower)(Reader *r, Operation *op);

    Vals yielded; /* lasts for the function */

    /* The core's own. */
    Operation *owner;
    RegionCall *parent;
    uint32_t id, first_label, first_name;
    Value first_nested; /* lower values are from directly in the function */
    BlockId exit;       /* where the yields of several blocks meet */
    bool has_yielded, has_labels, is_block_ended;
};

/* Builds region `index` of `op` from the current block on, and leaves open the block in which the
 * yielded values are ready. It may be read more than once. A missing region is an error. */
bool tj_read_region(Reader *r, Operation *op, uint32_t index, RegionCall *call);
/* True for `{}` and for a region that the op does not have. */
bool tj_region_is_empty(const Operation *op, uint32_t index);

/* For a RegionCall.lower: lowers the op as the core would have. */
bool tj_lower_op(Reader *r, Operation *op);

bool tj_yield(Reader *r, Vals values);
bool tj_lower_yield(Reader *r, Operation *op); /* yields the operands; for an OP_ENDS_BLOCK row */

/* An edge to `block` that passes `values`. Its array lasts for the function. */
Successor tj_edge(Reader *r, BlockId block, Vals values);
/* Begins a block to which such edges lead. Each of `params` has its type set, and gets its value.
 */
bool tj_begin_block(Reader *r, BlockId block, Val *params, uint32_t count);
/* The edge to the op's successor `index`, whose argument types are checked. */
Successor tj_successor_edge(Reader *r, const Operation *op, uint32_t index, Vals values);

/* Fails unless the types agree. `what` is a plural, such as "yielded values". */
bool tj_check_types(Reader *r, Vals values, const TypeRef *types, uint32_t count, const char *what);

/* Rows for cf's branches, which serve llvm's too: traits OP_ENDS_BLOCK | OP_HAS_SUCCESSORS. */
bool tj_parse_br(Reader *r, Operation *op);
bool tj_lower_br(Reader *r, Operation *op);
bool tj_parse_cond_br(Reader *r, Operation *op);
bool tj_lower_cond_br(Reader *r, Operation *op);
bool tj_parse_switch(Reader *r, Operation *op);
bool tj_lower_switch(Reader *r, Operation *op);

#endif
