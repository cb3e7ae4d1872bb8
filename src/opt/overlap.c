/* Vector code runs each op for several trips before the next op. That changes the result only if an
 * access touches what an op before it, in the text, touches in one of the next few trips. */
#include "opt/overlap.h"

#include "opt/alias.h"

#include <stdlib.h>

enum {
    MAX_CHECKS = 10,
    STORE_BUFFER_BYTES = 128, /* a load that straddles two stores this recent waits for both */
};

/* The offsets of a stream's accesses. */
typedef struct Span {
    int64_t min, max;
} Span;

static bool is_store(const Graph *graph, const StreamAccess *access)
{
    return op_at(graph, access->op)->code == OP_STORE;
}

/* Whether `store` must be checked against a stream. Each pair of stores is checked once. */
static bool needs_check(const Graph *graph, const Streams *streams, const StreamAccess *store,
                        uint32_t stream, Span *span)
{
    *span = (Span){INT64_MAX, INT64_MIN};
    if (!is_store(graph, store) || store->stream == stream)
        return false;
    for (uint32_t i = 0; i < streams->num_accesses; i++) {
        const StreamAccess *other = &streams->accesses[i];
        if (other->stream != stream || (other < store && is_store(graph, other)) ||
            tj_distinct_objects(graph, operand(graph, store->op, 0), operand(graph, other->op, 0)))
            continue;
        span->min = other->offset < span->min ? other->offset : span->min;
        span->max = other->offset > span->max ? other->offset : span->max;
    }
    return span->min <= span->max;
}

static bool conflicts(const Graph *graph, const StreamAccess *earlier, const StreamAccess *later)
{
    int64_t distance = later->offset - earlier->offset;
    if (earlier->stream != later->stream || (!is_store(graph, earlier) && !is_store(graph, later)))
        return false;
    int64_t lag = is_store(graph, later) ? distance : -distance;
    return (distance > 0 && distance < VECTOR_BYTES) ||
           (lag > 0 && lag < STORE_BUFFER_BYTES && lag % VECTOR_BYTES &&
            is_store(graph, earlier) != is_store(graph, later));
}

bool tj_may_run_together(const Graph *graph, const Streams *streams)
{
    unsigned num_checks = 0;
    Span span;
    for (uint32_t i = 0; i < streams->num_accesses; i++) {
        for (uint32_t k = 0; k < i; k++)
            if (conflicts(graph, &streams->accesses[k], &streams->accesses[i]))
                return false;
        for (uint32_t stream = 0; stream < streams->count; stream++)
            num_checks += needs_check(graph, streams, &streams->accesses[i], stream, &span);
    }
    return num_checks <= MAX_CHECKS;
}

/* Whether `value` is outside [low, high]. */
static Value is_outside(Graph *graph, Value value, int64_t low, Value high)
{
    return tj_put_compare(graph, ICMP_UGT, tj_put_constant(graph, OP_SUB, value, low),
                          tj_put_constant(graph, OP_SUB, high, low));
}

Value tj_put_overlap_checks(Graph *graph, const Streams *streams, const Value *starts,
                            Value num_trips, unsigned element_bytes)
{
    Value length = tj_put_constant(graph, OP_MUL, num_trips, element_bytes);
    Value is_safe = tj_graph_const(graph, TY_I1, true);
    Span span;
    for (uint32_t i = 0; i < streams->num_accesses; i++) {
        const StreamAccess *store = &streams->accesses[i];
        for (uint32_t stream = 0; stream < streams->count; stream++) {
            if (!needs_check(graph, streams, store, stream, &span))
                continue;
            Value reach = tj_graph_const(graph, TY_I64, VECTOR_BYTES);
            Value distance = tj_put_binary(graph, OP_SUB, starts[stream], starts[store->stream]);
            int64_t stride;
            tj_stream_stride(graph, &streams->at[stream], &stride);
            /* All of a stream that does not keep pace must be clear of the whole run of stores. */
            if (stride != element_bytes) {
                Value travel = tj_put_constant(graph, OP_MUL, num_trips, llabs(stride));
                reach = tj_put_binary(graph, OP_ADD, length, travel);
                distance = stride > 0 ? tj_put_binary(graph, OP_ADD, distance, travel) : distance;
            }
            Value high = tj_put_constant(graph, OP_ADD, reach, store->offset - span.min - 1);
            int64_t low = store->offset - span.max - VECTOR_BYTES + 1;
            is_safe = tj_put_binary(graph, OP_AND, is_safe, is_outside(graph, distance, low, high));
        }
    }
    return is_safe;
}
