/* A structured op's indexing maps, as linear subscripts. */
#ifndef TJ_GEN_SERVE_MAPS_H
#define TJ_GEN_SERVE_MAPS_H

#include "gen/serve/ops.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/AffineMap.h>

enum { MAX_LOOPS = 16 };

/* The constant, plus each factor times its loop's index. */
typedef struct Subscript {
    int64_t constant, factors[MAX_LOOPS];
} Subscript;

/* One map for each operand. */
typedef struct Maps {
    MlirAttribute all;
    intptr_t count, num_loops;
} Maps;

/* False unless the op is structured, with at most MAX_LOOPS loops. */
bool tj_get_maps(MlirOperation op, Maps *maps);
MlirAffineMap tj_map_at(const Maps *maps, intptr_t operand);
/* False if it is not linear. */
bool tj_get_subscript(MlirAffineMap map, intptr_t dimension, Subscript *subscript);

#endif
