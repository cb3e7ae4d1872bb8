/* Rewrites each address in an innermost loop as a base from the preheader, plus an index that an
 * addressing mode can scale, plus a constant. Other multiples of a counter become counters
 * themselves, and a narrow counter that indexes memory is widened. Where addresses have no index,
 * each becomes a counter whole. */
#include "opt/passes.h"
#include "opt/streams.h"

enum { MAX_NEW_COUNTERS = 6 };

/* A new counter that equals a term, plus any base. */
typedef struct Derived {
    Term term;
    Counter original;
    Value base, param;
} Derived;

typedef struct Reducer {
    Graph *graph;
    const LoopShape *shape;
    Derived derived[MAX_NEW_COUNTERS];
    uint32_t num_derived;
    bool has_indices;
} Reducer;

/* An address is base + index * scale, or with no index the base alone. */
typedef struct Plan {
    Value base, index;
    int64_t scale;
    Value address; /* the latest, which serves the rest of its block */
} Plan;

static bool is_scalable(Term term)
{
    int64_t c = term.coefficient;
    return !term.factor && (c == 1 || c == 2 || c == 4 || c == 8);
}

/* 0 when there are too many. */
static Value derive_counter(Reducer *reducer, Term term, const Counter *original, Value base)
{
    Graph *graph = reducer->graph;
    for (uint32_t i = 0; i < reducer->num_derived; i++) {
        const Term *known = &reducer->derived[i].term;
        if (known->value == term.value && known->factor == term.factor &&
            known->coefficient == term.coefficient && reducer->derived[i].base == base)
            return reducer->derived[i].param;
    }
    if (reducer->num_derived == MAX_NEW_COUNTERS)
        return 0;
    Value param = tj_graph_add_param(graph, reducer->shape->header, TY_I64);
    reducer->derived[reducer->num_derived++] = (Derived){term, *original, base, param};
    return param;
}

/* The narrow counter lives on in the low bits of the wide one, where it costs nothing. */
static void retire_narrow(Graph *graph, const LoopShape *shape, const Derived *derived, Value next)
{
    const Counter *narrow = &derived->original;
    Type type = type_of(graph, narrow->param);
    replace_op(graph, narrow->next, tj_put_unary(graph, OP_TRUNC, type, next));
    graph->cursor = first_op(graph, shape->header);
    make_alias(graph, narrow->param, tj_put_unary(graph, OP_TRUNC, type, derived->param));
}

static bool is_widening(const Derived *derived)
{
    return !derived->base && !derived->term.factor && derived->term.coefficient == 1;
}

/* Increments come after every use of the old value, so that both can have one register. */
static void finish_counters(const Reducer *reducer)
{
    Graph *graph = reducer->graph;
    const LoopShape *shape = reducer->shape;
    for (uint32_t i = 0; i < reducer->num_derived && !graph_failed(graph); i++) {
        const Derived *derived = &reducer->derived[i];
        graph->cursor = terminator_of(graph, shape->preheader);
        Value start = tj_put_term(graph, derived->term, derived->original.start);
        tj_graph_add_argument(graph, shape->entry_edge,
                              derived->base ? tj_put_binary(graph, OP_ADD, derived->base, start)
                                            : start);
        Value step = tj_put_term(graph, derived->term, derived->original.step);
        graph->cursor =
            is_widening(derived) ? derived->original.next : terminator_of(graph, shape->latch);
        Value next = tj_put_binary(graph, OP_ADD, derived->param, step);
        tj_graph_add_argument(graph, shape->back_edge, next);
        if (is_widening(derived) && next)
            retire_narrow(graph, shape, derived, next);
    }
    if (reducer->num_derived && !graph_failed(graph))
        tj_graph_drop_params(graph, shape->header);
}

static bool runs_each_trip(const Graph *graph, const Streams *streams, uint32_t stream)
{
    for (uint32_t i = 0; i < streams->num_accesses; i++)
        if (streams->accesses[i].stream == stream && is_linked(graph, streams->accesses[i].op) &&
            dominates(graph, graph->nodes[streams->accesses[i].op].block, streams->shape.latch))
            return true;
    return false;
}

/* Whether each access is at an invariant plus the scaled counter already. */
static bool is_reduced(const Graph *graph, const Streams *streams, uint32_t stream)
{
    Term moving = streams->at[stream].moving;
    Value base = 0;
    if (!is_scalable(moving))
        return false;
    for (uint32_t i = 0; i < streams->num_accesses; i++) {
        const StreamAccess *access = &streams->accesses[i];
        if (access->stream != stream || !is_linked(graph, access->op))
            continue;
        Value address = operand(graph, access->op, 0);
        if (op_at(graph, address)->code != OP_ADD || (base && base != operand(graph, address, 0)))
            return false;
        base = operand(graph, address, 0);
        Value index = operand(graph, address, 1);
        int64_t amount;
        if (is_with_const(graph, index, OP_SHL, &amount))
            index = operand(graph, index, 0);
        if (index != moving.value || !is_invariant(graph, streams->shape.loop, base))
            return false;
    }
    return true;
}

static bool has_indexed_addresses(const Graph *graph)
{
    static const char key[] = "load.i64.x1";
    return tj_pack_find(graph->builder.module->platform.library, key, sizeof key - 1);
}

/* The base is 0 if the stream is best left alone. */
static Plan plan_stream(Reducer *reducer, const Streams *streams, uint32_t index)
{
    Graph *graph = reducer->graph;
    const Stream *stream = &streams->at[index];
    Term moving = stream->moving;
    Plan plan = {.index = moving.value, .scale = moving.coefficient};
    if (!reducer->has_indices && stream->counter.param && stream->num_fixed &&
        reducer->num_derived < MAX_NEW_COUNTERS && runs_each_trip(graph, streams, index)) {
        graph->cursor = terminator_of(graph, streams->shape.preheader);
        Value base = tj_put_fixed_terms(graph, stream);
        return (Plan){.base = derive_counter(reducer, moving, &stream->counter, base)};
    }
    if (!moving.value || !stream->num_fixed || is_reduced(graph, streams, index))
        return (Plan){0};
    if (!stream->counter.param) {
        if (stream->num_fixed == 1 || moving.factor)
            return (Plan){0};
    } else if (!is_scalable(moving)) {
        bool pays = runs_each_trip(graph, streams, index);
        plan = (Plan){.index = pays ? derive_counter(reducer, moving, &stream->counter, 0) : 0,
                      .scale = 1};
    } else if (type_of(graph, moving.value) != TY_I64) {
        plan.index = derive_counter(reducer, (Term){moving.value, 0, 1}, &stream->counter, 0);
    }
    graph->cursor = terminator_of(graph, streams->shape.preheader);
    plan.base = plan.index ? tj_put_fixed_terms(graph, stream) : 0;
    return plan;
}

static bool reduce_loop(Graph *graph, const Streams *streams)
{
    Reducer reducer = {
        .graph = graph, .shape = &streams->shape, .has_indices = has_indexed_addresses(graph)};
    Plan plans[MAX_STREAMS + 1] = {0};
    bool changed = is_enabled(graph, PASS_CARRY) && tj_carry_loads(graph, streams);
    for (uint32_t i = 0; i < streams->count; i++)
        plans[i] = plan_stream(&reducer, streams, i);
    for (uint32_t i = 0; i < streams->num_accesses; i++) {
        const StreamAccess *access = &streams->accesses[i];
        Plan *plan = &plans[access->stream];
        if (!plan->base || !is_linked(graph, access->op))
            continue;
        graph->cursor = access->op;
        if (!plan->index) {
            plan->address = plan->base;
        } else if (graph->nodes[plan->address].block != graph->nodes[access->op].block) {
            Value index = tj_put_term(graph, (Term){.coefficient = plan->scale}, plan->index);
            plan->address = tj_put_binary(graph, OP_ADD, plan->base, index);
        }
        op_at(graph, access->op)->a = plan->address;
        op_at(graph, access->op)->c = (uint32_t)access->offset;
        changed = true;
    }
    finish_counters(&reducer);
    return changed;
}

bool tj_opt_reduce(Graph *graph)
{
    return tj_for_each_streams(graph, reduce_loop);
}
