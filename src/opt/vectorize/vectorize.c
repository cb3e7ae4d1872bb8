/* Puts stages of vector code before a counted loop:
 *
 *     preheader -> checks -> stage -> ... -> stage -> exit
 *                    |                         |       ^
 *                    +-----> scalar loop <-----+       |
 *                                 +--------------------+
 *
 * Each stage takes the trips that it can, and the scalar loop any that are left. It is left at
 * least the last if the count is not exact, or if what follows uses more than the counters and
 * reductions. The new blocks are linked in only once the first stage has been built and found to
 * pay. */
#include "opt/passes.h"
#include "opt/vectorize/schedule.h"

#include <string.h>

typedef struct Vectorizer {
    Graph *graph;
    Plan plan;
    Simd simd;
    const bool *escapes;
    Checks checks;
    bool may_skip_loop;
    Value all_trips, trips; /* of the loop, and for the stages */
    Value done;
    Value starts[MAX_STREAMS];
    Value results[MAX_PARAMS]; /* by parameter, of the reductions so far */
} Vectorizer;

static BlockId current_block(const Graph *graph)
{
    return graph->nodes[graph->cursor].block;
}

static BlockId add_block(Graph *graph)
{
    return tj_graph_add_block(graph, (Op){.code = OP_JUMP}, 1, source_of(graph, graph->cursor));
}

static void branch(Graph *graph, Value condition, Edge if_true, Edge if_false)
{
    BlockId block = current_block(graph);
    if (!tj_graph_set_terminator(graph, block, (Op){.code = OP_BRANCH, .a = condition}, 2))
        return;
    edges_of(graph, block)[0] = if_true;
    edges_of(graph, block)[1] = if_false;
}

/* No two edges may share a list. */
static Edge copy_edge(Graph *graph, BlockId target, ListId arguments)
{
    return (Edge){target, tj_graph_list(graph, arguments, list_at(graph, arguments).count)};
}

void tj_require(Checks *checks, Value condition)
{
    Graph *graph = checks->graph;
    BlockId next = add_block(graph);
    branch(graph, condition, (Edge){next, 0},
           copy_edge(graph, checks->otherwise.target, checks->otherwise.args));
    graph->cursor = terminator_of(graph, next);
}

static void put_checks(Vectorizer *v, const Schedule *schedule)
{
    Graph *graph = v->graph;
    const Plan *plan = &v->plan;
    Value is_valid;
    Value trips = tj_put_trips(plan, &is_valid);
    Value least = tj_graph_const(graph, TY_I64, schedule->least_trips + !v->may_skip_loop);
    tj_require(&v->checks, tj_put_compare(graph, ICMP_SGE, trips, least));
    tj_require(&v->checks, is_valid);
    v->all_trips = trips;
    v->trips = tj_put_constant(graph, OP_SUB, trips, !v->may_skip_loop);
    for (uint32_t i = 0; i < plan->num_accesses; i++) {
        unsigned stream = plan->steps[plan->accesses[i]].stream;
        if (!v->starts[stream])
            v->starts[stream] = tj_put_stream_start(plan, &plan->streams.at[stream]);
    }
    tj_put_range_checks(&v->checks, plan, v->trips);
    v->trips =
        tj_put_overlap_checks(&v->checks, plan, v->starts, v->trips, schedule->stages[0].lanes);
}

/* The stage is skipped if it has no trips to make. */
static void link_stage(Vectorizer *v, const Stage *stage, const Value *results)
{
    Graph *graph = v->graph;
    BlockId block = current_block(graph);
    BlockId next = add_block(graph);
    branch(graph, tj_put_compare(graph, ICMP_NE, stage->begin, stage->end), (Edge){stage->setup, 0},
           (Edge){next, 0});
    if (graph_failed(graph))
        return;
    edges_of(graph, stage->after)->target = next;
    for (uint32_t i = 0; i < v->plan.num_params; i++) {
        if (!is_reduction(&v->plan, i))
            continue;
        tj_graph_add_argument(graph, block_at(graph, block)->first_edge + 1, v->results[i]);
        tj_graph_add_argument(graph, block_at(graph, stage->after)->first_edge, results[i]);
        v->results[i] = tj_graph_add_param(graph, next, type_of(graph, results[i]));
    }
    v->done = stage->end;
    graph->cursor = terminator_of(graph, next);
}

static bool add_stage(Vectorizer *v, StageShape shape)
{
    Graph *graph = v->graph;
    Value cursor = graph->cursor;
    int64_t width = (int64_t)shape.lanes * shape.copies;
    Value end = shape.is_masked ? v->trips : tj_put_constant(graph, OP_AND, v->trips, -width);
    int64_t known[2];
    if (is_const(graph, v->done, &known[0]) && is_const(graph, end, &known[1])) {
        if (known[0] == known[1])
            return true;
        shape.repeats = known[1] - known[0] > width;
    }
    Stage stage = {.plan = &v->plan,
                   .graph = graph,
                   .simd = &v->simd,
                   .starts = v->starts,
                   .shape = shape,
                   .begin = v->done,
                   .end = end};
    Value results[MAX_PARAMS];
    memcpy(results, v->results, sizeof results);
    bool is_good = tj_build_stage(&stage, results) && tj_stage_pays(&stage);
    graph->cursor = cursor;
    if (is_good)
        link_stage(v, &stage, results);
    return is_good;
}

/* A stage that would run once must repeat if the one before it could not be built. */
static bool add_stages(Vectorizer *v, const Schedule *schedule)
{
    bool has_gap = false;
    for (unsigned i = 0; i < schedule->count; i++) {
        StageShape shape = schedule->stages[i];
        if (has_gap && shape.is_masked)
            break;
        shape.repeats |= has_gap;
        has_gap = !add_stage(v, shape);
        if (has_gap && i == 0)
            return false;
    }
    return true;
}

/* Of equal values, a compare and select keeps the first, and lanes do not know which that was. It
 * shows only in the sign of a zero, and then the scalar loop starts afresh. */
static void check_zeros(Vectorizer *v)
{
    Graph *graph = v->graph;
    for (uint32_t i = 0; i < v->plan.num_params; i++) {
        if (v->plan.params[i].code != SIMD_GREATER && v->plan.params[i].code != SIMD_LESSER)
            continue;
        Op compare = {.code = OP_FCMP, .type = TY_I1, .aux = FCMP_UNE, .a = v->results[i]};
        compare.b = tj_graph_const(graph, type_of(graph, compare.a), 0);
        Value is_not_zero = tj_put(graph, compare);
        compare.aux = FCMP_OEQ;
        compare.a = argument(graph, v->plan.streams.shape.entry_edge, i);
        tj_require(&v->checks, tj_put_binary(graph, OP_OR, is_not_zero, tj_put(graph, compare)));
    }
}

static void leave_stages(Vectorizer *v)
{
    Graph *graph = v->graph;
    const Plan *plan = &v->plan;
    check_zeros(v);
    Edge resume = {v->checks.otherwise.target, tj_graph_list(graph, 0, plan->num_params)};
    for (uint32_t i = 0; resume.args && i < plan->num_params; i++) {
        Value value = is_reduction(plan, i)
                          ? v->results[i]
                          : tj_put_counter_after(graph, &plan->params[i].counter, v->done);
        list_at(graph, resume.args).at[i] = value;
    }
    if (!v->may_skip_loop) {
        *edges_of(graph, current_block(graph)) = resume;
        return;
    }
    Edge skip = copy_edge(graph, tj_add_loop_exit(plan), resume.args);
    branch(graph, tj_put_compare(graph, ICMP_NE, v->done, v->all_trips), resume, skip);
}

static bool transform(Vectorizer *v, const Schedule *schedule)
{
    Graph *graph = v->graph;
    const LoopShape *shape = &v->plan.streams.shape;
    graph->cursor = terminator_of(graph, shape->latch);
    BlockId first = add_block(graph);
    BlockId join = tj_graph_add_join(graph, shape->header, source_of(graph, graph->cursor));
    if (graph_failed(graph))
        return false;
    v->checks = (Checks){graph, {join, edge_at(graph, shape->entry_edge)->args}};
    v->done = tj_graph_const(graph, TY_I64, 0);
    memset(v->starts, 0, sizeof v->starts);
    for (uint32_t i = 0; i < v->plan.num_params; i++)
        v->results[i] = argument(graph, shape->entry_edge, i);
    graph->cursor = terminator_of(graph, first);
    put_checks(v, schedule);
    if (!add_stages(v, schedule))
        return false;
    leave_stages(v);
    *edge_at(graph, shape->entry_edge) = (Edge){first, 0};
    return true;
}

/* NEON is illegal in streaming mode, so each trip would have to leave it. */
static bool may_use_vectors(const Graph *graph)
{
    const Module *module = graph->builder.module;
    return module->platform.vector_bytes &&
           !(module->symbols.at[graph->symbol].mode &
             (MODE_STREAMING | MODE_LOCALLY_STREAMING | MODE_COMPATIBLE));
}

static bool make_plan(Plan *plan, Graph *graph, uint32_t loop)
{
    plan->graph = graph;
    if (!tj_find_stream_loop(graph, loop, &plan->streams) || !tj_plan_trips(plan) ||
        !tj_find_streams(graph, &plan->streams) || !tj_plan_body(plan) || !tj_plan_reductions(plan))
        return false;
    tj_plan_indices(plan);
    if (!tj_plan_accesses(plan) || !tj_plan_overlap(plan))
        return false;
    tj_plan_ranges(plan);
    tj_plan_idioms(plan);
    return true;
}

static bool vectorize_loop(Vectorizer *v, uint32_t loop)
{
    Plan *plan = &v->plan;
    if (!make_plan(plan, v->graph, loop))
        return false;
    if (!v->escapes)
        v->escapes = tj_find_escapes(v->graph);
    v->may_skip_loop = v->escapes && tj_trips_are_exact(plan) && tj_can_skip_loop(plan, v->escapes);
    if (plan->known_trips == 1)
        return false;
    plan->known_trips -= plan->known_trips && !v->may_skip_loop;
    Schedule schedule = tj_schedule(plan);
    return schedule.count && transform(v, &schedule);
}

/* A loop comes before those that it dominates, so they see its results only through its exit. */
static void vectorize_loops(Graph *graph, bool *is_vectorized)
{
    Vectorizer *v = TJ_NEW(&graph->scratch, Vectorizer, 1);
    if (!v)
        return;
    Arena rows = {.diag = graph->scratch.diag};
    v->graph = graph;
    v->simd = (Simd){.ir = &graph->builder, .arena = &rows};
    v->escapes = NULL;
    for (uint32_t loop = 1; loop < graph->flow.cfg.num_loops && !graph_failed(graph); loop++) {
        is_vectorized[loop] = vectorize_loop(v, loop);
        tj_arena_reset(&rows);
    }
    tj_arena_free(&rows);
}

bool tj_opt_vectorize(Graph *graph)
{
    if (!tj_prepare_loops(graph))
        return false;
    bool *is_vectorized = TJ_NEW_ZEROED(&graph->scratch, bool, graph->flow.cfg.num_loops);
    if (is_vectorized && may_use_vectors(graph))
        vectorize_loops(graph, is_vectorized);
    bool changed = false;
    for (uint32_t loop = 1; loop < graph->flow.cfg.num_loops && !graph_failed(graph); loop++)
        changed |= is_vectorized[loop] || tj_repeat_scalar_loop(graph, loop);
    return changed;
}

/* Unrolling lets a small local array become values, which is better still. */
static bool touches_slot(const Plan *plan)
{
    for (const Stream *stream = plan->streams.at; stream < plan->streams.at + plan->streams.count;
         stream++)
        for (uint32_t i = 0; i < stream->num_fixed; i++)
            if (op_at(plan->graph, stream->fixed[i].value)->code == OP_SLOT)
                return true;
    return false;
}

bool tj_short_loop_suits_vectors(Graph *graph, uint32_t loop)
{
    Plan plan;
    if (!may_use_vectors(graph) || !make_plan(&plan, graph, loop) || touches_slot(&plan))
        return false;
    for (uint32_t i = 0; i < plan.num_accesses; i++)
        if (plan.steps[plan.accesses[i]].pattern == PATTERN_APART)
            return false;
    return plan.num_accesses > 0;
}
