/* Affine expressions. They are read into op->numbers as one postfix program over the op's operands;
 * running it builds the IR and leaves a value for each expression. */
#ifndef TJ_READ_LOOPS_AFFINE_MAP_H
#define TJ_READ_LOOPS_AFFINE_MAP_H

#include "read/loops/index.h"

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

bool tj_affine_add_leaf(Reader *r, Operation *op, AffineCode code, int64_t number);

/* Appends the results of an `affine_map<...>` whose inputs are the operands from `first` on. With a
 * `joiner` such as AFFINE_MIN they become one value. */
bool tj_affine_add_map(Reader *r, Operation *op, Attr map, uint32_t first, AffineCode joiner,
                       AffineShape *shape);
/* Appends one I1 for an `affine_set<...>` whose inputs are all the operands. */
bool tj_affine_add_set(Reader *r, Operation *op, Attr set, AffineShape *shape);
/* Appends an expression over `%values` and `symbol(%values)`, which become operands. */
bool tj_parse_affine_expr(Reader *r, Operation *op);
/* `a, b` and the closer; the opener has been taken. */
bool tj_parse_affine_exprs(Reader *r, Operation *op, char closer, AffineCode joiner);

/* The values are of type index, or i1 for a set, and last for the function. */
bool tj_affine_run(Reader *r, const Operation *op, Vals *values);
Value tj_affine_apply(Reader *r, AffineCode code, Value a, Value b);

/* For each result of a map that only picks dimensions: its dimension, or -1 for the constant 0. */
bool tj_attr_permutation(Reader *r, Attr map, uint32_t num_dims, Ints *dims);

#endif
