/* Affine expressions. They are read into op->numbers as one postfix program over the op's operands;
 * running it builds the IR and leaves a value for each expression. */
#ifndef TJ_LOWER_AFFINE_H
#define TJ_LOWER_AFFINE_H

#include "lower/index.h"

typedef enum AffineCode {
    AFFINE_CONSTANT, /* followed by the number */
    AFFINE_OPERAND,  /* followed by its position */
    /* These replace two values with one. */
    AFFINE_ADD,
    AFFINE_SUB,
    AFFINE_MUL,
    AFFINE_FLOOR_DIV,
    AFFINE_CEIL_DIV,
    AFFINE_MOD,
    AFFINE_MIN,
    AFFINE_MAX,
    AFFINE_EQUAL,
    AFFINE_AT_LEAST,
    AFFINE_AT_MOST,
    AFFINE_BOTH,
    AFFINE_NONE, /* for `joiner` below: keep the results apart */
} AffineCode;

typedef struct AffineShape {
    uint32_t num_dims, num_inputs, num_results; /* inputs are dimensions, then symbols */
} AffineShape;

bool tj_affine_add_leaf(Lowerer *l, Operation *op, AffineCode code, int64_t number);

/* Appends the results of an `affine_map<...>` whose inputs are the operands from `first` on. With a
 * `joiner` such as AFFINE_MIN they become one value. MLIR keeps maps as text, so syntax/ has this.
 */
bool tj_affine_add_map(Lowerer *l, Operation *op, Attr map, uint32_t first, AffineCode joiner,
                       AffineShape *shape);
/* Appends one I1 for an `affine_set<...>` whose inputs are all the operands. */
bool tj_affine_add_set(Lowerer *l, Operation *op, Attr set, AffineShape *shape);

/* The values are of type index, or i1 for a set, and last for the function. */
bool tj_affine_run(Lowerer *l, const Operation *op, TypedValues *values);
Value tj_affine_apply(Lowerer *l, AffineCode code, Value a, Value b);

/* For each expression: a factor for each of `rank` dimensions, and then a constant. In
 * Lowerer.local; NULL if one is not linear. */
const int64_t *tj_affine_linear_forms(Lowerer *l, const Operation *program, uint32_t rank);

/* For each result of a map that only picks dimensions: its dimension, or -1 for the constant 0. */
bool tj_attr_permutation(Lowerer *l, Attr map, uint32_t num_dims, Ints *dims);

/* The memref type whose layout is this `affine_map<...>`. */
TypeRef tj_memref_with_map(Lowerer *l, TypeRef element, uint32_t rank, const int64_t *shape,
                           Attr map);

#endif
