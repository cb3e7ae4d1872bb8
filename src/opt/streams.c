/* Takes addresses apart. 64-bit arithmetic is linear even when it wraps; narrower arithmetic is
 * looked into only where wrapping would be poison. */
#include "opt/streams.h"

#include "opt/alias.h"

#include <string.h>

enum { MAX_STEPS = 40, MAX_LOOP_BLOCKS = 32, MAX_OFFSET = 1 << 24 };

typedef struct Sum {
    Graph *graph;
    const Loop *loop;
    Term terms[MAX_TERMS];
    uint32_t count;
    uint64_t constant;
    uint32_t steps;
    bool is_too_long;
} Sum;

static Term scaled(Term term, Value value, uint64_t by)
{
    return (Term){value, term.factor, (int64_t)((uint64_t)term.coefficient * by)};
}

/* Keeps the terms sorted, so that equal sums look the same. */
static void add_leaf(Sum *sum, Term term)
{
    uint32_t at = 0;
    uint64_t key = (uint64_t)term.value << 32 | term.factor;
    while (at < sum->count && ((uint64_t)sum->terms[at].value << 32 | sum->terms[at].factor) < key)
        at++;
    Term *place = &sum->terms[at];
    if (at < sum->count && place->value == term.value && place->factor == term.factor) {
        place->coefficient = (int64_t)((uint64_t)place->coefficient + (uint64_t)term.coefficient);
    } else if (sum->count == MAX_TERMS) {
        sum->is_too_long = true;
    } else {
        memmove(place + 1, place, (sum->count++ - at) * sizeof term);
        *place = term;
    }
}

static void add_constant(Sum *sum, Term term, int64_t constant)
{
    Term product = scaled(term, term.factor, (uint64_t)constant);
    if (!term.factor)
        sum->constant += (uint64_t)product.coefficient;
    else if (constant)
        add_leaf(sum, (Term){term.factor, 0, product.coefficient});
}

static bool is_linear(const Op *op)
{
    if (op->code == OP_SEXT)
        return true;
    return (op->code == OP_ADD || op->code == OP_SUB || op->code == OP_MUL || op->code == OP_SHL) &&
           (op->type == TY_I64 || op->aux & WRAP_NO_SIGNED);
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_STEPS calls
static void add_term(Sum *sum, Term term)
{
    Graph *graph = sum->graph;
    Op op = *op_at(graph, term.value);
    int64_t constant;
    if (op.code == OP_CONST) {
        add_constant(sum, term, tj_const_bits(&op));
        return;
    }
    if ((op.code == OP_SYMBOL || op.code == OP_SLOT) && op.c) {
        add_constant(sum, term, (int32_t)op.c);
        op.c = 0;
        term.value = tj_graph_floating(graph, op);
    }
    if (!is_linear(&op) || ++sum->steps > MAX_STEPS) {
        add_leaf(sum, term);
        return;
    }
    Value a = resolve(graph, op.a);
    Value b = op.code == OP_SEXT ? 0 : resolve(graph, op.b);
    if (op.code == OP_SEXT || op.code == OP_ADD || op.code == OP_SUB) {
        add_term(sum, scaled(term, a, 1));
        if (b)
            add_term(sum, scaled(term, b, op.code == OP_SUB ? UINT64_MAX : 1));
    } else if (is_const(graph, b, &constant)) {
        add_term(sum,
                 scaled(term, a,
                        op.code == OP_SHL ? (uint64_t)1 << (constant & 63) : (uint64_t)constant));
    } else if (op.code == OP_MUL && !term.factor && !is_invariant(graph, sum->loop, term.value) &&
               (is_invariant(graph, sum->loop, a) || is_invariant(graph, sum->loop, b))) {
        bool is_first = is_invariant(graph, sum->loop, a);
        add_term(sum, (Term){is_first ? b : a, is_first ? a : b, term.coefficient});
    } else {
        add_leaf(sum, term);
    }
}

static bool is_usable_counter(const Graph *graph, const LoopShape *shape, Value value,
                              Counter *counter)
{
    return tj_find_counter(graph, shape, value, counter) && is_linear(op_at(graph, counter->next));
}

static bool make_stream(const Graph *graph, const LoopShape *shape, const Sum *sum, Stream *stream)
{
    *stream = (Stream){0};
    for (uint32_t i = 0; i < sum->count; i++) {
        if (!sum->terms[i].coefficient)
            continue;
        if (is_invariant(graph, shape->loop, sum->terms[i].value))
            stream->fixed[stream->num_fixed++] = sum->terms[i];
        else if (stream->moving.value)
            return false;
        else
            stream->moving = sum->terms[i];
    }
    if (!is_usable_counter(graph, shape, stream->moving.value, &stream->counter))
        stream->counter = (Counter){0};
    return !sum->is_too_long;
}

static bool equal_streams(const Stream *a, const Stream *b)
{
    return a->num_fixed == b->num_fixed && !memcmp(&a->moving, &b->moving, sizeof a->moving) &&
           !memcmp(a->fixed, b->fixed, a->num_fixed * sizeof *a->fixed);
}

static StreamAccess classify(Graph *graph, Streams *streams, uint32_t number)
{
    Value access = streams->accesses[number].op;
    for (const StreamAccess *other = streams->accesses; other < streams->accesses + number; other++)
        if (op_at(graph, other->op)->a == op_at(graph, access)->a &&
            op_at(graph, other->op)->c == op_at(graph, access)->c)
            return (StreamAccess){access, other->stream, other->offset};
    Sum sum = {.graph = graph, .loop = streams->shape.loop};
    Stream stream;
    add_term(&sum, (Term){operand(graph, access, 0), 0, 1});
    int64_t offset = (int64_t)(sum.constant + (uint64_t)(int64_t)(int32_t)op_at(graph, access)->c);
    if (offset < -MAX_OFFSET || offset > MAX_OFFSET ||
        !make_stream(graph, &streams->shape, &sum, &stream))
        return (StreamAccess){access, NO_STREAM, 0};
    uint32_t index = 0;
    while (index < streams->count && !equal_streams(&streams->at[index], &stream))
        index++;
    if (index == streams->count && index != NO_STREAM)
        streams->at[streams->count++] = stream;
    return (StreamAccess){access, index, offset};
}

bool tj_find_streams(Graph *graph, Streams *streams)
{
    const Loop *loop = streams->shape.loop;
    streams->count = streams->num_accesses = 0;
    streams->has_other_effects = false;
    for (uint32_t i = loop->first; i < loop->end; i++) {
        FOR_EACH_OP (graph, graph->flow.cfg.order[i], value) {
            const Op *op = op_at(graph, value);
            if (is_call_in_body(op))
                return false;
            bool is_access = op->code == OP_LOAD || op->code == OP_STORE;
            if (is_access && streams->num_accesses < MAX_STREAM_ACCESSES && !clobbers_memory(op))
                streams->accesses[streams->num_accesses++].op = value;
            else
                streams->has_other_effects |= (op->effects & ~EFFECT_TRAPS) != 0;
        }
    }
    for (uint32_t i = 0; i < streams->num_accesses; i++)
        streams->accesses[i] = classify(graph, streams, i);
    return !graph_failed(graph);
}

bool tj_find_stream_loop(const Graph *graph, uint32_t index, Streams *streams)
{
    const Loop *loop = &graph->flow.cfg.loops[index];
    if (!loop->is_innermost || loop->end - loop->first > MAX_LOOP_BLOCKS)
        return false;
    streams->shape = tj_loop_shape(graph, index);
    return streams->shape.preheader != 0;
}

bool tj_for_each_streams(Graph *graph, bool improve(Graph *graph, const Streams *streams))
{
    if (!tj_prepare_loops(graph))
        return false;
    bool changed = false;
    Streams streams;
    for (uint32_t index = 1; index < graph->flow.cfg.num_loops; index++)
        if (tj_find_stream_loop(graph, index, &streams) && tj_find_streams(graph, &streams) &&
            streams.count)
            changed |= improve(graph, &streams);
    return changed;
}

bool tj_stream_stride(const Graph *graph, const Stream *stream, int64_t *stride)
{
    *stride = 0;
    if (!stream->moving.value)
        return true;
    return stream->counter.param && !stream->moving.factor &&
           is_const(graph, stream->counter.step, stride) &&
           !__builtin_mul_overflow(*stride, stream->moving.coefficient, stride) &&
           *stride >= -MAX_OFFSET && *stride <= MAX_OFFSET;
}

static Value widened(Graph *graph, Value value)
{
    return type_of(graph, value) == TY_I64 ? value : tj_put_unary(graph, OP_SEXT, TY_I64, value);
}

Value tj_put_term(Graph *graph, Term term, Value value)
{
    value = widened(graph, value);
    if (term.factor)
        value = tj_put_binary(graph, OP_MUL, value, widened(graph, term.factor));
    return term.coefficient == 1 ? value : tj_put_constant(graph, OP_MUL, value, term.coefficient);
}

Value tj_put_fixed_terms(Graph *graph, const Stream *stream)
{
    Value sum = 0;
    for (uint32_t i = 0; i < stream->num_fixed; i++) {
        Term term = stream->fixed[i];
        bool subtracts = sum && term.coefficient < 0 && term.coefficient != INT64_MIN;
        if (subtracts)
            term.coefficient = -term.coefficient;
        Value product = tj_put_term(graph, term, term.value);
        sum = sum ? tj_put_binary(graph, subtracts ? OP_SUB : OP_ADD, sum, product) : product;
    }
    return sum ? sum : tj_graph_const(graph, TY_I64, 0);
}

Value tj_put_first_address(Graph *graph, const Stream *stream)
{
    Value base = tj_put_fixed_terms(graph, stream);
    if (!stream->moving.value)
        return base;
    return tj_put_binary(graph, OP_ADD, base,
                         tj_put_term(graph, stream->moving, stream->counter.start));
}
