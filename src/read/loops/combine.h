/* The ways in which reductions and atomic updates combine two scalars. */
#ifndef TJ_READ_LOOPS_COMBINE_H
#define TJ_READ_LOOPS_COMBINE_H

#include "read/dialect.h"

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
bool tj_attr_combiner(Reader *r, Attr attr, TypeRef type, Combiner *combiner);
bool tj_check_combiner(Reader *r, Combiner combiner, TypeRef type);

Val tj_combine(Reader *r, Combiner combiner, Val a, Val b);
/* The value that leaves any other unchanged. */
Val tj_combiner_identity(Reader *r, Combiner combiner, TypeRef type);

#endif
