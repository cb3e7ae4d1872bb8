/* Finds, once ranges are known, the steps that a CPU has one instruction for: rounded averages, and
 * sums that add neighbouring lanes as they widen them. */
#include "opt/vectorize/plan.h"

static bool is_number(const Step *step, int64_t number)
{
    return step->range.min == number && step->range.max == number;
}

static bool is_unsigned_in(const Step *step, Type lane)
{
    return step->floor <= lane && step->range.min >= 0 && tj_range_lane(step->range) <= lane;
}

static bool is_signed_in(const Step *step, Type lane)
{
    return step->floor <= lane && fits_signed(step->range, lane);
}

/* (a + b + 1) >> 1 */
static void find_average(const Plan *plan, Step *step)
{
    const Step *rounded = &plan->steps[step->in[0]];
    const Step *sum = &plan->steps[rounded->in[0]];
    if ((is_lanewise(step, SIMD_LSHR) || is_lanewise(step, SIMD_ASHR)) && step->type >= TY_I16 &&
        is_number(&plan->steps[step->in[1]], 1) && is_lanewise(rounded, SIMD_ADD) &&
        is_number(&plan->steps[rounded->in[1]], 1) && is_lanewise(sum, SIMD_ADD)) {
        Type lane = step->type == TY_I16 ? TY_I8 : TY_I16;
        if (!is_unsigned_in(&plan->steps[sum->in[0]], lane) ||
            !is_unsigned_in(&plan->steps[sum->in[1]], lane))
            return;
        step->code = SIMD_AVERAGE;
        step->in[0] = sum->in[0];
        step->in[1] = sum->in[1];
        step->value = 0;
    }
}

static void set_fold(Param *param, unsigned code, StepId a, StepId b)
{
    param->fold = (uint8_t)code;
    param->terms[0] = a;
    param->terms[1] = b;
}

static bool are_signed_in(const Plan *plan, const Step *product, Type lane)
{
    return is_lanewise(product, SIMD_MUL) && is_signed_in(&plan->steps[product->in[0]], lane) &&
           is_signed_in(&plan->steps[product->in[1]], lane);
}

static bool is_distance_of_bytes(const Plan *plan, const Step *term)
{
    const Step *difference = &plan->steps[term->in[0]];
    return is_lanewise(term, SIMD_ABS) && is_lanewise(difference, SIMD_SUB) &&
           is_unsigned_in(&plan->steps[difference->in[0]], TY_I8) &&
           is_unsigned_in(&plan->steps[difference->in[1]], TY_I8);
}

static void fold_term(const Plan *plan, Param *param, StepId id)
{
    const Step *term = &plan->steps[id];
    const Step *first = &plan->steps[term->in[0]];
    if (is_distance_of_bytes(plan, term))
        set_fold(param, SIMD_DISTANCES, first->in[0], first->in[1]);
    else if (is_unsigned_in(term, TY_I8))
        set_fold(param, SIMD_DISTANCES, id, 0);
    else if (term->type == TY_I32 && are_signed_in(plan, term, TY_I16))
        set_fold(param, SIMD_MADD, term->in[0], term->in[1]);
    else if (is_signed_in(term, TY_I16))
        set_fold(param, SIMD_MADD, id, 0);
    else if (term->type == TY_I64 && are_signed_in(plan, term, TY_I32))
        set_fold(param, SIMD_SMUL_HALVES, term->in[0], term->in[1]);
}

static void find_fold(const Plan *plan, Param *param)
{
    const Step *sum = &plan->steps[param->next];
    unsigned side = sum->in[0] == param->step;
    if (!is_lanewise(sum, SIMD_ADD) || sum->in[!side] != param->step || sum->type < TY_I32)
        return;
    const Step *term = &plan->steps[sum->in[side]];
    fold_term(plan, param, sum->in[side]);
    if (!param->fold && term->kind == STEP_SELECT && is_number(&plan->steps[term->in[2]], 0)) {
        param->condition = term->in[0];
        fold_term(plan, param, term->in[1]);
    }
}

void tj_plan_idioms(Plan *plan)
{
    for (uint32_t id = 1; id < plan->num_steps; id++)
        if (plan->steps[id].is_needed)
            find_average(plan, &plan->steps[id]);
    for (uint32_t i = 0; i < plan->num_params; i++)
        if (is_reduction(plan, i))
            find_fold(plan, &plan->params[i]);
}
