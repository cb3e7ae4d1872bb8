/* Follows integers that move by the same amount on every trip. A check before the loop that one
 * stays within 32 bits lets it index memory though it might wrap, or become a float cheaply. */
#include "opt/vectorize/plan.h"

enum { MAX_LINEAR_DEPTH = 6, MAX_SLOPE = 1 << 20 };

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

void tj_plan_indices(Plan *plan)
{
    plan->num_hopes = 0;
    for (uint32_t id = 1; id < plan->num_steps; id++)
        plan->steps[id].depth = (uint8_t)linear_depth(plan, &plan->steps[id]);
}

bool tj_hope_for_range(Plan *plan, StepId id, LaneRange range)
{
    for (uint32_t i = 0; i < plan->num_hopes; i++)
        if (plan->hopes[i].step == id && plan->hopes[i].range.min == range.min &&
            plan->hopes[i].range.max == range.max)
            return true;
    if (!plan->steps[id].depth || plan->num_hopes == MAX_HOPES)
        return false;
    plan->hopes[plan->num_hopes++] = (Hope){id, range};
    return true;
}

// NOLINTBEGIN(misc-no-recursion): at most MAX_LINEAR_DEPTH deep

/* False if it is not a constant. It wraps as 64 bits do. */
static bool find_slope(const Plan *plan, const Step *step, uint64_t *slope)
{
    int64_t known = 0;
    uint64_t a;
    uint64_t b;
    if (step->kind != STEP_LANEWISE) {
        bool is_known = step->kind == STEP_FIXED ||
                        is_const(plan->graph, plan->params[step->code].counter.step, &known);
        *slope = (uint64_t)known;
        return is_known;
    }
    if (!find_slope(plan, &plan->steps[step->in[0]], &a) ||
        !find_slope(plan, &plan->steps[step->in[1]], &b))
        return false;
    if (step->code == SIMD_ADD || step->code == SIMD_SUB) {
        *slope = step->code == SIMD_ADD ? a + b : a - b;
        return true;
    }
    if ((a || b) && !is_known_step(plan, step->in[1], &known))
        return false;
    *slope = step->code == SIMD_MUL ? a * (uint64_t)known : a << (known & 63);
    return true;
}

Value tj_put_linear(const Plan *plan, const Step *step, Value trip)
{
    static const uint8_t codes[] = {
        [SIMD_ADD] = OP_ADD, [SIMD_SUB] = OP_SUB, [SIMD_MUL] = OP_MUL, [SIMD_SHL] = OP_SHL};
    if (step->kind == STEP_FIXED)
        return step->value;
    if (step->kind == STEP_COUNTER)
        return tj_put_counter_after(plan->graph, &plan->params[step->code].counter, trip);
    Value a = tj_put_linear(plan, &plan->steps[step->in[0]], trip);
    Value b = tj_put_linear(plan, &plan->steps[step->in[1]], trip);
    return tj_put_binary(plan->graph, codes[step->code], a, b);
}

// NOLINTEND(misc-no-recursion)

/* What a stream moves by, which it extends with its sign unless `*is_signed` says otherwise. */
static StepId index_of(const Plan *plan, const Stream *stream, bool *is_signed)
{
    StepId id = (StepId)plan->graph->nodes[stream->moving.value].mark;
    const Step *step = &plan->steps[id];
    *is_signed = !(step->kind == STEP_CONVERT && !step->code && step->type == TY_I64);
    return *is_signed ? id : step->in[0];
}

int64_t tj_step_slope(const Plan *plan, const Step *index)
{
    uint64_t slope;
    return index->depth && find_slope(plan, index, &slope)
               ? tj_sign_extend(index->type, (int64_t)slope)
               : 0;
}

bool tj_plan_stride(Plan *plan, const Stream *stream, int64_t *stride)
{
    bool is_signed;
    if (tj_stream_stride(plan->graph, stream, stride))
        return true;
    StepId id = index_of(plan, stream, &is_signed);
    const Step *index = &plan->steps[id];
    int64_t slope = tj_step_slope(plan, index);
    if (stream->counter.param || stream->moving.factor || index->type >= TY_I64 || !slope ||
        slope > MAX_SLOPE || slope < -MAX_SLOPE)
        return false;
    LaneRange range = is_signed ? tj_range_of_type(index->type)
                                : (LaneRange){0, (int64_t)tj_zero_extend(index->type, -1)};
    return !__builtin_mul_overflow(slope, stream->moving.coefficient, stride) &&
           tj_hope_for_range(plan, id, range);
}

static Value put_extended(const Plan *plan, const Step *step, int64_t trip, bool is_signed)
{
    Value value = tj_put_linear(plan, step, tj_graph_const(plan->graph, TY_I64, trip));
    return tj_put_unary(plan->graph, is_signed ? OP_SEXT : OP_ZEXT, TY_I64, value);
}

Value tj_put_stream_start(const Plan *plan, const Stream *stream)
{
    Stream started = *stream;
    bool is_signed;
    if (stream->moving.value && !stream->counter.param) {
        StepId index = index_of(plan, stream, &is_signed);
        started.counter.start = put_extended(plan, &plan->steps[index], 0, is_signed);
    }
    return tj_put_first_address(plan->graph, &started);
}

/* The first two values bound the slope. With few enough trips the last, computed from it in 64
 * bits, cannot wrap, and so it bounds the rest. The size of each range is a power of two. */
static Value put_hope_holds(const Plan *plan, const Hope *hope, Value trips)
{
    Graph *graph = plan->graph;
    const Step *step = &plan->steps[hope->step];
    Value first = put_extended(plan, step, 0, hope->range.min < 0);
    Value second = step->type == TY_I64
                       ? put_extended(plan, step, 1, true)
                       : tj_put_constant(graph, OP_ADD, first, tj_step_slope(plan, step));
    Value moves = tj_put_constant(graph, OP_SUB, trips, 1);
    Value travel = tj_put_binary(graph, OP_MUL, moves, tj_put_binary(graph, OP_SUB, second, first));
    Value samples[] = {first, second, tj_put_binary(graph, OP_ADD, first, travel)};
    Value bits = moves;
    for (unsigned i = 0; i < 3; i++)
        bits = tj_put_binary(graph, OP_OR, bits,
                             tj_put_constant(graph, OP_SUB, samples[i], hope->range.min));
    return tj_put_compare(graph, ICMP_ULE, bits,
                          tj_graph_const(graph, TY_I64, hope->range.max - hope->range.min));
}

void tj_put_range_checks(Checks *checks, const Plan *plan, Value trips)
{
    for (uint32_t i = 0; i < plan->num_hopes; i++)
        tj_require(checks, put_hope_holds(plan, &plan->hopes[i], trips));
}
