/* Joins blocks that always run one after the other. */
#ifndef TJ_OPT_MERGE_H
#define TJ_OPT_MERGE_H

#include "opt/graph.h"

/* Much cheaper than a Flow. */
typedef struct Reachable {
    BlockId *blocks; /* each comes after its dominators */
    uint32_t count;
    uint32_t *num_incoming; /* by block */
} Reachable;

bool tj_find_reachable(Graph *graph, Reachable *reachable);
/* Appends to `block` each block that only its jump leads to. */
bool tj_merge_successors(Graph *graph, const Reachable *reachable, BlockId block);

#endif
