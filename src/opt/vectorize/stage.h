/* Builds one *stage*: a loop, or a single pass, that runs a plan's steps for many trips at once.
 *
 * A step becomes a row when something first asks for it. A row without parts means that the CPU
 * lacks an op, and the stage is then thrown away. */
#ifndef TJ_OPT_VECTORIZE_STAGE_H
#define TJ_OPT_VECTORIZE_STAGE_H

#include "opt/vectorize/plan.h"

enum { NUM_LANE_SIZES = 4, MAX_COPIES = 4, MAX_COUNTER_ROWS = 12 };

typedef struct StageShape {
    unsigned lanes, copies; /* of the body, one after the other */
    bool repeats;
    bool is_masked; /* it makes fewer trips than it has lanes */
} StageShape;

/* Lanes that pass from one round of the stage to the next. */
typedef struct Carried {
    Row row;              /* the latest */
    uint32_t first_param; /* its parts have consecutive ones */
} Carried;

/* A counter, or a multiple of one, in lanes of one type. */
typedef struct CounterRow {
    StepId step;
    Carried carried;
    Row increment;
} CounterRow;

typedef struct Stage {
    const Plan *plan;
    Graph *graph;
    Simd *simd;
    const Value *starts; /* by stream */
    StageShape shape;
    Value begin, end; /* in trips */
    BlockId setup, body, after;
    Value position; /* the trips so far, times `unit` */
    unsigned unit;
    unsigned copy;
    Row (*rows)[NUM_LANE_SIZES]; /* by step, in this copy */
    Row active[NUM_LANE_SIZES];  /* the masks of a masked stage */
    CounterRow counters[MAX_COUNTER_ROWS];
    unsigned num_counters;
    Carried sums[MAX_PARAMS][MAX_COPIES];
    Row records[MAX_STREAMS];           /* the last that a group loaded */
    Row fields[MAX_STREAMS][MAX_GROUP]; /* that wait to be stored */
    Value spare;    /* a slot for the accesses of idle lanes, once one needs it */
    unsigned cost;  /* instructions in the body */
    unsigned depth; /* of rows that are being built */
    bool is_stuck;
} Stage;

static inline unsigned size_index(Type lane)
{
    return (unsigned)__builtin_ctz(tj_type_bytes(lane));
}

static inline Type mask_lane(Type lane)
{
    return tj_int_lane(tj_type_bytes(lane));
}

/* That of a reduction of conditions. */
static inline Type condition_lane(const Plan *plan)
{
    return tj_int_lane(plan->narrowest_bytes);
}

static inline Row no_row(const Stage *stage, Type lane)
{
    return (Row){NULL, lane, stage->shape.lanes};
}

/* stage.c */

/* Needs the members up to `end`. Makes three blocks that nothing leads to yet, the last with its
 * edge still to be set. `results` has each reduction's value before, and then after. */
bool tj_build_stage(Stage *stage, Value *results);
void tj_begin_carrying(Stage *stage, Carried *carried, Row start);
Row tj_stage_splat(Stage *stage, Type lane, Value scalar);
Row tj_stage_counter(Stage *stage, StepId id, Type lane);
/* The lanes under a guard, which may be 0, that have a trip to make. The rest of a part is off. */
Row tj_stage_active(Stage *stage, StepId guard, Type lane);

/* rows.c */

/* For an integer, `lane` may be narrower than its type: the row then has the low bits. */
Row tj_row_of(Stage *stage, StepId id, Type lane);
Row tj_mask_of(Stage *stage, StepId id, Type lane);
Row tj_row_apply(Stage *stage, unsigned code, const Row *inputs, unsigned count);

static inline Row apply_to_pair(Stage *stage, unsigned code, Row a, Row b)
{
    return tj_row_apply(stage, code, (Row[]){a, b}, 2);
}

/* sums.c: for the reduction of parameter `index`, before the body, at the start and the end of each
 * copy, and after the body. */
void tj_begin_sum(Stage *stage, uint32_t index, Value start);
void tj_enter_sum(Stage *stage, uint32_t index);
void tj_advance_sum(Stage *stage, uint32_t index);
Value tj_end_sum(Stage *stage, uint32_t index, Value start);

/* memory.c */
Row tj_stage_load(Stage *stage, const Step *load);
void tj_stage_store(Stage *stage, const Step *store, Row row);

/* exit.c */

/* By value: whether it is used outside the loop that it is in. NULL after an error. */
const bool *tj_find_escapes(Graph *graph);
/* Whether all that is used after the loop is what its parameters would be on a further trip. */
bool tj_can_skip_loop(const Plan *plan, const bool *escapes);
/* Puts a block on the loop's way out, which has a parameter for each of the header's. */
BlockId tj_add_loop_exit(const Plan *plan);

#endif
