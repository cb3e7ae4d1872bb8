/* The body of a linalg op, and the loops that run one. */
#ifndef TJ_DIALECTS_LINALG_BODY_H
#define TJ_DIALECTS_LINALG_BODY_H

#include "dialects/linalg/linalg.h"

/* ---- script.c ---- */

enum { MAX_STEPS = 1024, MAX_STEP_OPERANDS = 3, MAX_CONSTANT_PARTS = 2 };

typedef enum StepKind {
    STEP_INPUT,    /* `number` is its position among those of its kind */
    STEP_OUTPUT,   /* likewise; the old element */
    STEP_INDEX,    /* likewise */
    STEP_CONSTANT, /* `bits` has its parts */
    STEP_APPLY,    /* `number` is its predicate, or its rounding mode */
    STEP_SECOND,   /* the second result of its operand, which comes just before it */
    STEP_YIELD,    /* one for each output, at the end */
} StepKind;

/* Step.flags, in the order of these words. */
#define FAST_MATH_WORDS "reassoc contract afn nnan ninf"
enum { ALL_FAST_MATH = 31 };

/* One scalar value. It has no padding, so that equal steps have equal bytes. */
typedef struct Step {
    const OpDef *def;
    TypeRef type; /* never signed or unsigned */
    int64_t bits[MAX_CONSTANT_PARTS];
    uint32_t number;
    uint16_t operands[MAX_STEP_OPERANDS]; /* earlier steps */
    uint16_t num_operands;
    uint16_t kind; /* StepKind */
    uint16_t flags;
} Step;
_Static_assert(sizeof(Step) == 48, "no padding");

/* A body that only computes, in a form that can be built again on scalars or vectors. */
typedef struct Script {
    TJ_ARRAY(Step) steps;
    uint32_t num_inputs, num_outputs;
} Script;

/* Drops the steps that no yield needs, and fuses what may be. Only the inputs that remain are then
 * counted: `sources` gets the former number of each. */
void tj_simplify_script(const Lowerer *l, Script *script, uint32_t *sources);
/* The script must last for the function. */
Body tj_script_body(const Script *script);
/* Gives an op a script of these steps, and the inputs among `operands` that it needs. */
bool tj_use_steps(Lowerer *l, Structured *s, Step *steps, uint32_t count, const Access *operands);
bool tj_script_reads_output(const Script *script, uint32_t output);

static inline const Step *tj_yielded_step(const Script *script, uint32_t output)
{
    const Step *yields = script->steps.at + script->steps.count - script->num_outputs;
    return &script->steps.at[yields[output].operands[0]];
}

/* ---- hoist.c ---- */

/* Of an op whose body is a script. It may run other ops first. */
bool tj_hoist_slow_steps(Lowerer *l, Structured *structured);

/* ---- record.c ---- */

/* A region that has been read: as a script, or else as blocks that nothing leads to yet. */
typedef struct Reading {
    Script *script;
    TypedValues captures; /* further inputs of the script, from outside the region */

    BlockId first, after;      /* the blocks start at the one, and end by a jump to the other */
    const TypedValue *args;    /* placeholders, for each operand */
    const TypedValue *indices; /* and for each loop; one that is not used has no type */
    TypedValues yielded;
} Reading;

extern const char tj_linalg_yield[];

bool tj_linalg_read_body(Lowerer *l, const Linalg *linalg, Reading *reading);
/* The index of a loop of the op whose body is being read. */
bool tj_linalg_index(Lowerer *l, int64_t loop, TypedValue *index);
TypeRef tj_signless(Lowerer *l, TypeRef type);

/* ---- loops.c ---- */

/* What a body reads or writes. */
typedef struct LoopOperand {
    const IndexingMap *map; /* NULL for a scalar */
    View view;
    const TypedValue *mapped; /* a memref whose layout is not strided, and which has no view */
    Access access;            /* it has an address and strides only if it is strided */
    bool is_read;
} LoopOperand;

static inline bool tj_is_strided(const LoopOperand *operand)
{
    return !operand->map || (operand->map->forms && !operand->mapped);
}

typedef struct Loops {
    uint32_t num_loops, num_inputs, num_outputs;
    const Value *trips;
    const LoopOperand *operands;
} Loops;

/* Plain loops, around a body that is built now or has been. */
bool tj_linalg_loop_over_body(Lowerer *l, const Loops *loops, const Body *body);
bool tj_linalg_loop_over_blocks(Lowerer *l, const Loops *loops, const Reading *reading);

#endif
