/* Chooses how many trips each stage makes at a time, and whether that pays. */
#include "opt/vectorize/schedule.h"

enum {
    MAX_PARTS = 4, /* of a row of the widest elements */
    /* A body of at most so many vector ops is built four times over, or twice. */
    SHORT_BODY_OPS = 12,
    MEDIUM_BODY_OPS = 32,
    MAX_SUM_REGISTERS = 8,
    MIN_TAIL_LANES = 4,
    LOOP_INSTRUCTIONS = 2,
    BRANCH_INSTRUCTIONS = 4, /* such a loop is not repeated, and its branch may be mispredicted */
};

/* What a trip of the scalar loop costs, roughly in instructions. */
static unsigned scalar_cost(const Plan *plan)
{
    unsigned cost = 0;
    bool has_branch = false;
    for (uint32_t id = 1; id < plan->num_steps; id++) {
        const Step *step = &plan->steps[id];
        bool is_resize = step->kind == STEP_CONVERT && !step->value;
        cost += step->is_needed && step->kind >= STEP_LOAD && step->kind != STEP_NOT && !is_resize;
    }
    for (uint32_t i = 0; i < plan->num_accesses; i++)
        has_branch |= plan->steps[plan->accesses[i]].in[1] != 0;
    return cost + (has_branch ? BRANCH_INSTRUCTIONS : 0);
}

static unsigned widest_bytes(const Plan *plan)
{
    unsigned most = plan->narrowest_bytes;
    for (uint32_t id = 1; id < plan->num_steps; id++) {
        const Step *step = &plan->steps[id];
        bool is_folded = step->kind == STEP_CARRIED && plan->params[step->code].fold;
        if (is_element(step) && !is_folded && tj_type_bytes(step->type) > most)
            most = tj_type_bytes(step->type);
    }
    return most;
}

/* The widest elements fill a register, and more if the narrowest would not fill a small one. */
static unsigned choose_lanes(const Plan *plan, unsigned vector_bytes)
{
    unsigned lanes = vector_bytes / widest_bytes(plan);
    for (unsigned parts = 1; parts < MAX_PARTS && lanes * plan->narrowest_bytes < BLOCK_BYTES;
         parts *= 2)
        lanes *= 2;
    while (lanes > plan->max_lanes || (plan->known_trips && lanes > plan->known_trips))
        lanes /= 2;
    return lanes;
}

static unsigned count_parts(unsigned size_bytes, unsigned vector_bytes)
{
    return (size_bytes + vector_bytes - 1) / vector_bytes;
}

static unsigned choose_copies(const Plan *plan, unsigned lanes, unsigned vector_bytes)
{
    unsigned size = scalar_cost(plan) * count_parts(lanes * widest_bytes(plan), vector_bytes);
    unsigned registers = 0;
    for (uint32_t i = 0; i < plan->num_accesses; i++)
        size += plan->steps[plan->accesses[i]].pattern == PATTERN_APART ? 2 * lanes : 0;
    for (uint32_t i = 0; i < plan->num_params; i++) {
        const Param *param = &plan->params[i];
        unsigned lane_bytes = param->fold && param->fold != SIMD_SMUL_HALVES
                                  ? 2
                                  : tj_type_bytes(plan->steps[param->step].type);
        registers += is_reduction(plan, i) ? count_parts(lanes * lane_bytes, vector_bytes) : 0;
    }
    unsigned copies = size <= SHORT_BODY_OPS ? 4 : size <= MEDIUM_BODY_OPS ? 2 : 1;
    while (copies > 1 && (copies * registers > MAX_SUM_REGISTERS ||
                          (plan->known_trips && (uint64_t)copies * lanes > plan->known_trips)))
        copies /= 2;
    return copies;
}

/* Only where masks have registers of their own is a masked access as cheap as any other. */
static bool suits_masked_tail(const Plan *plan, unsigned vector_bytes)
{
    for (uint32_t i = 0; i < plan->num_accesses; i++)
        if (plan->steps[plan->accesses[i]].pattern > PATTERN_FORWARD)
            return false;
    return tj_vector_register(vector_bytes) == TY_V512;
}

Schedule tj_schedule(const Plan *plan)
{
    unsigned vector_bytes = plan->graph->builder.module->platform.vector_bytes;
    unsigned lanes = choose_lanes(plan, vector_bytes);
    Schedule schedule = {.least_trips = lanes};
    if (lanes < 2)
        return schedule;
    unsigned copies = choose_copies(plan, lanes, vector_bytes);
    schedule.stages[schedule.count++] = (StageShape){lanes, copies, .repeats = true};
    if (copies > 1)
        schedule.stages[schedule.count++] = (StageShape){lanes, 1, .repeats = copies > 2};
    if (lanes <= MIN_TAIL_LANES)
        return schedule;
    schedule.least_trips = MIN_TAIL_LANES;
    if (suits_masked_tail(plan, vector_bytes)) {
        schedule.stages[schedule.count++] = (StageShape){lanes, 1, .is_masked = true};
        return schedule;
    }
    if (lanes > 4 * MIN_TAIL_LANES)
        schedule.stages[schedule.count++] = (StageShape){lanes /= 4, 1, .repeats = true};
    schedule.stages[schedule.count++] =
        (StageShape){MIN_TAIL_LANES, 1, .repeats = lanes > 2 * MIN_TAIL_LANES};
    return schedule;
}

bool tj_stage_pays(const Stage *stage)
{
    unsigned trips = stage->shape.lanes * stage->shape.copies;
    /* A margin, for the checks and for shuffles that all want one port. The scalar loop would be
     * repeated, so little of its time goes on counting. */
    return 8 * (stage->cost + LOOP_INSTRUCTIONS) <= 7 * trips * (scalar_cost(stage->plan) + 1);
}
