/* Puts a vector loop before a counted loop of one block whose stores are consecutive:
 *
 *     preheader: if (enough trips, and no overlap) goto setup; else goto join
 *     setup -> vector loop -> after -> join -> the scalar loop
 *
 * The scalar loop always makes the last trip, so the uses after it need no change. An op has a
 * vector form if templates/lanes.mlir or templates/simd.mlir gives one. */
#include "opt/alias.h"
#include "opt/overlap.h"
#include "opt/passes.h"

#include <stdlib.h>

enum {
    /* A body of at most this many ops takes four vectors a trip, not two, unless the loop is known
     * to be shorter than this many such trips. */
    SHORT_BODY_OPS = 6,
    FEW_TRIPS = 8,
    MAX_SPLATS = 48, /* a polynomial has dozens, which do well enough in the frame */
    MAX_PARAMS = 8,
    MAX_VECTOR_OPS = 60,
    MAX_INPUTS = 3,
    MAX_GATHERS = 4,
    MAX_GATHER_STRIDE = 1 << 20,
    NEEDED = 1,
};

typedef struct Vectorizer {
    Graph *graph;
    const Streams *streams;
    const LoopShape *shape;
    ExitTest test;
    unsigned step_log2;
    unsigned lane_bytes, num_ops, num_gathers, vectors_per_trip;
    uint32_t num_params, num_splats;
    /* By parameter: the op that continues a reduction, or 0 for a counter. */
    Value reductions[MAX_PARAMS];
    Value scalars[MAX_SPLATS], splats[MAX_SPLATS];
    Value starts[MAX_STREAMS];
    Value num_trips, length; /* of the vector loop: in scalar trips, and in bytes */
} Vectorizer;

static uint32_t find_lanes(const Graph *graph, const char *verb, const char *name, Type type)
{
    return tj_graph_template(graph, (const char *[]){"lanes", verb, name, tj_type_name(type)}, 4);
}

static const char *key_of(const Graph *graph, const Op *op)
{
    return graph->builder.module->templates.at[op->c].key;
}

static bool is_compare(const Op *op)
{
    return op->code == OP_ICMP || op->code == OP_FCMP;
}

/* It gives a mask as wide as the operands. There is one for only one of each mirrored pair. */
static uint32_t compare_form(const Graph *graph, const Op *op, bool is_swapped)
{
    unsigned predicate = is_swapped ? tj_predicate_swapped(op->code, op->aux) : op->aux;
    const char *words[] = {"simd", tj_predicate_name(op->code, predicate),
                           tj_type_name(type_of(graph, op->a))};
    return tj_graph_template(graph, words, 3);
}

static uint32_t vector_form(const Graph *graph, const Op *op)
{
    if (op->code == OP_SELECT)
        return tj_graph_template(graph, (const char *[]){"simd.select.i8"}, 1);
    if (is_compare(op)) {
        uint32_t form = compare_form(graph, op, false);
        return form ? form : compare_form(graph, op, true);
    }
    if (op->code != OP_TEMPLATE)
        return find_lanes(graph, NULL, tj_opcodes[op->code].name, op->type);
    uint32_t form = tj_graph_template(graph, (const char *[]){"lanes", key_of(graph, op)}, 2);
    return form ? form : tj_graph_template(graph, (const char *[]){"simd", key_of(graph, op)}, 2);
}

/* The op on all the lanes of one vector. Of the templates, only minima and maxima have one. */
static uint32_t reduction_form(const Graph *graph, const Op *op)
{
    if (op->code == OP_TEMPLATE)
        return tj_graph_template(graph, (const char *[]){"lanes.reduce", key_of(graph, op)}, 2);
    if (op->code == OP_FADD && !(op->aux & FLOAT_REASSOCIATE))
        return 0;
    return find_lanes(graph, "reduce", tj_opcodes[op->code].name, op->type);
}

static List inputs_of(const Graph *graph, Value value)
{
    Op *op = op_at(graph, value);
    return op->code == OP_TEMPLATE ? list_at(graph, op->b)
                                   : (List){op->in, tj_opcodes[op->code].num_values};
}

static bool is_counted(Vectorizer *v)
{
    int64_t step;
    if (!tj_find_exit_test(v->graph, v->shape, &v->test) ||
        !is_const(v->graph, v->test.counter.step, &step) || step <= 0 || step & (step - 1))
        return false;
    v->step_log2 = (unsigned)__builtin_ctzll((uint64_t)step);
    IntPredicate predicate = v->test.predicate;
    return type_of(v->graph, v->test.bound) >= TY_I32 &&
           (predicate == ICMP_NE || predicate == ICMP_SLT || predicate == ICMP_SLE ||
            predicate == ICMP_ULT || predicate == ICMP_ULE);
}

/* A load with any other constant stride is gathered, lane by lane. */
static bool are_consecutive(Vectorizer *v)
{
    const Graph *graph = v->graph;
    bool has_run = false;
    for (uint32_t i = 0; i < v->streams->num_accesses; i++) {
        const StreamAccess *access = &v->streams->accesses[i];
        int64_t stride;
        if (access->stream == NO_STREAM ||
            !tj_stream_stride(graph, &v->streams->at[access->stream], &stride))
            return false;
        if (!v->streams->at[access->stream].moving.value &&
            op_at(graph, access->op)->code == OP_LOAD)
            continue;
        int64_t size = tj_type_bytes(access_type(graph, access->op));
        if (size == VECTOR_BYTES || (v->lane_bytes && size != v->lane_bytes))
            return false;
        v->lane_bytes = (unsigned)size;
        if (stride == size)
            has_run = true;
        else if (op_at(graph, access->op)->code != OP_LOAD || size < 4 || stride % size ||
                 llabs(stride) > MAX_GATHER_STRIDE || ++v->num_gathers > MAX_GATHERS)
            return false;
    }
    return has_run;
}

static bool need_splat(Vectorizer *v, Value value)
{
    for (uint32_t i = 0; i < v->num_splats; i++)
        if (v->scalars[i] == value)
            return true;
    if (v->num_splats == MAX_SPLATS)
        return false;
    v->scalars[v->num_splats++] = value;
    return find_lanes(v->graph, NULL, "splat", type_of(v->graph, value));
}

static bool need(Vectorizer *v, Value value)
{
    Graph *graph = v->graph;
    value = resolve(graph, value);
    if (type_of(graph, value) == TY_I1 || tj_type_bytes(type_of(graph, value)) != v->lane_bytes)
        return false;
    if (is_invariant(graph, v->shape->loop, value))
        return need_splat(v, value);
    graph->nodes[value].mark = NEEDED;
    return op_at(graph, value)->code != OP_PARAM;
}

/* Only the parameter's one use leads to it, so no other vector op can see a partial sum. */
static bool need_reduction(Vectorizer *v, uint32_t index)
{
    Graph *graph = v->graph;
    Value param = params_of(graph, v->shape->header).at[index];
    Value next = argument(graph, v->shape->back_edge, index);
    const Op *op = op_at(graph, next);
    if (!reduction_form(graph, op))
        return false;
    List inputs = inputs_of(graph, next);
    unsigned side = resolve(graph, inputs.at[0]) != param;
    v->reductions[index] = next;
    return resolve(graph, inputs.at[side]) == param && need(v, inputs.at[!side]) &&
           vector_form(graph, op);
}

static const StreamAccess *access_of(const Vectorizer *v, Value value)
{
    const StreamAccess *access = v->streams->accesses;
    while (access->op != value)
        access++;
    return access;
}

static bool need_mask(Vectorizer *v, Value condition)
{
    condition = resolve(v->graph, condition);
    if (!is_compare(op_at(v->graph, condition)) ||
        is_invariant(v->graph, v->shape->loop, condition))
        return false;
    v->graph->nodes[condition].mark = NEEDED;
    return true;
}

static bool need_inputs(Vectorizer *v, Value value)
{
    Graph *graph = v->graph;
    const Op *op = op_at(graph, value);
    if (op->code == OP_STORE)
        return need(v, op->b);
    if (op->code == OP_LOAD)
        return v->streams->at[access_of(v, value)->stream].moving.value || need_splat(v, value);
    List inputs = inputs_of(graph, value);
    if (inputs.count > MAX_INPUTS || op->effects ||
        (op->code != OP_BITCAST && !vector_form(graph, op)))
        return false;
    for (uint32_t i = 0; i < inputs.count; i++)
        if (!(op->code == OP_SELECT && i == 0 ? need_mask : need)(v, inputs.at[i]))
            return false;
    return true;
}

/* Leaves NEEDED in Node.mark of each op that the stores and reductions depend on. */
static bool can_widen_body(Vectorizer *v)
{
    Graph *graph = v->graph;
    BlockId block = v->shape->header;
    FOR_EACH_OP (graph, block, value)
        graph->nodes[value].mark = op_at(graph, value)->code == OP_STORE ? NEEDED : 0;
    Counter counter;
    v->num_params = params_of(graph, block).count;
    for (uint32_t i = 0; i < v->num_params; i++)
        if (i == MAX_PARAMS ||
            (!tj_find_counter(graph, v->shape, params_of(graph, block).at[i], &counter) &&
             !need_reduction(v, i)))
            return false;
    Value last = terminator_of(graph, block);
    for (Value value = graph->nodes[last].prev; value != last; value = graph->nodes[value].prev)
        if (graph->nodes[value].mark && (++v->num_ops > MAX_VECTOR_OPS || !need_inputs(v, value)))
            return false;
    return v->num_ops > 0;
}

static unsigned choose_vectors_per_trip(const Vectorizer *v)
{
    int64_t start;
    int64_t bound;
    bool is_known = is_const(v->graph, v->test.counter.start, &start) &&
                    is_const(v->graph, v->test.bound, &bound);
    bool is_short = is_known && ((uint64_t)bound - (uint64_t)start) >> v->step_log2 <
                                    FEW_TRIPS * 4 * VECTOR_BYTES / v->lane_bytes;
    return v->num_ops <= SHORT_BODY_OPS && !v->num_gathers && v->lane_bytes >= 4 && !is_short ? 4
                                                                                              : 2;
}

/* Counts the trips, and returns whether the vector loop may run. */
static Value emit_guard(Vectorizer *v)
{
    Graph *graph = v->graph;
    const ExitTest *test = &v->test;
    int64_t lanes = v->vectors_per_trip * VECTOR_BYTES / v->lane_bytes;
    graph->cursor = terminator_of(graph, v->shape->preheader);
    Value trips = tj_put_binary(graph, OP_SUB, test->bound, test->counter.start);
    trips =
        tj_put_constant(graph, OP_LSHR, tj_put_unary(graph, OP_ZEXT, TY_I64, trips), v->step_log2);
    v->num_trips = tj_put_constant(graph, OP_AND, tj_put_constant(graph, OP_SUB, trips, 1), -lanes);
    v->length = tj_put_constant(graph, OP_MUL, v->num_trips, v->lane_bytes);
    for (uint32_t i = 0; i < v->streams->count; i++)
        v->starts[i] = tj_put_first_address(graph, &v->streams->at[i]);
    Value is_long = tj_put_binary(
        graph, OP_AND, tj_put_compare(graph, test->predicate, test->counter.start, test->bound),
        tj_put_compare(graph, ICMP_SGT, trips, tj_graph_const(graph, TY_I64, lanes)));
    return tj_put_binary(
        graph, OP_AND, is_long,
        tj_put_overlap_checks(graph, v->streams, v->starts, v->num_trips, v->lane_bytes));
}

static Value emit_splat(Graph *graph, Value scalar)
{
    return tj_put_template(graph, find_lanes(graph, NULL, "splat", type_of(graph, scalar)),
                           &scalar);
}

static void emit_splats(Vectorizer *v)
{
    Graph *graph = v->graph;
    for (uint32_t i = 0; i < v->num_splats; i++) {
        Value scalar = v->scalars[i];
        if (!is_invariant(graph, v->shape->loop, scalar)) {
            const StreamAccess *load = access_of(v, scalar);
            graph->nodes[scalar].mark = 0;
            scalar = tj_put_load(graph, type_of(graph, scalar), v->starts[load->stream],
                                 (uint32_t)load->offset);
        }
        v->splats[i] = emit_splat(graph, scalar);
    }
}

/* 0 unless it is the same on every trip. */
static Value splat_of(const Vectorizer *v, Value value)
{
    value = resolve(v->graph, value);
    for (uint32_t i = 0; i < v->num_splats; i++)
        if (v->scalars[i] == value)
            return v->splats[i];
    return 0;
}

static Value vector_of(const Vectorizer *v, Value value)
{
    Value splat = splat_of(v, value);
    return splat ? splat : v->graph->nodes[resolve(v->graph, value)].mark;
}

static Value widen_op(const Vectorizer *v, Value value)
{
    Value inputs[MAX_INPUTS];
    const Op *op = op_at(v->graph, value);
    if (op->code == OP_BITCAST)
        return vector_of(v, op->a);
    List scalars = inputs_of(v->graph, value);
    bool is_swapped = is_compare(op) && !compare_form(v->graph, op, false);
    for (uint32_t i = 0; i < scalars.count; i++)
        inputs[i ^ is_swapped] = vector_of(v, scalars.at[i]);
    return tj_put_template(v->graph, vector_form(v->graph, op), inputs);
}

/* An op on a load that only the overlap checks have shown to be invariant is invariant too. */
static void hoist_ops_on_splats(Vectorizer *v)
{
    Graph *graph = v->graph;
    FOR_EACH_OP (graph, v->shape->header, value) {
        if (!graph->nodes[value].mark || op_at(graph, value)->effects ||
            v->num_splats == MAX_SPLATS)
            continue;
        List inputs = inputs_of(graph, value);
        uint32_t i = 0;
        while (i < inputs.count && splat_of(v, inputs.at[i]))
            i++;
        if (i < inputs.count)
            continue;
        v->splats[v->num_splats] = widen_op(v, value);
        v->scalars[v->num_splats++] = value;
        graph->nodes[value].mark = 0;
    }
}

/* `position` and `ahead` are in bytes of a consecutive stream. */
static Value widen_access(const Vectorizer *v, Value value, Value position, uint32_t ahead)
{
    Graph *graph = v->graph;
    const StreamAccess *access = access_of(v, value);
    int64_t stride;
    tj_stream_stride(graph, &v->streams->at[access->stream], &stride);
    int64_t scale = stride / v->lane_bytes;
    Value address = tj_put_binary(graph, OP_ADD, v->starts[access->stream],
                                  tj_put_constant(graph, OP_MUL, position, scale));
    uint32_t offset = (uint32_t)(access->offset + ahead * scale);
    if (op_at(graph, value)->code == OP_STORE) {
        tj_put_store(graph, vector_of(v, op_at(graph, value)->b), address, offset);
        return NEEDED;
    }
    if (scale == 1)
        return tj_put_load(graph, TY_V128, address, offset);
    return tj_put_gather(graph, type_of(graph, value), address, offset, (uint32_t)stride);
}

/* Node.mark of each needed op, and of each reduction's parameter, becomes its vector. */
static void widen_body(const Vectorizer *v, Value position, uint32_t ahead)
{
    Graph *graph = v->graph;
    uint32_t loop_source = source_of(graph, graph->cursor);
    FOR_EACH_OP (graph, v->shape->header, value) {
        Opcode code = op_at(graph, value)->code;
        if (!graph->nodes[value].mark)
            continue;
        /* New ops take the cursor's place in the text, and a fault must name the op's own. */
        graph->builder.function.sources[graph->cursor] = source_of(graph, value);
        Value vector = code == OP_LOAD || code == OP_STORE ? widen_access(v, value, position, ahead)
                                                           : widen_op(v, value);
        graph->nodes[value].mark = vector;
    }
    graph->builder.function.sources[graph->cursor] = loop_source;
    for (uint32_t i = 0; i < v->num_params; i++) {
        Value sum = v->reductions[i] ? widen_op(v, v->reductions[i]) : 0;
        graph->nodes[params_of(graph, v->shape->header).at[i]].mark = sum;
    }
}

/* Adding -0.0 changes no float, and a minimum or maximum may meet its start any number of times. */
static Value identity_of(const Vectorizer *v, uint32_t index)
{
    Graph *graph = v->graph;
    if (op_at(graph, v->reductions[index])->code == OP_TEMPLATE)
        return emit_splat(graph, argument(graph, v->shape->entry_edge, index));
    Type type = type_of(graph, v->reductions[index]);
    int64_t signs = type == TY_F32 ? INT64_MIN | 0x80000000 : INT64_MIN;
    return tj_graph_const(graph, TY_V128, tj_type_is_int(type) ? 0 : signs);
}

static void emit_loop(Vectorizer *v, BlockId setup, BlockId body)
{
    Graph *graph = v->graph;
    uint32_t entry_edge = block_at(graph, setup)->first_edge;
    uint32_t back_edge = block_at(graph, body)->first_edge;
    graph->cursor = terminator_of(graph, setup);
    emit_splats(v);
    hoist_ops_on_splats(v);
    Value position = tj_graph_add_param(graph, body, TY_I64);
    tj_graph_add_argument(graph, entry_edge, tj_graph_const(graph, TY_I64, 0));
    for (uint32_t i = 0; i < v->num_params; i++) {
        if (!v->reductions[i])
            continue;
        tj_graph_add_argument(graph, entry_edge, identity_of(v, i));
        Value sum = tj_graph_add_param(graph, body, TY_V128);
        graph->nodes[params_of(graph, v->shape->header).at[i]].mark = sum;
    }
    graph->cursor = terminator_of(graph, body);
    for (uint32_t i = 0; i < v->vectors_per_trip; i++)
        widen_body(v, position, i * VECTOR_BYTES);
    Value next =
        tj_put_constant(graph, OP_ADD, position, (int64_t)v->vectors_per_trip * VECTOR_BYTES);
    Value again = tj_put_compare(graph, ICMP_NE, next, v->length);
    op_at(graph, terminator_of(graph, body))->a = again;
    tj_graph_add_argument(graph, back_edge, next);
    for (uint32_t i = 0; i < v->num_params; i++)
        if (v->reductions[i])
            tj_graph_add_argument(graph, back_edge,
                                  graph->nodes[params_of(graph, v->shape->header).at[i]].mark);
}

/* What a parameter of the scalar loop is after the vector loop. */
static Value emit_resumed(const Vectorizer *v, uint32_t index)
{
    Graph *graph = v->graph;
    Value param = params_of(graph, v->shape->header).at[index];
    Value start = argument(graph, v->shape->entry_edge, index);
    Type type = type_of(graph, param);
    Counter counter;
    if (tj_find_counter(graph, v->shape, param, &counter)) {
        Value trips = tj_put_unary(graph, OP_TRUNC, type, v->num_trips);
        return tj_put_binary(graph, OP_ADD, start,
                             tj_put_binary(graph, OP_MUL, trips, counter.step));
    }
    Opcode code = op_at(graph, v->reductions[index])->code;
    Value sum = graph->nodes[param].mark;
    sum = tj_put_template(graph, reduction_form(graph, op_at(graph, v->reductions[index])), &sum);
    return code == OP_TEMPLATE ? sum : tj_put_binary(graph, code, start, sum);
}

static void transform(Vectorizer *v)
{
    Graph *graph = v->graph;
    uint32_t source = source_of(graph, terminator_of(graph, v->shape->header));
    Value may_run = emit_guard(v);
    BlockId setup = tj_graph_add_block(graph, (Op){.code = OP_JUMP}, 1, source);
    BlockId body = tj_graph_add_block(graph, (Op){.code = OP_BRANCH}, 2, source);
    BlockId after = tj_graph_add_block(graph, (Op){.code = OP_JUMP}, 1, source);
    BlockId join = tj_graph_add_join(graph, v->shape->header, source);
    if (graph_failed(graph))
        return;
    edges_of(graph, setup)[0].target = edges_of(graph, body)[0].target = body;
    edges_of(graph, body)[1].target = after;
    edges_of(graph, after)[0].target = join;
    emit_loop(v, setup, body);
    graph->cursor = terminator_of(graph, after);
    for (uint32_t i = 0; i < v->num_params; i++)
        tj_graph_add_argument(graph, block_at(graph, after)->first_edge, emit_resumed(v, i));
    Edge bypass = {join, edge_at(graph, v->shape->entry_edge)->args};
    if (!tj_graph_set_terminator(graph, v->shape->preheader, (Op){.code = OP_BRANCH, .a = may_run},
                                 2))
        return;
    edges_of(graph, v->shape->preheader)[0].target = setup;
    edges_of(graph, v->shape->preheader)[1] = bypass;
}

static bool vectorize_loop(Graph *graph, const Streams *streams)
{
    Vectorizer v = {.graph = graph, .streams = streams, .shape = &streams->shape};
    if (streams->has_other_effects || !is_counted(&v) || !are_consecutive(&v) ||
        !can_widen_body(&v) || !tj_may_run_together(graph, streams))
        return false;
    v.vectors_per_trip = choose_vectors_per_trip(&v);
    transform(&v);
    return true;
}

bool tj_opt_vectorize(Graph *graph)
{
    /* NEON is illegal in streaming mode, so each trip would have to leave it. */
    if (graph->builder.module->symbols.at[graph->symbol].mode &
        (MODE_STREAMING | MODE_LOCALLY_STREAMING | MODE_COMPATIBLE))
        return false;
    return tj_for_each_streams(graph, vectorize_loop);
}
