/* Vector code runs each op for several trips before the next op. That changes the result only if an
 * access touches what an op before it, in the text, touches in one of the next few trips. */
#include "opt/alias.h"
#include "opt/vectorize/plan.h"

#include <stdlib.h>

enum {
    MAX_CHECKS = 16,
    STORE_BUFFER_BYTES = 256, /* a load that straddles two stores this recent waits for both */
};

/* The distances from one stream's first address to another's that are not safe. */
typedef struct Danger {
    LaneRange range;
    bool exists;
    bool spans_loop; /* each stream must be clear of all that the other ever touches */
    int32_t strides[2];
} Danger;

static const Step *access_at(const Plan *plan, uint32_t index)
{
    return &plan->steps[plan->accesses[index]];
}

static int64_t size_of(const Step *access)
{
    return tj_type_bytes(access->type);
}

/* After how few trips `a` touches what `b` does now; at most MAX_LANES. */
static unsigned trips_to_reach(const Step *a, const Step *b)
{
    unsigned trips = 1;
    for (int64_t at = a->offset + a->stride; trips < MAX_LANES; at += a->stride, trips++)
        if (at < b->offset + size_of(b) && b->offset < at + size_of(a))
            break;
    return trips;
}

static unsigned most_lanes(const Step *earlier, const Step *later)
{
    unsigned most = trips_to_reach(earlier, later);
    if (earlier->kind == later->kind)
        return most;
    const Step *load = earlier->kind == STEP_LOAD ? earlier : later;
    unsigned lag = trips_to_reach(load, load == earlier ? later : earlier);
    unsigned aligned = lag & -lag;
    return lag * size_of(load) < STORE_BUFFER_BYTES && aligned < most ? aligned : most;
}

static bool may_conflict(const Plan *plan, const Step *a, const Step *b)
{
    const Graph *graph = plan->graph;
    return (a->kind == STEP_STORE || b->kind == STEP_STORE) &&
           (a->stream == b->stream ||
            !tj_distinct_objects(graph, operand(graph, a->value, 0), operand(graph, b->value, 0)));
}

static bool keep_pace(const Step *a, const Step *b)
{
    return a->stride == b->stride && a->pattern == b->pattern &&
           (a->pattern == PATTERN_FORWARD || a->pattern == PATTERN_BACKWARD);
}

/* Of b's address less a's, in the same trip. */
static LaneRange unsafe_distances(const Step *a, const Step *b, bool spans_loop, unsigned lanes)
{
    int64_t reach = size_of(a) * lanes - 1;
    if (spans_loop)
        return (LaneRange){1 - size_of(b), size_of(a) - 1};
    return (a < b) == (a->stride > 0) ? (LaneRange){1, reach} : (LaneRange){-reach, -1};
}

static void add_danger(Danger *danger, const Step *a, const Step *b, unsigned lanes)
{
    LaneRange range = unsafe_distances(a, b, !keep_pace(a, b), lanes);
    range = (LaneRange){range.min + a->offset - b->offset, range.max + a->offset - b->offset};
    *danger = (Danger){.range = danger->exists ? tj_range_hull(danger->range, range) : range,
                       .exists = true,
                       .spans_loop = danger->spans_loop || !keep_pace(a, b),
                       .strides = {a->stride, b->stride}};
}

/* `dangers` has an entry for each later stream. */
static void find_dangers(const Plan *plan, uint32_t stream, unsigned lanes, Danger *dangers)
{
    for (uint32_t i = 0; i < plan->num_accesses; i++) {
        const Step *a = access_at(plan, i);
        for (uint32_t k = 0; a->stream == stream && k < plan->num_accesses; k++) {
            const Step *b = access_at(plan, k);
            if (b->stream > stream && may_conflict(plan, a, b))
                add_danger(&dangers[b->stream], a, b, lanes);
        }
    }
}

bool tj_plan_overlap(Plan *plan)
{
    unsigned most = MAX_LANES;
    unsigned num_checks = 0;
    for (uint32_t i = 0; i < plan->num_accesses; i++) {
        for (uint32_t k = 0; k < i; k++) {
            const Step *earlier = access_at(plan, k);
            const Step *later = access_at(plan, i);
            if (earlier->stream != later->stream || !may_conflict(plan, earlier, later))
                continue;
            unsigned lanes = most_lanes(earlier, later);
            most = lanes < most ? lanes : most;
        }
    }
    plan->max_lanes = 1U << (31 - __builtin_clz(most));
    for (uint32_t stream = 0; stream < plan->streams.count; stream++) {
        Danger dangers[MAX_STREAMS] = {0};
        find_dangers(plan, stream, plan->max_lanes, dangers);
        for (uint32_t other = 0; other < plan->streams.count; other++)
            num_checks += dangers[other].exists;
    }
    return most > 1 && num_checks <= MAX_CHECKS;
}

/* One unsigned compare tests both ends of the range. */
static Value put_is_safe(Graph *graph, const Danger *danger, Value distance, Value trips)
{
    Value width = tj_graph_const(graph, TY_I64, danger->range.max - danger->range.min);
    distance = tj_put_constant(graph, OP_SUB, distance, danger->range.min);
    if (danger->spans_loop) {
        const int32_t *strides = danger->strides;
        Value moves = tj_put_constant(graph, OP_SUB, trips, 1);
        int64_t closing = (strides[1] > 0 ? strides[1] : 0) - (strides[0] < 0 ? strides[0] : 0);
        int64_t both = abs(strides[0]) + abs(strides[1]);
        distance =
            tj_put_binary(graph, OP_ADD, distance, tj_put_constant(graph, OP_MUL, moves, closing));
        width = tj_put_binary(graph, OP_ADD, width, tj_put_constant(graph, OP_MUL, moves, both));
    }
    return tj_put_compare(graph, ICMP_UGT, distance, width);
}

static bool share_base(const Stream *a, const Stream *b)
{
    for (const Term *term = a->fixed; term < a->fixed + a->num_fixed; term++)
        for (uint32_t k = 0; k < b->num_fixed; k++)
            if (term->value == b->fixed[k].value && term->coefficient == 1 && !term->factor)
                return true;
    return false;
}

/* A fixed place in the very array that the other stream walks up is likely to be in its way. */
static bool is_in_the_way(const Danger *danger, const Stream *a, const Stream *b)
{
    const int32_t *strides = danger->strides;
    return (!strides[0] || !strides[1]) && strides[0] + strides[1] > 0 && share_base(a, b);
}

/* The trips that can be made before the walk meets the fixed place. If that lies behind, the gap
 * wraps round and is huge. */
static Value put_trips_before(Checks *checks, const Danger *danger, Value distance, Value trips)
{
    Graph *graph = checks->graph;
    tj_require(checks, put_is_safe(graph, &(Danger){.range = danger->range}, distance, trips));
    Value gap = danger->strides[0]
                    ? tj_put_constant(graph, OP_SUB, distance, danger->range.max)
                    : tj_put_binary(graph, OP_SUB, tj_graph_const(graph, TY_I64, danger->range.min),
                                    distance);
    Value most = tj_put_constant(graph, OP_UDIV, gap, danger->strides[0] + danger->strides[1]);
    Value is_fewer = tj_put_compare(graph, ICMP_ULT, most, trips);
    return tj_put(graph,
                  (Op){.code = OP_SELECT, .type = TY_I64, .a = is_fewer, .b = most, .c = trips});
}

Value tj_put_overlap_checks(Checks *checks, const Plan *plan, const Value *starts, Value trips,
                            unsigned lanes)
{
    Graph *graph = plan->graph;
    for (uint32_t stream = 0; stream < plan->streams.count; stream++) {
        Danger dangers[MAX_STREAMS] = {0};
        find_dangers(plan, stream, lanes, dangers);
        for (uint32_t other = 0; other < plan->streams.count; other++) {
            if (!dangers[other].exists)
                continue;
            Value distance = tj_put_binary(graph, OP_SUB, starts[other], starts[stream]);
            if (is_in_the_way(&dangers[other], &plan->streams.at[stream], &plan->streams.at[other]))
                trips = put_trips_before(checks, &dangers[other], distance, trips);
            else
                tj_require(checks, put_is_safe(graph, &dangers[other], distance, trips));
        }
    }
    return trips;
}
