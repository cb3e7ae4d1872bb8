/* The shape of a function's control flow: an order, predecessors, loops and dominators.
 * Each is near linear in the number of edges, and none recurses. */
#ifndef TJ_IR_CFG_H
#define TJ_IR_CFG_H

#include "base/arena.h"
#include "ir/ir.h"

/* Its blocks are Cfg.order[first, end), the header first. An irreducible loop has edges from
 * outside to other blocks too, so its header need not dominate it. */
typedef struct Loop {
    uint32_t first, end;
    uint32_t parent; /* always a lower index */
    uint32_t depth;
    bool is_innermost, is_irreducible;
} Loop;

typedef struct CfgBlock {
    uint32_t position;              /* in Cfg.order; UNREACHABLE if it is not there */
    uint32_t loop;                  /* the innermost around it; 0 for none */
    uint32_t first_pred, num_preds; /* in Cfg.preds: one for each edge from a reachable block */
} CfgBlock;

#define UNREACHABLE UINT32_MAX

typedef struct Cfg {
    /* The reachable blocks. Each comes after its dominators, only an edge to a loop's header goes
     * backwards, and a loop's blocks are adjacent. Within that, a branch's first or likely
     * successor follows it. */
    BlockId *order;
    uint32_t num_ordered;
    CfgBlock *blocks; /* by BlockId */
    BlockId *preds;
    Loop *loops; /* loop 0 is the whole function, at depth 0 */
    uint32_t num_loops;
} Cfg;

typedef struct Dominators {
    BlockId *parent;        /* by BlockId: the immediate dominator */
    uint32_t *enter, *exit; /* by BlockId: the span of its subtree in a walk of the tree */
} Dominators;

bool tj_cfg_compute(Cfg *cfg, const Function *function, Arena *arena);
bool tj_dominators_compute(Dominators *dominators, const Cfg *cfg, const Function *function,
                           Arena *arena);

/* Both blocks must be reachable. A block dominates itself. */
static inline bool tj_dominates(const Dominators *dominators, BlockId a, BlockId b)
{
    return dominators->enter[a] <= dominators->enter[b] &&
           dominators->exit[b] <= dominators->exit[a];
}

#endif
