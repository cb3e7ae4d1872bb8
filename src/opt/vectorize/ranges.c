/* Bounds each integer step, so that it can be computed in lanes narrower than its type: C widens
 * every byte to an int, and an index has 64 bits. Also measures the loop's elements. */
#include "opt/vectorize/plan.h"

enum { MAX_LINEAR_DEPTH = 5 };

typedef __int128 Wide;

Range tj_range_of_type(Type type)
{
    int64_t max = (int64_t)(tj_zero_extend(type, -1) >> 1);
    return (Range){-max - 1, max};
}

Range tj_range_hull(Range a, Range b)
{
    return (Range){a.min < b.min ? a.min : b.min, a.max > b.max ? a.max : b.max};
}

Type tj_range_lane(Range range)
{
    Type lane = TY_I8;
    while (!fits_signed(range, lane) &&
           (range.min < 0 || (uint64_t)range.max > tj_zero_extend(lane, -1)))
        lane++;
    return lane;
}

static Range within(Type type, Wide min, Wide max)
{
    Range all = tj_range_of_type(type);
    return min >= all.min && max <= all.max ? (Range){(int64_t)min, (int64_t)max} : all;
}

static Range product(Type type, Range a, Range b)
{
    Wide corners[] = {(Wide)a.min * b.min, (Wide)a.min * b.max, (Wide)a.max * b.min,
                      (Wide)a.max * b.max};
    Range range = within(type, corners[0], corners[0]);
    for (unsigned i = 1; i < 4; i++)
        range = tj_range_hull(range, within(type, corners[i], corners[i]));
    return range;
}

static Range shifted(const Step *step, Range a, Range amount)
{
    if (amount.min != amount.max || amount.min < 1 || amount.min >= tj_type_bits(step->type))
        return tj_range_of_type(step->type);
    if (step->code == SIMD_SHL)
        return within(step->type, a.min * ((Wide)1 << amount.min), a.max * ((Wide)1 << amount.min));
    if (step->code == SIMD_LSHR && a.min < 0)
        return (Range){0, (int64_t)(tj_zero_extend(step->type, -1) >> amount.min)};
    return (Range){a.min >> amount.min, a.max >> amount.min};
}

static Range of_lanewise(const Step *step, Range a, Range b)
{
    Range all = tj_range_of_type(step->type);
    Range hull = tj_range_hull(a, b);
    switch (step->code) {
    case SIMD_ADD: return within(step->type, (Wide)a.min + b.min, (Wide)a.max + b.max);
    case SIMD_SUB: return within(step->type, (Wide)a.min - b.max, (Wide)a.max - b.min);
    case SIMD_MUL: return product(step->type, a, b);
    case SIMD_SHL:
    case SIMD_LSHR:
    case SIMD_ASHR: return shifted(step, a, b);
    case SIMD_AND:
    case SIMD_UMIN:
        if (b.min >= 0 && (a.min < 0 || b.max < a.max))
            return (Range){0, b.max};
        return a.min >= 0 ? (Range){0, a.max} : all;
    case SIMD_OR:
    case SIMD_XOR:
        return hull.min < 0
                   ? all
                   : (Range){0, (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)hull.max | 1))};
    case SIMD_UMAX: return hull;
    case SIMD_SMIN: return (Range){hull.min, a.max < b.max ? a.max : b.max};
    case SIMD_SMAX: return (Range){a.min > b.min ? a.min : b.min, hull.max};
    case SIMD_ABS: return within(step->type, 0, -(Wide)a.min > a.max ? -(Wide)a.min : a.max);
    default: return all;
    }
}

static Range resized(Type type, Type from, Range range, bool is_signed)
{
    if (type > from && !is_signed && range.min < 0)
        return (Range){0, (int64_t)tj_zero_extend(from, -1)};
    return within(type, range.min, range.max);
}

static Range of_fixed(const Graph *graph, Value value)
{
    const Op *op = op_at(graph, value);
    if (op->code == OP_CONST)
        return (Range){tj_const_bits(op), tj_const_bits(op)};
    if (op->code != OP_SEXT && op->code != OP_ZEXT)
        return tj_range_of_type(op->type);
    Type from = type_of(graph, op->a);
    return resized(op->type, from, tj_range_of_type(from), op->code == OP_SEXT);
}

static Range range_of(const Plan *plan, const Step *step)
{
    const Step *a = &plan->steps[step->in[0]];
    const Step *b = &plan->steps[step->in[1]];
    if (step->kind == STEP_FIXED)
        return of_fixed(plan->graph, step->value);
    if (step->kind == STEP_LANEWISE)
        return of_lanewise(step, a->range, b->range);
    if (step->kind == STEP_SELECT)
        return tj_range_hull(b->range, plan->steps[step->in[2]].range);
    if (step->kind == STEP_CONVERT && tj_type_is_int(a->type))
        return resized(step->type, a->type, a->range, step->code);
    return tj_range_of_type(step->type);
}

/* Counters and invariants can be had in any lane, and the rest in that of their widest source. */
static Type floor_of(const Plan *plan, const Step *step)
{
    Type floor = tj_int_lane(plan->narrowest_bytes < 4 ? plan->narrowest_bytes : 4);
    if (step->kind == STEP_LANEWISE || step->kind == STEP_SELECT || step->kind == STEP_CONVERT) {
        for (unsigned i = step->kind == STEP_SELECT; i < MAX_INPUTS && step->in[i]; i++) {
            const Step *input = &plan->steps[step->in[i]];
            Type least = tj_type_is_int(input->type) ? input->floor : step->type;
            floor = least > floor ? least : floor;
        }
    } else if (step->kind != STEP_FIXED && step->kind != STEP_COUNTER) {
        floor = step->type;
    }
    return floor < step->type ? floor : step->type;
}

static unsigned linear_depth(const Plan *plan, const Step *step)
{
    const Step *a = &plan->steps[step->in[0]];
    const Step *b = &plan->steps[step->in[1]];
    if (step->kind == STEP_FIXED || step->kind == STEP_COUNTER)
        return 1;
    bool is_linear =
        is_lanewise(step, SIMD_ADD) || is_lanewise(step, SIMD_SUB) ||
        (is_lanewise(step, SIMD_SHL) && b->kind == STEP_FIXED) ||
        (is_lanewise(step, SIMD_MUL) && (a->kind == STEP_FIXED || b->kind == STEP_FIXED));
    unsigned deepest = a->depth > b->depth ? a->depth : b->depth;
    return is_linear && a->depth && b->depth && deepest < MAX_LINEAR_DEPTH ? deepest + 1 : 0;
}

/* Few CPUs convert 64-bit lanes to floats, and few counters need so many bits. */
static void hope_for_32_bits(Plan *plan, const Step *conversion)
{
    Step *from = &plan->steps[conversion->in[0]];
    if (from->type != TY_I64 || !from->depth || from->kind == STEP_FIXED ||
        (fits_signed(from->range, TY_I32) && !from->is_checked))
        return;
    bool is_natural = !conversion->code || from->range.min >= 0;
    from->range = (Range){is_natural ? 0 : INT32_MIN, INT32_MAX};
    from->is_checked = true;
}

static void measure_elements(Plan *plan)
{
    plan->narrowest_bytes = 8;
    plan->widest_bytes = 1;
    for (uint32_t id = 1; id < plan->num_steps; id++) {
        const Step *step = &plan->steps[id];
        unsigned size = tj_type_bytes(step->type);
        bool is_moving = step->kind == STEP_STORE || (step->kind == STEP_LOAD && step->stride);
        if (!step->is_needed || step->type == TY_I1 ||
            !(is_moving || step->kind == STEP_CARRIED || !tj_type_is_int(step->type)))
            continue;
        plan->narrowest_bytes = size < plan->narrowest_bytes ? size : plan->narrowest_bytes;
        plan->widest_bytes = size > plan->widest_bytes ? size : plan->widest_bytes;
    }
    if (plan->narrowest_bytes > plan->widest_bytes)
        plan->narrowest_bytes = plan->widest_bytes = 4;
}

void tj_plan_ranges(Plan *plan)
{
    measure_elements(plan);
    for (uint32_t id = 1; id < plan->num_steps; id++) {
        Step *step = &plan->steps[id];
        if (!step->is_needed || step->type == TY_I1)
            continue;
        if (tj_type_is_int(step->type)) {
            step->range = range_of(plan, step);
            step->floor = floor_of(plan, step);
            step->depth = (uint8_t)linear_depth(plan, step);
        } else if (step->kind == STEP_CONVERT) {
            hope_for_32_bits(plan, step);
        }
    }
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_LINEAR_DEPTH deep
static Value put_linear(const Plan *plan, const Step *step, Value trip)
{
    static const uint8_t codes[] = {
        [SIMD_ADD] = OP_ADD, [SIMD_SUB] = OP_SUB, [SIMD_MUL] = OP_MUL, [SIMD_SHL] = OP_SHL};
    if (step->kind == STEP_FIXED)
        return step->value;
    if (step->kind == STEP_COUNTER)
        return tj_put_counter_after(plan->graph, &plan->params[step->code].counter, trip);
    Value a = put_linear(plan, &plan->steps[step->in[0]], trip);
    Value b = put_linear(plan, &plan->steps[step->in[1]], trip);
    return tj_put_binary(plan->graph, codes[step->code], a, b);
}

/* The first two values bound the slope. With few enough trips it then cannot wrap, so the last
 * value bounds the rest. */
void tj_put_range_checks(Checks *checks, const Plan *plan, Value trips)
{
    Graph *graph = plan->graph;
    for (uint32_t id = 1; id < plan->num_steps; id++) {
        const Step *step = &plan->steps[id];
        if (!step->is_checked)
            continue;
        Value samples[] = {tj_graph_const(graph, TY_I64, 0), tj_graph_const(graph, TY_I64, 1),
                           tj_put_constant(graph, OP_SUB, trips, 1)};
        Value bits = trips;
        for (unsigned i = 0; i < 3; i++) {
            Value value = put_linear(plan, step, samples[i]);
            bits = tj_put_binary(graph, OP_OR, bits,
                                 tj_put_constant(graph, OP_SUB, value, step->range.min));
        }
        Value most = tj_graph_const(graph, TY_I64, step->range.max - step->range.min);
        tj_require(checks, tj_put_compare(graph, ICMP_ULE, bits, most));
    }
}
