/* The ways in which reductions and atomic updates combine two scalars. */
#ifndef TJ_LOWER_COMBINE_H
#define TJ_LOWER_COMBINE_H

#include "lower/lower.h"

/* In the order of arith's AtomicRMWKind. */
typedef enum Combiner {
    COMBINE_ADDF,
    COMBINE_ADDI,
    COMBINE_AND,
    COMBINE_ASSIGN,
    COMBINE_MAXIMUMF,
    COMBINE_MAXNUMF,
    COMBINE_MAXS,
    COMBINE_MAXU,
    COMBINE_MINIMUMF,
    COMBINE_MINNUMF,
    COMBINE_MINS,
    COMBINE_MINU,
    COMBINE_MULF,
    COMBINE_MULI,
    COMBINE_OR,
    COMBINE_XOR,
    NUM_COMBINERS
} Combiner;

typedef struct CombinerInfo {
    bool is_float;
    uint8_t code; /* FloatOp or IntOp */
} CombinerInfo;

extern const CombinerInfo tj_combiners[NUM_COMBINERS];

/* Decodes an AtomicRMWKind and checks that it suits `type`. */
bool tj_attr_combiner(Lowerer *l, Attr attr, TypeRef type, Combiner *combiner);
bool tj_check_combiner(Lowerer *l, Combiner combiner, TypeRef type);

TypedValue tj_combine(Lowerer *l, Combiner combiner, TypedValue a, TypedValue b);
/* The value that leaves any other unchanged. */
TypedValue tj_combiner_identity(Lowerer *l, Combiner combiner, TypeRef type);

#endif
