/* A body that applies several others, which pass values to one another in numbered registers. */
#ifndef TJ_LOWER_PLAN_CHAIN_H
#define TJ_LOWER_PLAN_CHAIN_H

#include "lower/kernel/kernel.h"

enum {
    MAX_STEPS = 24,
    MAX_STEP_ARGS = 24,
    MAX_STEP_RESULTS = 4,
    MAX_REGISTERS = 128,
    NO_VALUE = 255
};

typedef struct Step {
    Body body;
    const OpDef *def;
    const char *start;
    TypeRef element; /* of an output whose old value has NO_VALUE */
    uint8_t num_args, result;
    uint8_t args[MAX_STEP_ARGS];
} Step;

typedef struct Chain {
    uint8_t num_args, num_steps;
    uint8_t args[MAX_STEP_ARGS]; /* the register that each argument goes to */
    Step steps[MAX_STEPS];       /* the last to run comes first, and gives the results */
} Chain;

/* With the first step's hints, and a copy of the chain. */
bool tj_chain_body(Lowerer *l, const Chain *chain, Body *body);

#endif
