/* Checks that values are defined before their uses on every path, for the reader and the builder.
 */
#ifndef TJ_IR_DOMINANCE_H
#define TJ_IR_DOMINANCE_H

#include "base/arena.h"
#include "ir/ir.h"

/* A use in another block than the definition's. A `definition` of 0 dominates nothing. */
typedef struct BlockUse {
    BlockId definition, block;
    const void *place; /* the caller's */
} BlockUse;

/* The first use in a reachable block that its definition does not dominate. NULL if there is none,
 * and when out of memory. */
const BlockUse *tj_find_undominated(const Function *function, const BlockUse *uses, uint32_t count,
                                    Arena *arena);

#endif
