/* Does several trips of a short loop of vector ops in one, since counting would otherwise take much
 * of its time. The repeated loop goes first, so the uses after the loop need no change:
 *
 *     preheader: if (enough trips) goto repeated; else goto join
 *     repeated -> join -> the loop, which makes the last trips */
#include "opt/loops.h"
#include "opt/passes.h"

enum { MAX_REPEATED_OPS = 48, SHORT_SCALAR_OPS = 20, MAX_REPEATS = 4, MAX_STEP = 1 << 16 };

typedef struct Repeater {
    Graph *graph;
    LoopShape shape;
    ExitTest test;
    int64_t step;
    unsigned repeats;
} Repeater;

static unsigned choose_repeats(const Graph *graph, BlockId block)
{
    unsigned size = 0;
    bool has_vectors = false;
    FOR_EACH_OP (graph, block, value) {
        const Op *op = op_at(graph, value);
        size += op->code == OP_CALL || op->effects & EFFECT_ORDERED ? MAX_REPEATED_OPS
                : tj_type_is_int(op->type)                          ? 0
                                                                    : 1;
        has_vectors |= tj_type_is_vector(op->type);
    }
    unsigned repeats = has_vectors ? MAX_REPEATS : 1;
    while (repeats > 1 && repeats * size > MAX_REPEATED_OPS)
        repeats /= 2;
    return repeats;
}

static bool counts_up(Repeater *r)
{
    const ExitTest *test = &r->test;
    return tj_find_exit_test(r->graph, &r->shape, &r->test) && test->tested == test->counter.next &&
           is_const(r->graph, test->counter.step, &r->step) && r->step > 0 && r->step <= MAX_STEP &&
           type_of(r->graph, test->bound) >= TY_I32 &&
           (test->predicate == ICMP_SLT || test->predicate == ICMP_ULT ||
            test->predicate == ICMP_NE);
}

/* Copies the body to the cursor, from these arguments. Returns those of its back edge. */
static ListId put_trips(const Repeater *r, ListId args, unsigned count)
{
    Graph *graph = r->graph;
    BlockId block = r->shape.header;
    while (count--) {
        List params = params_of(graph, block);
        for (uint32_t i = 0; i < params.count && !graph_failed(graph); i++)
            graph->nodes[params.at[i]].mark = resolve(graph, list_at(graph, args).at[i]);
        tj_graph_copy_body(graph, block);
        args = tj_graph_copy_list(graph, block, edge_at(graph, r->shape.back_edge)->args);
    }
    return args;
}

static Value put_guard(const Repeater *r, Value *limit)
{
    Graph *graph = r->graph;
    const ExitTest *test = &r->test;
    Value reach = tj_graph_const(graph, type_of(graph, test->bound), r->step * r->repeats);
    graph->cursor = terminator_of(graph, r->shape.preheader);
    *limit = tj_put_binary(graph, OP_SUB, test->bound, reach);
    Value distance = tj_put_binary(graph, OP_SUB, test->bound, test->counter.start);
    Value has_begun = tj_put_compare(graph, test->predicate == ICMP_ULT ? ICMP_ULT : ICMP_SLT,
                                     test->counter.start, test->bound);
    return tj_put_binary(graph, OP_AND, has_begun,
                         tj_put_compare(graph, ICMP_UGT, distance, reach));
}

static void repeat(const Repeater *r)
{
    Graph *graph = r->graph;
    uint32_t source = source_of(graph, terminator_of(graph, r->shape.header));
    Value limit;
    Value may_run = put_guard(r, &limit);
    BlockId body = tj_graph_add_block(graph, (Op){.code = OP_BRANCH}, 2, source);
    BlockId join = tj_graph_add_join(graph, r->shape.header, source);
    for (uint32_t i = 0; i < params_of(graph, r->shape.header).count; i++)
        tj_graph_add_param(graph, body, type_of(graph, params_of(graph, r->shape.header).at[i]));
    if (graph_failed(graph))
        return;
    graph->cursor = terminator_of(graph, body);
    ListId last = put_trips(r, block_at(graph, body)->first, r->repeats);
    uint32_t count = list_at(graph, last).count;
    Value again = tj_put_compare(graph, r->test.predicate == ICMP_ULT ? ICMP_ULT : ICMP_SLT,
                                 list_at(graph, last).at[r->test.counter.index], limit);
    ListId out = tj_graph_list(graph, last, count);
    ListId entry = edge_at(graph, r->shape.entry_edge)->args;
    ListId bypass = tj_graph_list(graph, entry, count);
    if (!tj_graph_set_terminator(graph, r->shape.preheader, (Op){.code = OP_BRANCH, .a = may_run},
                                 2))
        return;
    op_at(graph, terminator_of(graph, body))->a = again;
    edges_of(graph, body)[0] = (Edge){body, last};
    edges_of(graph, body)[1] = (Edge){join, out};
    edges_of(graph, r->shape.preheader)[0] = (Edge){body, entry};
    edges_of(graph, r->shape.preheader)[1] = (Edge){join, bypass};
}

/* A loop that is known to be short would only get longer. */
static bool is_worth_it(const Repeater *r)
{
    int64_t start;
    int64_t bound;
    return r->repeats > 1 &&
           (!is_const(r->graph, r->test.counter.start, &start) ||
            !is_const(r->graph, r->test.bound, &bound) ||
            (uint64_t)bound - (uint64_t)start > (uint64_t)r->step * r->repeats * MAX_REPEATS);
}

/* Only a loop through memory, since its copies then share their addresses' registers too. */
static unsigned choose_scalar_repeats(const Graph *graph, BlockId block)
{
    unsigned size = 0;
    bool has_loads = false;
    FOR_EACH_OP (graph, block, value) {
        const Op *op = op_at(graph, value);
        if (op->effects & EFFECT_ORDERED || tj_type_is_vector(op->type))
            return 1;
        size++;
        has_loads |= op->code == OP_LOAD;
    }
    return !has_loads || size > 2 * SHORT_SCALAR_OPS ? 1
           : size > SHORT_SCALAR_OPS                 ? 2
                                                     : MAX_REPEATS;
}

bool tj_repeat_scalar_loop(Graph *graph, uint32_t loop)
{
    Repeater r = {.graph = graph, .shape = tj_loop_shape(graph, loop)};
    if (!is_enabled(graph, PASS_REPEAT) || !counts_up(&r))
        return false;
    r.repeats = choose_scalar_repeats(graph, r.shape.header);
    if (!is_worth_it(&r))
        return false;
    repeat(&r);
    return true;
}

bool tj_opt_repeat(Graph *graph)
{
    if (!graph->builder.module->has_vectors || !tj_prepare_loops(graph))
        return false;
    bool changed = false;
    for (uint32_t loop = 1; loop < graph->flow.cfg.num_loops && !graph_failed(graph); loop++) {
        Repeater r = {.graph = graph, .shape = tj_loop_shape(graph, loop)};
        if (!counts_up(&r))
            continue;
        r.repeats = choose_repeats(graph, r.shape.header);
        if (is_worth_it(&r)) {
            repeat(&r);
            changed = true;
        }
    }
    return changed;
}
