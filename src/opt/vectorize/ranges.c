/* Bounds each integer step, so that it can be computed in lanes narrower than its type: C widens
 * every byte to an int, and an index has 64 bits. */
#include "opt/vectorize/plan.h"

typedef __int128 Wide;

LaneRange tj_range_of_type(Type type)
{
    int64_t max = (int64_t)(tj_zero_extend(type, -1) >> 1);
    return (LaneRange){-max - 1, max};
}

LaneRange tj_range_hull(LaneRange a, LaneRange b)
{
    return (LaneRange){a.min < b.min ? a.min : b.min, a.max > b.max ? a.max : b.max};
}

Type tj_range_lane(LaneRange range)
{
    Type lane = TY_I8;
    while (!fits_signed(range, lane) &&
           (range.min < 0 || (uint64_t)range.max > tj_zero_extend(lane, -1)))
        lane++;
    return lane;
}

static LaneRange within(Type type, Wide min, Wide max)
{
    LaneRange all = tj_range_of_type(type);
    return min >= all.min && max <= all.max ? (LaneRange){(int64_t)min, (int64_t)max} : all;
}

static LaneRange product(Type type, LaneRange a, LaneRange b)
{
    Wide corners[] = {(Wide)a.min * b.min, (Wide)a.min * b.max, (Wide)a.max * b.min,
                      (Wide)a.max * b.max};
    LaneRange range = within(type, corners[0], corners[0]);
    for (unsigned i = 1; i < 4; i++)
        range = tj_range_hull(range, within(type, corners[i], corners[i]));
    return range;
}

static LaneRange shifted(const Step *step, LaneRange a, LaneRange amount)
{
    if (amount.min != amount.max || amount.min < 1 || amount.min >= tj_type_bits(step->type))
        return tj_range_of_type(step->type);
    if (step->code == SIMD_SHL)
        return within(step->type, a.min * ((Wide)1 << amount.min), a.max * ((Wide)1 << amount.min));
    if (step->code == SIMD_LSHR && a.min < 0)
        return (LaneRange){0, (int64_t)(tj_zero_extend(step->type, -1) >> amount.min)};
    return (LaneRange){a.min >> amount.min, a.max >> amount.min};
}

static LaneRange of_lanewise(const Step *step, LaneRange a, LaneRange b)
{
    LaneRange all = tj_range_of_type(step->type);
    LaneRange hull = tj_range_hull(a, b);
    switch (step->code) {
    case SIMD_ADD: return within(step->type, (Wide)a.min + b.min, (Wide)a.max + b.max);
    case SIMD_SUB: return within(step->type, (Wide)a.min - b.max, (Wide)a.max - b.min);
    case SIMD_MUL: return product(step->type, a, b);
    case SIMD_SHL:
    case SIMD_LSHR:
    case SIMD_ASHR: return shifted(step, a, b);
    case SIMD_SDIV:
    case SIMD_UDIV: return a.min >= 0 && b.min > 0 ? (LaneRange){0, a.max / b.min} : all;
    case SIMD_SREM:
    case SIMD_UREM: return a.min >= 0 && b.min > 0 ? (LaneRange){0, b.max - 1} : all;
    case SIMD_AND:
    case SIMD_UMIN:
        if (b.min >= 0 && (a.min < 0 || b.max < a.max))
            return (LaneRange){0, b.max};
        return a.min >= 0 ? (LaneRange){0, a.max} : all;
    case SIMD_OR:
    case SIMD_XOR:
        return hull.min < 0
                   ? all
                   : (LaneRange){0,
                                 (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)hull.max | 1))};
    case SIMD_UMAX: return hull;
    case SIMD_SMIN: return (LaneRange){hull.min, a.max < b.max ? a.max : b.max};
    case SIMD_SMAX: return (LaneRange){a.min > b.min ? a.min : b.min, hull.max};
    case SIMD_ABS: return within(step->type, 0, -(Wide)a.min > a.max ? -(Wide)a.min : a.max);
    default: return all;
    }
}

static LaneRange resized(Type type, Type from, LaneRange range, bool is_signed)
{
    if (type > from && !is_signed && range.min < 0)
        return (LaneRange){0, (int64_t)tj_zero_extend(from, -1)};
    return within(type, range.min, range.max);
}

static LaneRange of_fixed(const Graph *graph, Value value)
{
    const Op *op = op_at(graph, value);
    if (op->code == OP_CONST)
        return (LaneRange){tj_const_bits(op), tj_const_bits(op)};
    if (op->code != OP_SEXT && op->code != OP_ZEXT)
        return tj_range_of_type(op->type);
    Type from = type_of(graph, op->a);
    return resized(op->type, from, tj_range_of_type(from), op->code == OP_SEXT);
}

static LaneRange range_of(const Plan *plan, const Step *step)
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

/* Few CPUs convert 64-bit lanes to floats, and few counters need so many bits. */
static void hope_for_32_bits(Plan *plan, const Step *conversion)
{
    Step *from = &plan->steps[conversion->in[0]];
    LaneRange hope = {!conversion->code || from->range.min >= 0 ? 0 : INT32_MIN, INT32_MAX};
    if (from->type == TY_I64 && from->kind != STEP_FIXED &&
        (from->range.min < hope.min || from->range.max > hope.max) &&
        tj_hope_for_range(plan, conversion->in[0], hope))
        from->range = hope;
}

static unsigned find_narrowest(const Plan *plan)
{
    unsigned least = UINT8_MAX;
    for (uint32_t id = 1; id < plan->num_steps; id++)
        if (is_element(&plan->steps[id]) && tj_type_bytes(plan->steps[id].type) < least)
            least = tj_type_bytes(plan->steps[id].type);
    return least == UINT8_MAX ? 4 : least;
}

void tj_plan_ranges(Plan *plan)
{
    plan->narrowest_bytes = find_narrowest(plan);
    for (uint32_t id = 1; id < plan->num_steps; id++) {
        Step *step = &plan->steps[id];
        if (!step->is_needed || step->type == TY_I1)
            continue;
        if (tj_type_is_int(step->type)) {
            step->range = range_of(plan, step);
            step->floor = floor_of(plan, step);
        } else if (step->kind == STEP_CONVERT) {
            hope_for_32_bits(plan, step);
        }
    }
}
