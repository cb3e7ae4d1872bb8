/* Cuts the slots whose address goes nowhere into cells, which are only read and written whole. */
#ifndef TJ_OPT_SLOTS_H
#define TJ_OPT_SLOTS_H

#include "opt/graph.h"

/* A load or store of a whole cell, whose type may differ from the cell's but not in size. */
typedef struct Access {
    Value op;
    uint32_t cell;
} Access;

typedef struct Cells {
    TJ_ARRAY(uint8_t) types;
    TJ_ARRAY(Access) accesses; /* in the order of Flow.preorder */
} Cells;

/* Accesses of several cells are split into one for each. Needs exact flow. */
bool tj_find_cells(Graph *graph, Cells *cells);

#endif
