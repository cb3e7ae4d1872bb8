/* What the vectoriser knows of a loop before it builds anything.
 *
 * The body is copied into a list of *steps* with no branches. Each load and store has a *guard*,
 * the condition under which its block runs, and each parameter of a join becomes a select. */
#ifndef TJ_OPT_VECTORIZE_PLAN_H
#define TJ_OPT_VECTORIZE_PLAN_H

#include "opt/streams.h"
#include "simd/simd.h"

enum {
    MAX_STEPS = 400,
    MAX_PARAMS = 12,
    MAX_INPUTS = 3,
    MAX_LANES = 64,
    MAX_GROUP = 8,
    MAX_HOPES = 8
};

typedef uint16_t StepId; /* 0 is none, and as a guard it always holds */

typedef enum StepKind {
    STEP_OPAQUE,   /* has no vector form */
    STEP_FIXED,    /* `value` is from outside the loop */
    STEP_COUNTER,  /* code: the index of the parameter */
    STEP_CARRIED,  /* code: the same, for any other parameter */
    STEP_LOAD,     /* nothing, the guard */
    STEP_STORE,    /* the value, the guard */
    STEP_LANEWISE, /* code: a SimdOp. AND, OR and XOR take conditions too */
    STEP_NOT,
    STEP_COMPARE, /* code: the predicate */
    STEP_SELECT,
    STEP_CONVERT, /* code: whether the integer is signed */
    STEP_HALVES,  /* between F32 and the bits of an f16 */
    STEP_BITCAST,
    STEP_SCALAR, /* `value`, lane by lane */
} StepKind;

/* Where the lanes of an access lie. */
typedef enum Pattern {
    PATTERN_SAME,
    PATTERN_FORWARD,
    PATTERN_BACKWARD,
    PATTERN_GROUP, /* apart, with other accesses of its kind filling every gap */
    PATTERN_APART,
} Pattern;

typedef struct Step {
    uint8_t kind, type, code; /* a store's type is its value's */
    bool is_needed, may_reassociate;
    uint8_t floor;   /* a lane narrower than this would take more cutting than it saves */
    uint8_t depth;   /* if it is linear in the counters, one more than its deepest input; else 0 */
    uint8_t chain;   /* 1 + the index of the carried parameter that it depends on */
    uint8_t pattern; /* of an access, as are the next four */
    uint8_t stream, member; /* `member` is its place in a group */
    int32_t offset, stride;
    StepId in[MAX_INPUTS];
    Value value; /* the op that does the same to the same inputs, if there is one */
    LaneRange range;
} Step;

typedef struct Param {
    StepId step;
    Counter counter; /* if it is one. Otherwise it is a reduction: */
    StepId next;
    uint8_t code; /* the SimdOp that joins two partial results */
    StepId mark;  /* of a flag, whose code is SIMD_SELECT: the one value that it may be set to */
    uint8_t fold; /* a SimdOp that makes what is added from `terms`, in fewer lanes; or 0 */
    StepId terms[2];
} Param;

/* A range that the code must check before it relies on it. */
typedef struct Hope {
    StepId step;
    LaneRange range;
} Hope;

typedef struct Plan {
    Graph *graph;
    Streams streams;
    ExitTest test;
    int64_t step;         /* of the tested counter */
    uint64_t known_trips; /* or 0 */
    Step steps[MAX_STEPS];
    uint32_t num_steps;
    bool is_too_long;
    Param params[MAX_PARAMS];
    uint32_t num_params;
    StepId accesses[MAX_STREAM_ACCESSES]; /* in order */
    uint32_t num_accesses;
    Hope hopes[MAX_HOPES];
    uint32_t num_hopes;
    bool is_mirrored; /* memory is walked backwards, so a row's last lane has its first trip */
    unsigned narrowest_bytes; /* of the elements */
    unsigned max_lanes;       /* that the distances between accesses allow */
} Plan;

static inline bool is_lane_type(Type type)
{
    return type >= TY_I8 && type <= TY_F64;
}

static inline bool is_reduction(const Plan *plan, uint32_t index)
{
    return plan->steps[plan->params[index].step].kind == STEP_CARRIED;
}

static inline bool is_lanewise(const Step *step, unsigned code)
{
    return step->kind == STEP_LANEWISE && step->code == code;
}

/* Whether its lanes must be as wide as its type. */
static inline bool is_element(const Step *step)
{
    return step->is_needed && step->type != TY_I1 &&
           (step->kind == STEP_STORE || (step->kind == STEP_LOAD && step->stride) ||
            step->kind == STEP_CARRIED || !tj_type_is_int(step->type));
}

static inline bool is_known_step(const Plan *plan, StepId id, int64_t *bits)
{
    return plan->steps[id].kind == STEP_FIXED && is_const(plan->graph, plan->steps[id].value, bits);
}

/* steps.c. These give the step, or a cheaper one that means the same. */
StepId tj_step_add(Plan *plan, Step step);
StepId tj_step_fixed(Plan *plan, Value value);
StepId tj_step_constant(Plan *plan, Type type, int64_t bits);
StepId tj_step_binary(Plan *plan, unsigned code, StepId a, StepId b);
StepId tj_step_with(Plan *plan, unsigned code, StepId a, int64_t constant);
StepId tj_step_not(Plan *plan, StepId condition);
StepId tj_step_compare(Plan *plan, unsigned predicate, StepId a, StepId b);
StepId tj_step_select(Plan *plan, StepId condition, StepId if_true, StepId if_false);
StepId tj_step_resize(Plan *plan, StepId integer, Type type, bool is_signed);
/* Whether two guards are the two sides of one branch, whose own guard is then `*whole`. */
bool tj_guards_are_sides(const Plan *plan, StepId a, StepId b, StepId *whole);

/* ops.c: the step for an op that is no access, given those of its inputs. */
StepId tj_step_of_op(Plan *plan, Value value, const StepId *inputs);

/* Each of these does its part of the plan, in this order. False leaves the loop alone. */
bool tj_plan_trips(Plan *plan);
bool tj_plan_body(Plan *plan);
bool tj_plan_reductions(Plan *plan);
void tj_plan_indices(Plan *plan);
bool tj_plan_accesses(Plan *plan);
bool tj_plan_overlap(Plan *plan);
void tj_plan_ranges(Plan *plan);
void tj_plan_idioms(Plan *plan);

/* indices.c. The first and the last may add a hope. */
bool tj_hope_for_range(Plan *plan, StepId id, LaneRange range);
int64_t tj_step_slope(const Plan *plan, const Step *index); /* 0 unless it is a constant */
bool tj_plan_stride(Plan *plan, const Stream *stream, int64_t *stride);

/* ranges.c */
LaneRange tj_range_of_type(Type type);
LaneRange tj_range_hull(LaneRange a, LaneRange b);
/* The narrowest lane that holds the range, as signed or as unsigned numbers. */
Type tj_range_lane(LaneRange range);

static inline bool fits_signed(LaneRange range, Type lane)
{
    return range.min >= tj_range_of_type(lane).min && range.max <= tj_range_of_type(lane).max;
}

/* A chain of branches, each of which may give up and lead to the scalar loop. */
typedef struct Checks {
    Graph *graph;
    Edge otherwise;
} Checks;

/* Ends the cursor's block with such a branch, and moves the cursor to the next. */
void tj_require(Checks *checks, Value condition);

/* These add ops at the cursor. `trips` is an I64. */

/* The loop makes at least so many trips, if `*is_valid`. */
Value tj_put_trips(const Plan *plan, Value *is_valid);
bool tj_trips_are_exact(const Plan *plan);
Value tj_put_counter_after(Graph *graph, const Counter *counter, Value trips);
Value tj_put_linear(const Plan *plan, const Step *step, Value trip); /* its value on that trip */
Value tj_put_stream_start(const Plan *plan, const Stream *stream);
/* Returns how many of the trips can be made `lanes` at a time. `starts` has each stream's first
 * address. */
Value tj_put_overlap_checks(Checks *checks, const Plan *plan, const Value *starts, Value trips,
                            unsigned lanes);
/* That the hopes hold. */
void tj_put_range_checks(Checks *checks, const Plan *plan, Value trips);

#endif
