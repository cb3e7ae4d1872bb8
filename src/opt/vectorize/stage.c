/* Builds a stage's blocks, and what passes from round to round: counters and partial results.
 *
 *     setup -> body -> after        the body goes round again if the stage repeats */
#include "opt/vectorize/stage.h"

#include <stdlib.h>
#include <string.h>

static bool is_in_body(const Stage *stage, Value value)
{
    return stage->graph->nodes[value].block == stage->body;
}

static bool belongs_in_body(const Stage *stage, const Op *op, List inputs)
{
    bool varies = op->effects != 0;
    for (unsigned i = 0; i < tj_opcodes[op->code].num_values; i++)
        varies |= is_in_body(stage, op->in[i]);
    for (uint32_t i = 0; i < inputs.count; i++)
        varies |= is_in_body(stage, inputs.at[i]);
    return varies;
}

static unsigned cost_of(const Graph *graph, const Op *op)
{
    if (op->code == OP_TEMPLATE)
        return graph->builder.module->templates.at[op->c].template->num_instructions;
    return op->effects != 0; /* the arithmetic is for addresses, which mostly take it in */
}

/* For src/simd. What is the same in every round goes before the body. */
static Value put_op(void *user, Op op, List inputs)
{
    Stage *stage = user;
    Graph *graph = stage->graph;
    if (tj_op_is(&op, IS_FLOATING))
        return tj_graph_floating(graph, op);
    Value cursor = graph->cursor;
    if (is_in_body(stage, cursor) && belongs_in_body(stage, &op, inputs))
        stage->cost += cost_of(graph, &op);
    else if (is_in_body(stage, cursor))
        graph->cursor = terminator_of(graph, stage->setup);
    Value value =
        op.code == OP_TEMPLATE ? tj_put_template(graph, op.c, inputs.at) : tj_put(graph, op);
    graph->cursor = cursor;
    /* src/simd may load a piece of a row again later. Each access has an address of its own. */
    if (op.code == OP_LOAD && value)
        graph->builder.function.sources[value] = source_of(graph, op.a);
    return value;
}

Row tj_stage_splat(Stage *stage, Type lane, Value scalar)
{
    return tj_row_splat(stage->simd, lane, resolve(stage->graph, scalar), stage->shape.lanes);
}

static uint32_t entry_edge(const Stage *stage)
{
    return block_at(stage->graph, stage->setup)->first_edge;
}

void tj_begin_carrying(Stage *stage, Carried *carried, Row start)
{
    Graph *graph = stage->graph;
    carried->first_param = params_of(graph, stage->body).count;
    carried->row = start;
    Value *parts = start.parts ? tj_row_begin(stage->simd, &carried->row) : NULL;
    for (uint32_t i = 0; parts && i < tj_row_num_parts(stage->simd, start); i++) {
        parts[i] = tj_graph_add_param(graph, stage->body, type_of(graph, start.parts[i]));
        tj_graph_add_argument(graph, entry_edge(stage), start.parts[i]);
    }
}

static void pass_on(Stage *stage, const Carried *carried, ListId arguments)
{
    if (!carried->row.lane)
        return;
    stage->is_stuck |= !carried->row.parts || !arguments;
    if (!stage->is_stuck)
        memcpy(list_at(stage->graph, arguments).at + carried->first_param, carried->row.parts,
               tj_row_num_parts(stage->simd, carried->row) * sizeof(Value));
}

static void begin_counter(Stage *stage, CounterRow *row, const Step *counter, Type lane)
{
    Graph *graph = stage->graph;
    const Plan *plan = stage->plan;
    Value cursor = graph->cursor;
    graph->cursor = terminator_of(graph, stage->setup);
    Value first = tj_put_unary(graph, OP_TRUNC, lane, tj_put_linear(plan, counter, stage->begin));
    Value step = counter->kind == STEP_COUNTER
                     ? tj_put_unary(graph, OP_TRUNC, lane, plan->params[counter->code].counter.step)
                     : tj_graph_const(graph, lane, tj_step_slope(plan, counter));
    Value offsets[MAX_LANES];
    for (unsigned i = 0; i < stage->shape.lanes; i++)
        offsets[stage->plan->is_mirrored ? stage->shape.lanes - 1 - i : i] =
            tj_put_constant(graph, OP_MUL, step, i);
    row->increment =
        tj_stage_splat(stage, lane, tj_put_constant(graph, OP_MUL, step, stage->shape.lanes));
    Row start = apply_to_pair(stage, SIMD_ADD, tj_stage_splat(stage, lane, first),
                              tj_row_of_lanes(stage->simd, lane, offsets, stage->shape.lanes));
    tj_begin_carrying(stage, &row->carried, start);
    graph->cursor = cursor;
}

Row tj_stage_counter(Stage *stage, StepId id, Type lane)
{
    CounterRow *counter = stage->counters;
    CounterRow *end = counter + stage->num_counters;
    while (counter < end && (counter->step != id || counter->carried.row.lane != lane))
        counter++;
    if (counter == stage->counters + MAX_COUNTER_ROWS)
        return no_row(stage, lane);
    if (counter == end) {
        stage->num_counters++;
        counter->step = id;
        begin_counter(stage, counter, &stage->plan->steps[id], lane);
    }
    return counter->carried.row;
}

static Row whole_row_mask(Stage *stage, Type lane)
{
    uint8_t flags[MAX_LANES];
    return tj_mask_constant(stage->simd, lane, stage->shape.lanes, memset(flags, 1, sizeof flags));
}

Row tj_stage_active(Stage *stage, StepId guard, Type lane)
{
    Simd *s = stage->simd;
    Row *active = &stage->active[size_index(lane)];
    if (!active->lane && stage->shape.is_masked) {
        Op left = {.code = OP_SUB, .type = TY_I64, .a = stage->end, .b = stage->begin};
        *active = tj_mask_of_count(s, lane, stage->shape.lanes, tj_simd_put(s, left));
    } else if (!active->lane && stage->shape.lanes * tj_type_bytes(lane) < BLOCK_BYTES) {
        *active = whole_row_mask(stage, lane);
    }
    if (!guard)
        return *active;
    Row mask = tj_mask_of(stage, guard, lane);
    return active->lane ? tj_mask_bitwise(s, SIMD_AND, mask, *active) : mask;
}

/* A load waits until it is used, so as to hold no register, but it cannot wait past a store. */
static void build_stores(Stage *stage)
{
    const Plan *plan = stage->plan;
    for (uint32_t i = 0, waiting = 0; i < plan->num_accesses; i++) {
        const Step *store = &plan->steps[plan->accesses[i]];
        if (store->kind != STEP_STORE)
            continue;
        Row row = tj_row_of(stage, store->in[0], store->type);
        for (; waiting < i; waiting++)
            tj_row_of(stage, plan->accesses[waiting], plan->steps[plan->accesses[waiting]].type);
        waiting++;
        tj_stage_store(stage, store, row);
    }
}

static void build_copy(Stage *stage)
{
    const Plan *plan = stage->plan;
    memset(stage->rows, 0, plan->num_steps * sizeof *stage->rows);
    memset(stage->records, 0, sizeof stage->records);
    memset(stage->fields, 0, plan->streams.count * sizeof *stage->fields);
    for (uint32_t i = 0; i < plan->num_params; i++)
        if (is_reduction(plan, i))
            tj_enter_sum(stage, i);
    build_stores(stage);
    for (uint32_t i = 0; i < plan->num_params; i++)
        if (is_reduction(plan, i))
            tj_advance_sum(stage, i);
    for (CounterRow *counter = stage->counters; counter < stage->counters + stage->num_counters;
         counter++)
        counter->carried.row =
            apply_to_pair(stage, SIMD_ADD, counter->carried.row, counter->increment);
}

/* The largest power of two that divides every stride, so that most addresses need no scale. */
static unsigned choose_unit(const Plan *plan)
{
    unsigned bits = 0;
    for (uint32_t i = 0; i < plan->num_accesses; i++)
        bits |= (unsigned)abs(plan->steps[plan->accesses[i]].stride);
    return bits ? bits & -bits : 1;
}

static void close_loop(Stage *stage)
{
    Graph *graph = stage->graph;
    unsigned trips = stage->shape.lanes * stage->shape.copies;
    Value next = tj_put_constant(graph, OP_ADD, stage->position, (int64_t)trips * stage->unit);
    Value unit = tj_graph_const(graph, TY_I64, stage->unit);
    Value end =
        tj_simd_put(stage->simd, (Op){.code = OP_MUL, .type = TY_I64, .a = stage->end, .b = unit});
    Value again = tj_put_compare(graph, ICMP_NE, next, end);
    ListId arguments = tj_graph_list(graph, 0, params_of(graph, stage->body).count);
    for (unsigned i = 0; i < stage->num_counters; i++)
        pass_on(stage, &stage->counters[i].carried, arguments);
    for (uint32_t i = 0; i < stage->plan->num_params; i++)
        for (unsigned copy = 0; copy < MAX_COPIES; copy++)
            pass_on(stage, &stage->sums[i][copy], arguments);
    if (!arguments ||
        !tj_graph_set_terminator(graph, stage->body, (Op){.code = OP_BRANCH, .a = again}, 2))
        return;
    list_at(graph, arguments).at[0] = next;
    edges_of(graph, stage->body)[0] = (Edge){stage->body, arguments};
    edges_of(graph, stage->body)[1].target = stage->after;
}

static bool begin_stage(Stage *stage)
{
    Graph *graph = stage->graph;
    uint32_t source = source_of(graph, graph->cursor);
    stage->setup = tj_graph_add_block(graph, (Op){.code = OP_JUMP}, 1, source);
    stage->body = tj_graph_add_block(graph, (Op){.code = OP_JUMP}, 1, source);
    stage->after = tj_graph_add_block(graph, (Op){.code = OP_JUMP}, 1, source);
    stage->rows = tj_arena_alloc(stage->simd->arena, stage->plan->num_steps * sizeof *stage->rows);
    if (graph_failed(graph))
        return false;
    edges_of(graph, stage->setup)->target = stage->body;
    edges_of(graph, stage->body)->target = stage->after;
    stage->simd->put = put_op;
    stage->simd->user = stage;
    stage->unit = choose_unit(stage->plan);
    stage->position = tj_graph_add_param(graph, stage->body, TY_I64);
    graph->cursor = terminator_of(graph, stage->setup);
    tj_graph_add_argument(graph, entry_edge(stage),
                          tj_put_constant(graph, OP_MUL, stage->begin, stage->unit));
    return true;
}

bool tj_build_stage(Stage *stage, Value *results)
{
    Graph *graph = stage->graph;
    const Plan *plan = stage->plan;
    if (!begin_stage(stage))
        return false;
    for (uint32_t i = 0; i < plan->num_params; i++)
        if (is_reduction(plan, i))
            tj_begin_sum(stage, i, results[i]);
    graph->cursor = terminator_of(graph, stage->body);
    for (; stage->copy < stage->shape.copies && !stage->is_stuck && !graph_failed(graph);
         stage->copy++)
        build_copy(stage);
    if (stage->shape.repeats)
        close_loop(stage);
    graph->cursor = terminator_of(graph, stage->after);
    for (uint32_t i = 0; i < plan->num_params && !stage->is_stuck; i++)
        if (is_reduction(plan, i))
            results[i] = tj_end_sum(stage, i, results[i]);
    return !stage->is_stuck && !graph_failed(graph);
}
