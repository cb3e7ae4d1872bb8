/* Plans the homes within each innermost loop that makes no call, by use in that loop alone.
 * Values that only pass through give way, constants get registers too, and the edges into and out
 * of the loop make up the difference from the plan around it. */
#include "stitch/homes.h"

enum { MIN_SPARE_REGISTERS = 2, MAX_SPARE_REGISTERS = 6 };

typedef struct Candidate {
    uint32_t global;
    float weight;
    uint64_t joins; /* a bit for each of the loop's joins that it is live into */
    Register reg;
} Candidate;

typedef struct LoopPlan {
    const Loop *loop;
    TJ_ARRAY(Candidate) candidates;
    TJ_ARRAY(Ranked) order;
    uint64_t busy[NUM_REGISTERS]; /* the joins at which each register is taken */
    RegisterSet used, clobbers;
    RegisterSet outer_homes;
    unsigned pressure[2];
    bool is_crowded[2];
} LoopPlan;

static bool is_defined_inside(const Stitcher *s, const LoopPlan *plan, const Global *global)
{
    return global->def_position >= plan->loop->first && global->def_position < plan->loop->end &&
           !(s->values[global->value].flags & VALUE_FLOATING);
}

static Candidate *candidate_of(Stitcher *s, LoopPlan *plan, uint32_t index)
{
    Global *global = &s->globals.at[index];
    if (!global->candidate &&
        TJ_PUSH(s->arena, plan->candidates, (Candidate){.global = index, .reg = NO_REGISTER})) {
        Candidate *candidate = &plan->candidates.at[plan->candidates.count - 1];
        global->candidate = plan->candidates.count - 1;
        if (is_defined_inside(s, plan, global))
            candidate->weight = 2 * s->blocks[global->def_position].frequency;
        if (s->values[global->value].flags & VALUE_FLOATING)
            candidate->joins = UINT64_MAX;
    }
    return &plan->candidates.at[global->candidate];
}

static void gather_block(Stitcher *s, LoopPlan *plan, const BlockState *block, uint64_t join)
{
    plan->clobbers |= block->clobbers;
    for (int class = 0; class < 2; class++)
        if (plan->pressure[class] < block->pressure[class])
            plan->pressure[class] = block->pressure[class];
    for (uint32_t i = block->first_live; i && block->is_join; i = s->lives.at[i].next) {
        const ValueState *state = &s->values[s->lives.at[i].value];
        if (!(state->flags & VALUE_IN_MEMORY)) {
            candidate_of(s, plan, state->global)->joins |= join;
            plan->outer_homes |= tj_register_set(state->home);
        }
    }
    for (uint32_t i = block->first_read; i < block->end_read; i++)
        candidate_of(s, plan, s->reads.at[i].global)->weight += block->frequency;
}

/* What a candidate may take, once enough registers are left for the loop's short-lived values. */
static RegisterSet available(const Stitcher *s, const LoopPlan *plan, const Candidate *candidate,
                             Type type)
{
    RegisterSet class = s->allocatable & tj_registers_for(type);
    unsigned spare = plan->pressure[tj_type_is_vector_class(type)];
    spare = spare < MIN_SPARE_REGISTERS ? MIN_SPARE_REGISTERS : spare;
    spare = spare > MAX_SPARE_REGISTERS ? MAX_SPARE_REGISTERS : spare;
    RegisterSet free = class & ~plan->clobbers;
    if ((unsigned)__builtin_popcountll(class & ~plan->used) <= spare)
        free &= plan->used;
    for (RegisterSet left = free & plan->used; left; left &= left - 1)
        if (plan->busy[tj_lowest_register(left)] & candidate->joins)
            free ^= left & -left;
    return free;
}

static void choose_register(Stitcher *s, LoopPlan *plan, Candidate *candidate)
{
    const Global *global = &s->globals.at[candidate->global];
    const ValueState *state = &s->values[global->value];
    Global *web = tj_homes_web(s, candidate->global);
    RegisterSet free = available(s, plan, candidate, state->type);
    bool is_inside = is_defined_inside(s, plan, global);
    RegisterSet home = state->flags & VALUE_FLOATING ? 0 : tj_register_set(state->home);
    if (candidate->weight == 0)
        free &=
            global->keeps_slot ? 0 : tj_prefer(free, home) & (~s->glue->callee_saved | s->touched);
    if (!free) {
        plan->is_crowded[tj_type_is_vector_class(state->type)] |= candidate->weight > 0;
        return;
    }
    if (is_inside)
        free = tj_prefer(free,
                         tj_register_set(web->web_home) & (~plan->outer_homes | plan->used | home));
    else
        free = tj_prefer(free, home);
    free = tj_prefer(free, ~plan->outer_homes);
    free = tj_prefer(free, ~s->glue->callee_saved | s->touched);
    candidate->reg = tj_highest_register(tj_prefer(free, ~s->glue->temporaries));
    plan->busy[candidate->reg] |= candidate->joins;
    plan->used |= REGISTER_BIT(candidate->reg);
    s->touched |= REGISTER_BIT(candidate->reg);
    if (is_inside)
        web->web_home = candidate->reg;
}

static void apply_to_join(Stitcher *s, const LoopPlan *plan, BlockState *block)
{
    for (uint32_t i = block->first_live; i; i = s->lives.at[i].next) {
        Live *live = &s->lives.at[i];
        ValueState *state = &s->values[live->value];
        const Global *global = &s->globals.at[state->global];
        live->reg = plan->candidates.at[global->candidate].reg;
        if (live->reg == NO_REGISTER)
            continue;
        block->planned |= REGISTER_BIT(live->reg);
        if (is_defined_inside(s, plan, global)) {
            live->is_dirty = true;
            state->home = live->reg;
        } else {
            if (state->home == NO_REGISTER && !global->keeps_slot)
                state->home = live->reg;
            live->is_dirty = !(state->flags & VALUE_FLOATING) && !global->keeps_slot &&
                             !plan->is_crowded[tj_type_is_vector_class(state->type)];
        }
    }
}

/* Makes a floating value live throughout the loop. */
static void keep_floating(Stitcher *s, const Loop *loop, const Global *global)
{
    for (uint32_t position = loop->first; position < loop->end; position++) {
        BlockState *block = &s->blocks[position];
        if (TJ_PUSH(s->arena, s->lives,
                    (Live){.value = global->value,
                           .position = position,
                           .next = block->first_live,
                           .reg = NO_REGISTER}))
            block->first_live = s->lives.count - 1;
    }
}

static void apply(Stitcher *s, const LoopPlan *plan)
{
    const Candidate *end = plan->candidates.at + plan->candidates.count;
    for (const Candidate *candidate = plan->candidates.at + 1; candidate < end; candidate++) {
        const Global *global = &s->globals.at[candidate->global];
        if (s->values[global->value].flags & VALUE_FLOATING && candidate->reg != NO_REGISTER)
            keep_floating(s, plan->loop, global);
    }
    for (uint32_t i = s->blocks[plan->loop->end - 1].first_read;
         i < s->blocks[plan->loop->first].end_read; i++) {
        Read *read = &s->reads.at[i];
        const Global *global = &s->globals.at[read->global];
        if (s->values[global->value].flags & VALUE_FLOATING)
            read->is_live_out = plan->candidates.at[global->candidate].reg != NO_REGISTER;
    }
    for (uint32_t position = plan->loop->first; position < plan->loop->end; position++)
        if (s->blocks[position].is_join)
            apply_to_join(s, plan, &s->blocks[position]);
    for (const Candidate *candidate = plan->candidates.at + 1; candidate < end; candidate++)
        s->globals.at[candidate->global].candidate = 0;
}

static void plan_loop(Stitcher *s, LoopPlan *plan)
{
    plan->candidates.count = plan->order.count = 0;
    if (!TJ_PUSH(s->arena, plan->candidates, (Candidate){.reg = NO_REGISTER}))
        return;
    uint64_t join = 1;
    for (uint32_t position = plan->loop->first; position < plan->loop->end; position++) {
        gather_block(s, plan, &s->blocks[position], join);
        join <<= s->blocks[position].is_join;
    }
    for (uint32_t i = 1; i < plan->candidates.count; i++)
        if (plan->candidates.at[i].joins &&
            !TJ_PUSH(s->arena, plan->order, tj_ranked(plan->candidates.at[i].weight, i)))
            return;
    tj_homes_sort_heaviest_first(plan->order.at, plan->order.count);
    for (uint32_t i = 0; i < plan->order.count; i++)
        choose_register(s, plan, &plan->candidates.at[(uint32_t)plan->order.at[i]]);
    apply(s, plan);
}

void tj_homes_plan_hot_loops(Stitcher *s)
{
    LoopPlan plan;
    plan.candidates = (__typeof__(plan.candidates)){0};
    plan.order = (__typeof__(plan.order)){0};
    for (const Loop *loop = s->cfg.loops + 1; loop < s->cfg.loops + s->cfg.num_loops; loop++) {
        if (!loop->is_innermost || !s->blocks[loop->first].in_hot_loop)
            continue;
        plan = (LoopPlan){.loop = loop, .candidates = plan.candidates, .order = plan.order};
        plan_loop(s, &plan);
    }
}
