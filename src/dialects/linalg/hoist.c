/* A slow step whose operands vary along only a few loops, as a batch norm's square root does,
 * becomes an op of its own, and its results one more input. */
#include "dialects/linalg/body.h"

#include "lower/floats/floats.h"

enum { MIN_USES = 16, MAX_HOISTED = 4 };

#define ALL_LOOPS UINT64_MAX

static bool is_slow(const Step *step)
{
    if (step->kind != STEP_APPLY || tj_family(step->def) != FAMILY_FLOAT)
        return false;
    FloatOp code = step->def->code;
    return code == FP_DIV || code == FP_SQRT || code == FP_RSQRT || tj_calls_library(code);
}

static uint64_t loops_moving(const Lowerer *l, const Structured *s, const Access *input)
{
    uint64_t loops = 0;
    int64_t stride;
    for (uint32_t loop = 0; !input->scalar.type && loop < s->num_loops; loop++)
        loops |= (uint64_t)!(tj_is_const(l, input->strides[loop], &stride) && !stride) << loop;
    return loops;
}

/* The results must be few, and used often. The last loop being among theirs does not matter, since
 * the layout may yet change. */
static bool pays(const Lowerer *l, const Structured *s, uint64_t loops)
{
    double uses = 1;
    for (uint32_t loop = 0; loop < s->num_loops; loop++) {
        int64_t trips = MIN_USES;
        if (!tj_is_const(l, s->trips[loop], &trips) && loops >> loop & 1)
            return false;
        uses *= loops >> loop & 1 ? 1 : (double)trips;
    }
    return loops && uses >= MIN_USES;
}

/* 0 if there is none. */
static uint32_t find_step(const Lowerer *l, const Structured *s, uint64_t *loops)
{
    const Script *script = s->body.context;
    for (uint32_t i = 0; i < script->steps.count; i++) {
        const Step *step = &script->steps.at[i];
        loops[i] = step->kind == STEP_INPUT ? loops_moving(l, s, &s->operands[step->number])
                   : step->kind == STEP_OUTPUT || step->kind == STEP_INDEX ? ALL_LOOPS
                                                                           : 0;
        for (uint32_t k = 0; k < step->num_operands; k++)
            loops[i] |= loops[step->operands[k]];
        if (is_slow(step) && pays(l, s, loops[i]))
            return i;
    }
    return 0;
}

static bool hoist(Lowerer *l, Structured *s, uint32_t index, uint64_t loops)
{
    const Script *script = s->body.context;
    size_t script_bytes = script->steps.count * sizeof(Step);
    Step *early = tj_arena_copy(&l->local, script->steps.at, script_bytes);
    Step *late = tj_arena_copy(&l->local, script->steps.at, script_bytes);
    Access *operands = TJ_NEW(&l->local, Access, s->num_inputs + 1 + s->num_outputs);
    Value *trips = tj_new_values(l, s->num_loops), *strides = tj_new_values(l, s->num_loops);
    for (uint32_t loop = 0; loop < s->num_loops; loop++)
        trips[loop] = loops >> loop & 1 ? s->trips[loop] : tj_i64(l, 1);
    TypeRef type = script->steps.at[index].type;
    View results;
    if (!early || !late || !operands || !tj_new_buffer(l, type, s->num_loops, trips, &results))
        return false;
    for (uint32_t loop = 0; loop < s->num_loops; loop++)
        strides[loop] = loops >> loop & 1 ? results.strides[loop] : tj_i64(l, 0);
    memcpy(operands, s->operands, s->num_inputs * sizeof *operands);
    operands[s->num_inputs] = (Access){type, results.address, strides, {0}};
    memcpy(operands + s->num_inputs + 1, s->operands + s->num_inputs,
           s->num_outputs * sizeof *operands);
    early[index + 1] =
        (Step){.type = type, .operands = {(uint16_t)index}, .num_operands = 1, .kind = STEP_YIELD};
    late[index] = (Step){.type = type, .number = s->num_inputs, .kind = STEP_INPUT};
    Structured first = {
        .num_loops = s->num_loops, .trips = trips, .num_inputs = s->num_inputs++, .num_outputs = 1};
    return tj_use_steps(l, &first, early, index + 2, operands) && tj_run_structured(l, &first) &&
           tj_use_steps(l, s, late, script->steps.count, operands);
}

bool tj_hoist_slow_steps(Lowerer *l, Structured *s)
{
    uint64_t loops[MAX_STEPS];
    if (s->may_overlap || s->body.is_scalar || s->num_loops >= 64 || l->options->keeps_ops_apart)
        return true;
    for (uint32_t count = 0, index; count < MAX_HOISTED && (index = find_step(l, s, loops));
         count++)
        if (!hoist(l, s, index, loops[index]))
            return false;
    return true;
}
