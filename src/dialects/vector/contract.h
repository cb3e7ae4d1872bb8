/* A vector.contract, once its attributes are read. */
#ifndef TJ_DIALECTS_VECTOR_CONTRACT_H
#define TJ_DIALECTS_VECTOR_CONTRACT_H

#include "lower/vector/vector.h"

enum { LEFT, RIGHT, ACCUMULATOR, MASK };

/* The iteration space, and how far each of its dimensions moves through each operand. */
typedef struct Contraction {
    uint32_t rank;
    int64_t sizes[MAX_RANK];
    int64_t strides[MASK + 1][MAX_RANK];
    uint64_t reduced_dims; /* a bit for each */
    Ints result_dims;
    bool has_batch; /* some dimension is in all three operands */
    Combiner combiner;
    bool is_masked;
} Contraction;

/* The reduced dimensions, as they move through one operand. */
Dims tj_reduced_dims(const Contraction *c, unsigned which);
int64_t tj_num_reduced_points(const Contraction *c);

/* dot.c: lowers it with the CPU's sums of products. False, having built nothing, if none suits. */
bool tj_contract_by_dots(Lowerer *l, const Operation *op, const Contraction *c, TypedValue *result);

#endif
