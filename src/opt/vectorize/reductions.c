/* Checks that each parameter that is no counter is a reduction: whichever way a trip goes, one kind
 * of op joins it with values that do not depend on it. Each lane can then keep a partial result. */
#include "opt/vectorize/plan.h"

/* The op that joins partial results, if input `place` of `step` may be one. */
static unsigned joining_code(const Step *step, unsigned place)
{
    switch (step->code) {
    case SIMD_ADD:
    case SIMD_MUL:
    case SIMD_AND:
    case SIMD_OR:
    case SIMD_XOR:
    case SIMD_SMIN:
    case SIMD_SMAX:
    case SIMD_UMIN:
    case SIMD_UMAX:
    case SIMD_MINIMUMF:
    case SIMD_MAXIMUMF:
    case SIMD_MINNUMF:
    case SIMD_MAXNUMF: return step->code;
    case SIMD_SUB: return place == 0 ? SIMD_ADD : SIMD_NONE;
    case SIMD_ADDF:
    case SIMD_MULF: return step->may_reassociate ? step->code : SIMD_NONE;
    case SIMD_FMA: return step->may_reassociate && place == 2 ? SIMD_ADDF : SIMD_NONE;
    case SIMD_SUBF: return step->may_reassociate && place == 0 ? SIMD_ADDF : SIMD_NONE;
    /* In the other place, a NaN would wipe out all that came before it. */
    case SIMD_GREATER:
    case SIMD_LESSER: return place == 1 ? step->code : SIMD_NONE;
    default: return SIMD_NONE;
    }
}

/* As in `if (x == key) found = 1`. */
static bool sets_flag(const Plan *plan, Param *param, StepId mark)
{
    const Step *step = &plan->steps[mark];
    param->mark = param->mark ? param->mark : mark;
    return param->mark == mark && step->kind == STEP_FIXED && tj_type_is_int(step->type);
}

static bool continue_chain(Plan *plan, Step *step)
{
    unsigned places = 0;
    for (unsigned i = 0; i < MAX_INPUTS; i++) {
        uint8_t chain = plan->steps[step->in[i]].chain;
        if (chain && step->chain && chain != step->chain)
            return false;
        step->chain |= chain;
        places |= (unsigned)(chain != 0) << i;
    }
    if (!places)
        return true;
    Param *param = &plan->params[step->chain - 1];
    unsigned code = SIMD_NONE;
    if (step->kind == STEP_SELECT && places == (2 | 4))
        return true;
    if (step->kind == STEP_SELECT && !(places & 1))
        code = sets_flag(plan, param, step->in[places == 2 ? 2 : 1]) ? SIMD_SELECT : SIMD_NONE;
    else if (step->kind == STEP_LANEWISE && (places == 1 || places == 2 || places == 4))
        code = joining_code(step, places / 2);
    if (!code || (param->code && param->code != code))
        return false;
    param->code = (uint8_t)code;
    return true;
}

static bool has_stores(const Plan *plan)
{
    for (uint32_t i = 0; i < plan->num_accesses; i++)
        if (plan->steps[plan->accesses[i]].kind == STEP_STORE)
            return true;
    return false;
}

bool tj_plan_reductions(Plan *plan)
{
    for (uint32_t id = 1; id < plan->num_steps; id++) {
        Step *step = &plan->steps[id];
        if (step->kind == STEP_CARRIED)
            step->chain = step->code + 1;
        else if (step->is_needed && !continue_chain(plan, step))
            return false;
    }
    for (uint32_t i = 0; i < plan->num_params; i++) {
        const Param *param = &plan->params[i];
        if (is_reduction(plan, i) && (!param->code || plan->steps[param->next].chain != i + 1))
            return false;
        /* The loop may have to run again, to learn which of two zeros came first. */
        if ((param->code == SIMD_GREATER || param->code == SIMD_LESSER) && has_stores(plan))
            return false;
    }
    return true;
}
