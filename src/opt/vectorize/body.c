/* Copies a loop's blocks into steps, and finds the steps that its stores and reductions need.
 * Node.mark of each value in the loop is its step, and that of a terminator its block's guard. */
#include "opt/alias.h"
#include "opt/vectorize/plan.h"

enum { MAX_JOINED = 8 };

static StepId step_of(Plan *plan, Value value)
{
    value = resolve(plan->graph, value);
    return is_invariant(plan->graph, plan->streams.shape.loop, value)
               ? tj_step_fixed(plan, value)
               : (StepId)plan->graph->nodes[value].mark;
}

static StepId guard_of_edge(Plan *plan, Incoming incoming)
{
    const Graph *graph = plan->graph;
    Value last = terminator_of(graph, incoming.from);
    StepId guard = (StepId)graph->nodes[last].mark;
    if (op_at(graph, last)->code == OP_JUMP)
        return guard;
    StepId condition = step_of(plan, op_at(graph, last)->a);
    if (incoming.edge != block_at(graph, incoming.from)->first_edge)
        condition = tj_step_not(plan, condition);
    return guard ? tj_step_binary(plan, SIMD_AND, guard, condition) : condition;
}

static StepId either(Plan *plan, StepId a, StepId b)
{
    StepId whole;
    if (!a || !b)
        return 0;
    return tj_guards_are_sides(plan, a, b, &whole) ? whole : tj_step_binary(plan, SIMD_OR, a, b);
}

/* The oldest argument is the last resort, so that a sum which some paths leave alone is one side of
 * each select. */
static StepId join_arguments(Plan *plan, BlockId block, uint32_t index, const StepId *guards)
{
    const Graph *graph = plan->graph;
    StepId arguments[MAX_JOINED];
    StepId oldest = MAX_STEPS - 1;
    uint32_t count = num_incoming(graph, block);
    for (uint32_t i = 0; i < count; i++) {
        arguments[i] = step_of(plan, argument(graph, incoming_of(graph, block)[i].edge, index));
        oldest = arguments[i] < oldest ? arguments[i] : oldest;
    }
    StepId joined = oldest;
    for (uint32_t i = 0; i < count; i++)
        if (arguments[i] != oldest)
            joined = tj_step_select(plan, guards[i], arguments[i], joined);
    return joined;
}

/* Returns the block's guard. */
static StepId enter_block(Plan *plan, BlockId block)
{
    Graph *graph = plan->graph;
    StepId guards[MAX_JOINED] = {0};
    StepId guard = 0;
    for (uint32_t i = 0; i < num_incoming(graph, block); i++) {
        guards[i] = guard_of_edge(plan, incoming_of(graph, block)[i]);
        guard = i ? either(plan, guard, guards[i]) : guards[i];
    }
    for (uint32_t i = 0; i < params_of(graph, block).count; i++) {
        StepId joined = join_arguments(plan, block, i, guards);
        graph->nodes[params_of(graph, block).at[i]].mark = joined;
    }
    return dominates(graph, block, plan->streams.shape.latch) ? 0 : guard;
}

/* C keeps a bool in a byte, which then only ever holds 0 or 1. Returns the I1 that is passed back,
 * or else the parameter's argument as it is. */
static Value next_of(const Plan *plan, uint32_t index)
{
    const Graph *graph = plan->graph;
    Value next = argument(graph, plan->streams.shape.back_edge, index);
    int64_t start;
    bool is_bool =
        op_at(graph, next)->code == OP_ZEXT && type_of(graph, operand(graph, next, 0)) == TY_I1 &&
        is_const(graph, argument(graph, plan->streams.shape.entry_edge, index), &start) &&
        (uint64_t)start <= 1;
    return is_bool ? operand(graph, next, 0) : next;
}

static void enter_header(Plan *plan)
{
    Graph *graph = plan->graph;
    for (uint32_t i = 0; i < plan->num_params; i++) {
        Value value = params_of(graph, plan->streams.shape.header).at[i];
        Param *param = &plan->params[i];
        *param = (Param){0};
        bool counts = tj_find_counter(graph, &plan->streams.shape, value, &param->counter);
        param->step = tj_step_add(plan, (Step){.kind = counts ? STEP_COUNTER : STEP_CARRIED,
                                               .type = type_of(graph, next_of(plan, i)),
                                               .code = (uint8_t)i});
        StepId whole = param->step;
        if (plan->steps[whole].type != type_of(graph, value))
            whole = tj_step_resize(plan, whole, type_of(graph, value), false);
        graph->nodes[value].mark = whole;
    }
}

/* Stores to one place on both sides of a branch become one, which needs no mask. The earlier may
 * pass only accesses of the other side. */
static bool absorb_other_side(Plan *plan, Step *store)
{
    uint32_t at = plan->num_accesses;
    while (at && plan->steps[plan->accesses[at - 1]].in[1] == store->in[1])
        at--;
    const Step *other = &plan->steps[at ? plan->accesses[at - 1] : 0];
    StepId whole;
    if (other->kind != STEP_STORE || other->stream != store->stream ||
        other->offset != store->offset || other->type != store->type ||
        !tj_guards_are_sides(plan, other->in[1], store->in[1], &whole))
        return false;
    store->in[0] = tj_step_select(plan, store->in[1], store->in[0], other->in[0]);
    store->in[1] = whole;
    for (plan->num_accesses--; at <= plan->num_accesses; at++)
        plan->accesses[at - 1] = plan->accesses[at];
    return true;
}

static StepId add_access(Plan *plan, const StreamAccess *access, StepId guard)
{
    bool is_store = op_at(plan->graph, access->op)->code == OP_STORE;
    Step step = {.kind = is_store ? STEP_STORE : STEP_LOAD,
                 .type = access_type(plan->graph, access->op),
                 .stream = (uint8_t)access->stream,
                 .offset = (int32_t)access->offset,
                 .in = {is_store ? step_of(plan, op_at(plan->graph, access->op)->b) : 0, guard},
                 .value = access->op};
    while (is_store && step.in[1] && absorb_other_side(plan, &step))
        continue;
    return plan->accesses[plan->num_accesses++] = tj_step_add(plan, step);
}

static StepId add_op(Plan *plan, Value value)
{
    const Graph *graph = plan->graph;
    Op *op = op_at(graph, value);
    List operands = tj_op_is(op, HAS_LIST) ? list_at(graph, op->b)
                                           : (List){op->in, tj_opcodes[op->code].num_values};
    StepId inputs[MAX_INPUTS] = {0};
    if (!operands.count || operands.count > MAX_INPUTS)
        return tj_step_add(plan, (Step){.type = op->type});
    for (uint32_t i = 0; i < operands.count; i++)
        inputs[i] = step_of(plan, operands.at[i]);
    return tj_step_of_op(plan, value, inputs);
}

static bool has_plain_edges(const Plan *plan, BlockId block)
{
    const Graph *graph = plan->graph;
    Opcode code = op_at(graph, terminator_of(graph, block))->code;
    if ((code != OP_JUMP && code != OP_BRANCH) || num_incoming(graph, block) > MAX_JOINED)
        return false;
    uint32_t num_exits = 0;
    for (uint32_t i = 0; i < block_at(graph, block)->num_edges; i++)
        num_exits += !loop_has(graph, plan->streams.shape.loop, edges_of(graph, block)[i].target);
    return num_exits == (block == plan->streams.shape.latch);
}

static bool add_blocks(Plan *plan)
{
    Graph *graph = plan->graph;
    const Loop *loop = plan->streams.shape.loop;
    const StreamAccess *access = plan->streams.accesses;
    for (uint32_t i = loop->first; i < loop->end; i++) {
        BlockId block = graph->flow.cfg.order[i];
        if (!has_plain_edges(plan, block))
            return false;
        StepId guard = i == loop->first ? 0 : enter_block(plan, block);
        graph->nodes[terminator_of(graph, block)].mark = guard;
        FOR_EACH_OP (graph, block, value) {
            Opcode code = op_at(graph, value)->code;
            StepId step = code == OP_LOAD || code == OP_STORE ? add_access(plan, access++, guard)
                                                              : add_op(plan, value);
            graph->nodes[value].mark = step;
            if (plan->is_too_long)
                return false;
        }
    }
    return true;
}

static bool has_vector_form(const Plan *plan, const Step *step)
{
    if (step->kind != STEP_SCALAR)
        return step->kind != STEP_OPAQUE && (step->type == TY_I1 || is_lane_type(step->type));
    for (unsigned i = 0; i < MAX_INPUTS && step->in[i]; i++)
        if (!is_lane_type(plan->steps[step->in[i]].type))
            return false;
    return is_lane_type(step->type);
}

static bool mark_needed(Plan *plan)
{
    bool has_work = false;
    for (uint32_t i = 0; i < plan->num_accesses; i++) {
        Step *access = &plan->steps[plan->accesses[i]];
        access->is_needed = access->kind == STEP_STORE;
    }
    for (uint32_t i = 0; i < plan->num_params; i++)
        plan->steps[plan->params[i].next].is_needed = true;
    for (uint32_t id = plan->num_steps; --id;) {
        const Step *step = &plan->steps[id];
        if (step->is_needed && !has_vector_form(plan, step))
            return false;
        for (unsigned i = 0; step->is_needed && i < MAX_INPUTS; i++)
            plan->steps[step->in[i]].is_needed = true;
        has_work |= step->is_needed;
    }
    return has_work;
}

bool tj_plan_body(Plan *plan)
{
    const LoopShape *shape = &plan->streams.shape;
    plan->steps[0] = (Step){0};
    plan->num_steps = 1;
    plan->num_accesses = 0;
    plan->is_too_long = false;
    plan->num_params = params_of(plan->graph, shape->header).count;
    if (plan->num_params > MAX_PARAMS || plan->streams.has_other_effects)
        return false;
    enter_header(plan);
    if (!add_blocks(plan))
        return false;
    for (uint32_t i = 0; i < plan->num_params; i++)
        if (is_reduction(plan, i))
            plan->params[i].next = step_of(plan, next_of(plan, i));
    return !plan->is_too_long && !graph_failed(plan->graph) && mark_needed(plan);
}
