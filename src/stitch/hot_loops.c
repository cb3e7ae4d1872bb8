/* Plans the homes within each innermost loop that makes no call, by use in that loop alone.
 * Values that only pass through give way, constants get registers too, and the edges into and out
 * of the loop make up the difference from the plan around it. */
#include "stitch/homes.h"

enum { MIN_SPARE_REGISTERS = 2, MAX_SPARE_REGISTERS = 6 };

#define EVERY_JOIN UINT64_MAX

typedef struct LoopPlan {
    const Loop *loop;
    Candidate *candidates; /* entry 0 is unused */
    uint32_t num_candidates;
    uint64_t *busy;   /* by used register: the joins at which it is taken */
    uint64_t *wanted; /* and those at which the rest of a web would like it */
    RegisterSet used, clobbers;
    RegisterSet full; /* taken at every join */
    RegisterSet outer_homes;
    unsigned pressure[2];
    int num_left[2]; /* registers that may yet be used */
    bool is_crowded[2];
} LoopPlan;

static inline Candidate *candidate_of(const Stitcher *s, LoopPlan *plan, Global *global)
{
    if (!global->candidate) {
        bool floats = s->values[global->value].flags & VALUE_FLOATING;
        bool is_inside = global->def_position >= plan->loop->first;
        global->candidate = plan->num_candidates++;
        plan->candidates[global->candidate] =
            (Candidate){.global = global,
                        .joins = floats ? EVERY_JOIN : 0,
                        .weight = is_inside ? 2 * s->blocks[global->def_position].frequency : 0,
                        .reg = NO_REGISTER,
                        .is_inside = is_inside};
    }
    return &plan->candidates[global->candidate];
}

static inline void add_at_joins(const Stitcher *s, LoopPlan *plan, Global *global, uint64_t joins)
{
    candidate_of(s, plan, global)->joins |= joins;
    plan->outer_homes |= tj_register_set(s->values[global->value].home);
}

/* What is live into the header is live into every other join as well. */
static void gather_join(const Stitcher *s, LoopPlan *plan, const Sweep *sweep,
                        const BlockState *block, uint64_t join)
{
    const BlockState *header = &s->blocks[plan->loop->first];
    TrackSet tracks = block->live_in & ~(block == header ? 0 : header->live_in);
    for (; tracks; tracks &= tracks - 1)
        add_at_joins(s, plan, sweep->owners[tj_lowest_track(tracks)],
                     block == header ? EVERY_JOIN : join);
    for (Value param = block->block->first; tj_stitch_is_param(s, param); param++)
        if ((s->values[param].flags & (VALUE_PASSED | VALUE_IN_MEMORY)) == VALUE_PASSED)
            add_at_joins(s, plan, &s->globals.at[s->values[param].global], join);
}

static void gather(const Stitcher *s, LoopPlan *plan, Sweep *sweep)
{
    uint64_t join = 1;
    for (uint32_t position = plan->loop->first; position < plan->loop->end; position++) {
        const BlockState *block = &s->blocks[position];
        plan->clobbers |= block->clobbers;
        for (int class = 0; class < 2; class++)
            if (plan->pressure[class] < block->pressure[class])
                plan->pressure[class] = block->pressure[class];
        if (block->is_join) {
            tj_sweep_to(s, sweep, position);
            gather_join(s, plan, sweep, block, join);
            join <<= 1;
        }
        for (uint32_t i = block->first_read; i < block->end_read; i++) {
            Global *global = &s->globals.at[s->values[s->reads.at[i].value].global];
            candidate_of(s, plan, global)->weight += block->frequency;
        }
    }
}

/* Leaves enough registers for the loop's short-lived values. */
static void count_registers(const Stitcher *s, LoopPlan *plan)
{
    for (int class = 0; class < 2; class++) {
        RegisterSet all = s->allocatable & tj_registers_for(s, !class                    ? TY_I64
                                                               : s->types >> TY_V512 & 1 ? TY_V512
                                                                                         : TY_V128);
        int spare = (int)plan->pressure[class];
        spare = spare < MIN_SPARE_REGISTERS ? MIN_SPARE_REGISTERS : spare;
        spare = spare > MAX_SPARE_REGISTERS ? MAX_SPARE_REGISTERS : spare;
        plan->num_left[class] = __builtin_popcountll(all) - spare;
    }
}

/* Those of `set` that are unused, or whose entry has none of `joins`. */
static RegisterSet clear_at(const LoopPlan *plan, const uint64_t *entries, RegisterSet set,
                            uint64_t joins)
{
    if (joins == EVERY_JOIN)
        return set & ~plan->used;
    for (RegisterSet left = set & plan->used; left; left &= left - 1)
        if (entries[tj_lowest_register(left)] & joins)
            set ^= left & -left;
    return set;
}

static RegisterSet available(const Stitcher *s, const LoopPlan *plan, const Candidate *candidate,
                             Type type)
{
    RegisterSet free = s->allocatable & tj_registers_for(s, type) & ~(plan->clobbers | plan->full);
    if (plan->num_left[tj_type_is_vector_class(type)] <= 0)
        free &= plan->used;
    return clear_at(plan, plan->busy, free, candidate->joins);
}

/* Gathers the joins of each web's values within the loop, in the candidate of its first. */
static void merge_webs(Stitcher *s, LoopPlan *plan)
{
    for (uint32_t i = 1, end = plan->num_candidates; i < end; i++) {
        const Candidate *candidate = &plan->candidates[i];
        if (candidate->is_inside && candidate->joins)
            candidate_of(s, plan, tj_homes_web(s, candidate->global->web))->web_joins |=
                candidate->joins;
    }
}

static void take(Stitcher *s, LoopPlan *plan, Candidate *candidate, Register reg,
                 uint64_t web_joins)
{
    if (!(plan->used & REGISTER_BIT(reg))) {
        plan->used |= REGISTER_BIT(reg);
        plan->num_left[reg >= FIRST_VECTOR_REGISTER] -= !(s->classes[TY_BITS] >> reg & 1);
        plan->busy[reg] = plan->wanted[reg] = 0;
    }
    plan->busy[reg] |= candidate->joins;
    plan->wanted[reg] |= candidate->joins | web_joins;
    plan->full |= (RegisterSet)(candidate->joins == EVERY_JOIN) << reg;
    s->touched |= REGISTER_BIT(reg);
    candidate->reg = reg;
}

static void choose_register(Stitcher *s, LoopPlan *plan, Candidate *candidate)
{
    const Global *global = candidate->global;
    const ValueState *state = &s->values[global->value];
    RegisterSet free = available(s, plan, candidate, state->type);
    RegisterSet home = state->flags & VALUE_FLOATING ? 0 : tj_register_set(state->home);
    if (candidate->weight == 0)
        free &=
            global->keeps_slot ? 0 : tj_prefer(free, home) & (~s->glue->callee_saved | s->touched);
    if (!free) {
        plan->is_crowded[tj_type_is_vector_class(state->type)] |= candidate->weight > 0;
        return;
    }
    Global *web = candidate->is_inside ? tj_homes_web(s, state->global) : NULL;
    uint64_t web_joins = web ? plan->candidates[web->candidate].web_joins : 0;
    if (web)
        home = tj_register_set(web->web_home) & (~plan->outer_homes | plan->used | home);
    free = tj_prefer(free, home);
    if (web && free & (free - 1))
        free = tj_prefer(free, clear_at(plan, plan->wanted, free, web_joins));
    free = tj_prefer(free, ~plan->outer_homes);
    free = tj_prefer(free, ~s->glue->callee_saved | s->touched);
    take(s, plan, candidate, tj_highest_register(tj_prefer(free, ~s->glue->temporaries)),
         web_joins);
    if (web)
        web->web_home = candidate->reg;
}

/* Steers the value to its register before the loop, and tells whether its slot goes stale. */
static bool settle(Stitcher *s, const LoopPlan *plan, const Candidate *candidate)
{
    const Global *global = candidate->global;
    ValueState *state = &s->values[global->value];
    if (candidate->is_inside || (state->home == NO_REGISTER && !global->keeps_slot))
        state->home = candidate->reg;
    if (state->flags & VALUE_FLOATING) {
        s->tracks[global->value] = CONSTANT_TRACK;
        return false;
    }
    return candidate->is_inside ||
           !(global->keeps_slot || plan->is_crowded[tj_type_is_vector_class(state->type)]);
}

static void apply_to_join(Stitcher *s, const LoopPlan *plan, uint32_t position, uint64_t join)
{
    BlockState *block = &s->blocks[position];
    if (!TJ_RESERVE(s->arena, s->residents, NUM_REGISTERS))
        return;
    Resident *resident = s->residents.at + s->residents.count;
    for (const Candidate *candidate = plan->candidates + 1,
                         *end = plan->candidates + plan->num_candidates;
         candidate != end; candidate++) {
        if (!(candidate->joins & join))
            continue;
        block->planned |= REGISTER_BIT(candidate->reg);
        if (candidate->global->def_position == position)
            candidate->global->param_home = candidate->reg;
        else
            *resident++ = (Resident){candidate->global->value, candidate->reg, candidate->is_dirty};
    }
    block->first_resident = s->residents.count;
    block->end_resident = s->residents.count = (uint32_t)(resident - s->residents.at);
}

/* Keeps only the candidates that got a register. */
static void apply(Stitcher *s, LoopPlan *plan)
{
    uint32_t num_kept = 1;
    for (uint32_t i = 1; i < plan->num_candidates; i++) {
        Candidate candidate = plan->candidates[i];
        candidate.global->candidate = 0;
        if (candidate.reg != NO_REGISTER) {
            candidate.is_dirty = settle(s, plan, &candidate);
            plan->candidates[num_kept++] = candidate;
        }
    }
    plan->num_candidates = num_kept;
    uint64_t join = 1;
    for (uint32_t position = plan->loop->first; position < plan->loop->end; position++) {
        BlockState *block = &s->blocks[position];
        block->live_in |= TRACK_BIT(CONSTANT_TRACK);
        block->live_out |= TRACK_BIT(CONSTANT_TRACK);
        if (block->is_join)
            apply_to_join(s, plan, position, join);
        join <<= block->is_join;
    }
}

void tj_homes_plan_hot_loop(Stitcher *s, const Loop *loop, Sweep *sweep, const LoopScratch *scratch)
{
    uint64_t busy[NUM_REGISTERS];
    uint64_t wanted[NUM_REGISTERS];
    LoopPlan plan = {.loop = loop,
                     .candidates = scratch->candidates,
                     .num_candidates = 1,
                     .busy = busy,
                     .wanted = wanted};
    gather(s, &plan, sweep);
    merge_webs(s, &plan);
    count_registers(s, &plan);
    uint32_t count = 0;
    for (uint32_t i = 1; i < plan.num_candidates; i++)
        if (plan.candidates[i].joins)
            scratch->order[count++] = tj_ranked(plan.candidates[i].weight, i);
    tj_homes_sort_heaviest_first(scratch->order, count, s->arena);
    for (uint32_t i = 0; i < count; i++)
        choose_register(s, &plan, &plan.candidates[(uint32_t)scratch->order[i]]);
    apply(s, &plan);
}
