/* Finds where the lanes of each load and store lie, and which loads need no guard. */
#include "opt/alias.h"
#include "opt/vectorize/plan.h"

enum { MAX_STRIDE = 1 << 20 };

static Step *access_at(Plan *plan, uint32_t index)
{
    return &plan->steps[plan->accesses[index]];
}

static bool covers(const Step *a, const Step *b)
{
    return a->stream == b->stream && a->offset == b->offset &&
           tj_type_bytes(a->type) >= tj_type_bytes(b->type);
}

/* Whether every trip touches what `load` reads, whichever way it goes. */
static bool is_always_touched(Plan *plan, const Step *load)
{
    for (uint32_t i = 0; i < plan->num_accesses; i++) {
        const Step *other = access_at(plan, i);
        StepId whole;
        if (covers(other, load) &&
            (!other->in[1] ||
             (tj_guards_are_sides(plan, other->in[1], load->in[1], &whole) && !whole)))
            return true;
    }
    return false;
}

static bool find_pattern(Plan *plan, Step *access)
{
    int64_t stride;
    int64_t size = tj_type_bytes(access->type);
    if (access->stream == NO_STREAM ||
        !tj_plan_stride(plan, &plan->streams.at[access->stream], &stride) || stride > MAX_STRIDE ||
        stride < -MAX_STRIDE)
        return false;
    access->stride = (int32_t)stride;
    access->pattern = stride == 0       ? PATTERN_SAME
                      : stride == size  ? PATTERN_FORWARD
                      : stride == -size ? PATTERN_BACKWARD
                                        : PATTERN_APART;
    if (access->kind == STEP_LOAD && access->in[1] &&
        (is_always_touched(plan, access) || tj_cannot_fault(plan->graph, access->value)))
        access->in[1] = 0;
    if (access->pattern == PATTERN_SAME)
        return access->kind == STEP_LOAD && !access->in[1];
    return access->pattern != PATTERN_APART || !access->in[1];
}

/* The accesses of a stream can move as whole records if all lie in one record, whose fields are of
 * one type. The stores wait for the last of them, so no field may be touched once it is stored. */
static void find_groups(Plan *plan, const Step *leader)
{
    int32_t size = (int32_t)tj_type_bytes(leader->type);
    int32_t first = leader->offset;
    unsigned loaded = 0;
    unsigned stored = 0;
    if (leader->stride <= 0 || leader->stride % size || leader->stride / size > MAX_GROUP)
        return;
    for (uint32_t i = 0; i < plan->num_accesses; i++)
        if (access_at(plan, i)->stream == leader->stream && access_at(plan, i)->offset < first)
            first = access_at(plan, i)->offset;
    for (uint32_t i = 0; i < plan->num_accesses; i++) {
        Step *access = access_at(plan, i);
        int32_t place = access->offset - first;
        if (access->stream != leader->stream)
            continue;
        if (access->type != leader->type || place % size || place >= leader->stride ||
            stored >> place / size & 1)
            return;
        access->member = (uint8_t)(place / size);
        *(access->kind == STEP_STORE ? &stored : &loaded) |= 1U << access->member;
    }
    unsigned all = (1U << leader->stride / size) - 1;
    for (uint32_t i = 0; i < plan->num_accesses; i++) {
        Step *access = access_at(plan, i);
        if (access->stream == leader->stream &&
            (access->kind == STEP_STORE ? stored : loaded | stored) == all)
            access->pattern = PATTERN_GROUP;
    }
}

static void drop_unneeded(Plan *plan)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < plan->num_accesses; i++)
        if (access_at(plan, i)->is_needed)
            plan->accesses[kept++] = plan->accesses[i];
    plan->num_accesses = kept;
}

bool tj_plan_accesses(Plan *plan)
{
    for (uint32_t i = 0; i < plan->num_accesses; i++)
        if (access_at(plan, i)->is_needed && !find_pattern(plan, access_at(plan, i)))
            return false;
    drop_unneeded(plan);
    unsigned seen = 0;
    unsigned patterns = 0;
    for (uint32_t i = 0; i < plan->num_accesses; i++) {
        const Step *access = access_at(plan, i);
        if (access->pattern == PATTERN_APART && !(seen >> access->stream & 1))
            find_groups(plan, access);
        seen |= 1U << access->stream;
        patterns |= 1U << access->pattern;
    }
    plan->is_mirrored = (patterns & ~(1U << PATTERN_SAME)) == 1U << PATTERN_BACKWARD;
    return true;
}
