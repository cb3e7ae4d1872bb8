/* Adds steps, and rewrites those that have a better form for vectors. */
#include "opt/vectorize/plan.h"

StepId tj_step_add(Plan *plan, Step step)
{
    if (plan->num_steps == MAX_STEPS) {
        plan->is_too_long = true;
        return 0;
    }
    plan->steps[plan->num_steps] = step;
    return (StepId)plan->num_steps++;
}

/* Equal constants are not always one value. */
static bool are_equal(const Graph *graph, Value a, Value b)
{
    int64_t first;
    int64_t second;
    return a == b || (type_of(graph, a) == type_of(graph, b) && is_const(graph, a, &first) &&
                      is_const(graph, b, &second) && first == second);
}

StepId tj_step_fixed(Plan *plan, Value value)
{
    for (uint32_t id = 1; id < plan->num_steps; id++)
        if (plan->steps[id].kind == STEP_FIXED &&
            are_equal(plan->graph, plan->steps[id].value, value))
            return (StepId)id;
    return tj_step_add(
        plan, (Step){.kind = STEP_FIXED, .type = type_of(plan->graph, value), .value = value});
}

StepId tj_step_constant(Plan *plan, Type type, int64_t bits)
{
    return plan->is_too_long ? 0 : tj_step_fixed(plan, tj_graph_const(plan->graph, type, bits));
}

static bool is_number(const Plan *plan, StepId id, int64_t number)
{
    int64_t bits;
    return is_known_step(plan, id, &bits) && bits == number;
}

static StepId add_lanewise(Plan *plan, unsigned code, StepId a, StepId b)
{
    return tj_step_add(plan, (Step){.kind = STEP_LANEWISE,
                                    .type = plan->steps[a].type,
                                    .code = (uint8_t)code,
                                    .in = {a, b}});
}

static StepId add_select(Plan *plan, StepId condition, StepId if_true, StepId if_false)
{
    return tj_step_add(plan, (Step){.kind = STEP_SELECT,
                                    .type = plan->steps[if_true].type,
                                    .in = {condition, if_true, if_false}});
}

StepId tj_step_not(Plan *plan, StepId condition)
{
    if (plan->steps[condition].kind == STEP_NOT)
        return plan->steps[condition].in[0];
    return tj_step_add(plan, (Step){.kind = STEP_NOT, .type = TY_I1, .in = {condition}});
}

StepId tj_step_binary(Plan *plan, unsigned code, StepId a, StepId b)
{
    const Step *second = &plan->steps[b];
    if (code == SIMD_XOR && second->type == TY_I1 && is_number(plan, b, -1))
        return tj_step_not(plan, a);
    return add_lanewise(plan, code, a, b);
}

StepId tj_step_with(Plan *plan, unsigned code, StepId a, int64_t constant)
{
    return add_lanewise(plan, code, a, tj_step_constant(plan, plan->steps[a].type, constant));
}

static bool is_extension(const Plan *plan, const Step *step)
{
    return step->kind == STEP_CONVERT && tj_type_is_int(step->type) &&
           plan->steps[step->in[0]].type < step->type;
}

static bool are_extended_alike(const Plan *plan, const Step *a, const Step *b)
{
    return is_extension(plan, a) && is_extension(plan, b) && a->code == b->code &&
           plan->steps[a->in[0]].type == plan->steps[b->in[0]].type;
}

StepId tj_step_compare(Plan *plan, unsigned predicate, StepId a, StepId b)
{
    const Step *first = &plan->steps[a];
    if (first->type == TY_I1) {
        StepId differs = tj_step_binary(plan, SIMD_XOR, a, b);
        return predicate == ICMP_NE ? differs : tj_step_not(plan, differs);
    }
    if (are_extended_alike(plan, first, &plan->steps[b])) {
        if (!first->code && predicate >= ICMP_SLT && predicate <= ICMP_SGE)
            predicate += ICMP_ULT - ICMP_SLT;
        a = first->in[0];
        b = plan->steps[b].in[0];
    }
    return tj_step_add(
        plan,
        (Step){.kind = STEP_COMPARE, .type = TY_I1, .code = (uint8_t)predicate, .in = {a, b}});
}

/* A select of the two values that were compared; else 0. */
static StepId as_extreme(Plan *plan, const Step *compare, StepId if_true, StepId if_false)
{
    static const uint8_t codes[NUM_ICMP] = {0,         0,         SIMD_SMIN, SIMD_SMIN, SIMD_SMAX,
                                            SIMD_SMAX, SIMD_UMIN, SIMD_UMIN, SIMD_UMAX, SIMD_UMAX};
    bool is_swapped = compare->in[0] == if_false && compare->in[1] == if_true;
    if (compare->kind != STEP_COMPARE ||
        !(is_swapped || (compare->in[0] == if_true && compare->in[1] == if_false)))
        return 0;
    Opcode family = tj_type_is_int(plan->steps[if_true].type) ? OP_ICMP : OP_FCMP;
    unsigned predicate = is_swapped ? tj_predicate_swapped(family, compare->code) : compare->code;
    if (family == OP_ICMP)
        return codes[predicate] ? add_lanewise(plan, codes[predicate], if_true, if_false) : 0;
    if (predicate == FCMP_OGT || predicate == FCMP_OLT)
        return add_lanewise(plan, predicate == FCMP_OGT ? SIMD_GREATER : SIMD_LESSER, if_true,
                            if_false);
    if (predicate == FCMP_UGE || predicate == FCMP_ULE)
        return add_lanewise(plan, predicate == FCMP_UGE ? SIMD_GREATER : SIMD_LESSER, if_false,
                            if_true);
    return 0;
}

/* x > 9 ? 9 : max(x, 0) is min(max(x, 0), 9), and the same the other way up. */
static StepId as_clamp(Plan *plan, const Step *compare, StepId if_true, StepId if_false)
{
    const Step *inner = &plan->steps[if_false];
    unsigned side = inner->in[0] == compare->in[0];
    int64_t bound;
    int64_t other;
    if (compare->kind != STEP_COMPARE || compare->in[1] != if_true ||
        inner->in[!side] != compare->in[0] || !is_known_step(plan, if_true, &bound) ||
        !is_known_step(plan, inner->in[side], &other))
        return 0;
    if (is_lanewise(inner, SIMD_SMAX) && other < bound &&
        (compare->code == ICMP_SGT || compare->code == ICMP_SGE))
        return add_lanewise(plan, SIMD_SMIN, if_false, if_true);
    if (is_lanewise(inner, SIMD_SMIN) && other > bound &&
        (compare->code == ICMP_SLT || compare->code == ICMP_SLE))
        return add_lanewise(plan, SIMD_SMAX, if_false, if_true);
    return 0;
}

static bool is_negative_of(const Plan *plan, StepId negative, StepId x)
{
    const Step *step = &plan->steps[negative];
    return is_lanewise(step, SIMD_SUB) && is_number(plan, step->in[0], 0) && step->in[1] == x;
}

static StepId as_magnitude(Plan *plan, const Step *compare, StepId if_true, StepId if_false)
{
    StepId x = compare->in[0];
    if (compare->kind != STEP_COMPARE || !is_number(plan, compare->in[1], 0))
        return 0;
    bool is_below = compare->code == ICMP_SLT || compare->code == ICMP_SLE;
    bool is_above = compare->code == ICMP_SGT || compare->code == ICMP_SGE;
    return (is_below && if_false == x && is_negative_of(plan, if_true, x)) ||
                   (is_above && if_true == x && is_negative_of(plan, if_false, x))
               ? add_lanewise(plan, SIMD_ABS, x, 0)
               : 0;
}

/* c ? x + y : x is x + (c ? y : 0), which takes a select out of a sum's chain. */
static StepId as_masked_term(Plan *plan, StepId condition, StepId changed, StepId old)
{
    const Step *sum = &plan->steps[changed];
    bool commutes =
        is_lanewise(sum, SIMD_ADD) || is_lanewise(sum, SIMD_OR) || is_lanewise(sum, SIMD_XOR);
    unsigned side = commutes && sum->in[1] == old;
    if (!(commutes || is_lanewise(sum, SIMD_SUB)) || sum->in[side] != old)
        return 0;
    StepId term = add_select(plan, condition, sum->in[!side], tj_step_constant(plan, sum->type, 0));
    return tj_step_binary(plan, sum->code, old, term);
}

static StepId select_condition(Plan *plan, StepId condition, StepId if_true, StepId if_false)
{
    if (is_number(plan, if_false, 0))
        return add_lanewise(plan, SIMD_AND, condition, if_true);
    if (is_number(plan, if_true, -1))
        return add_lanewise(plan, SIMD_OR, condition, if_false);
    StepId first = add_lanewise(plan, SIMD_AND, condition, if_true);
    StepId second = add_lanewise(plan, SIMD_AND, tj_step_not(plan, condition), if_false);
    return add_lanewise(plan, SIMD_OR, first, second);
}

/* c && x < m ? x : m is c ? min(x, m) : m, in which a reduction can be seen. */
static StepId as_guarded_extreme(Plan *plan, const Step *both, StepId if_true, StepId if_false)
{
    for (unsigned side = 0; side < 2 && is_lanewise(both, SIMD_AND); side++) {
        StepId extreme = as_extreme(plan, &plan->steps[both->in[side]], if_true, if_false);
        if (extreme)
            return add_select(plan, both->in[!side], extreme, if_false);
    }
    return 0;
}

static StepId select_number(Plan *plan, StepId condition, StepId if_true, StepId if_false)
{
    const Step *test = &plan->steps[condition];
    StepId step = as_extreme(plan, test, if_true, if_false);
    step = step ? step : as_guarded_extreme(plan, test, if_true, if_false);
    step = step ? step : as_clamp(plan, test, if_true, if_false);
    step = step ? step : as_magnitude(plan, test, if_true, if_false);
    step = step ? step : as_masked_term(plan, condition, if_true, if_false);
    step = step ? step : as_masked_term(plan, tj_step_not(plan, condition), if_false, if_true);
    return step ? step : add_select(plan, condition, if_true, if_false);
}

static StepId add_resize(Plan *plan, StepId integer, Type type, bool is_signed)
{
    return tj_step_add(
        plan, (Step){.kind = STEP_CONVERT, .type = type, .code = is_signed, .in = {integer}});
}

StepId tj_step_select(Plan *plan, StepId condition, StepId if_true, StepId if_false)
{
    bool is_negated = plan->steps[condition].kind == STEP_NOT;
    StepId test = is_negated ? plan->steps[condition].in[0] : condition;
    StepId arms[] = {is_negated ? if_false : if_true, is_negated ? if_true : if_false};
    const Step *first = &plan->steps[arms[0]];
    const Step *second = &plan->steps[arms[1]];
    if (first == second)
        return if_true;
    if (first->type == TY_I1)
        return select_condition(plan, test, arms[0], arms[1]);
    if (!are_extended_alike(plan, first, second))
        return select_number(plan, test, arms[0], arms[1]);
    return add_resize(plan, select_number(plan, test, first->in[0], second->in[0]), first->type,
                      first->code);
}

StepId tj_step_resize(Plan *plan, StepId integer, Type type, bool is_signed)
{
    const Step *from = &plan->steps[integer];
    if (from->type == TY_I1) {
        StepId one = tj_step_constant(plan, type, is_signed ? -1 : 1);
        return add_select(plan, integer, one, tj_step_constant(plan, type, 0));
    }
    if (type == TY_I1 && from->kind == STEP_SELECT && is_number(plan, from->in[1], 1) &&
        is_number(plan, from->in[2], 0))
        return from->in[0];
    if (type == TY_I1) {
        StepId bit = tj_step_with(plan, SIMD_AND, integer, 1);
        return tj_step_compare(plan, ICMP_EQ, bit, tj_step_constant(plan, from->type, 1));
    }
    if (is_extension(plan, from) && plan->steps[from->in[0]].type == type)
        return from->in[0];
    return add_resize(plan, integer, type, is_signed);
}

static bool are_opposite(const Plan *plan, StepId a, StepId b)
{
    return (plan->steps[a].kind == STEP_NOT && plan->steps[a].in[0] == b) ||
           (plan->steps[b].kind == STEP_NOT && plan->steps[b].in[0] == a);
}

bool tj_guards_are_sides(const Plan *plan, StepId a, StepId b, StepId *whole)
{
    const Step *first = &plan->steps[a];
    const Step *second = &plan->steps[b];
    *whole = 0;
    if (are_opposite(plan, a, b))
        return true;
    *whole = first->in[0];
    return is_lanewise(first, SIMD_AND) && is_lanewise(second, SIMD_AND) &&
           first->in[0] == second->in[0] && are_opposite(plan, first->in[1], second->in[1]);
}
