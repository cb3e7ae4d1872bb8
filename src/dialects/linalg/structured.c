/* Lowers an op that has maps and a body: to a mere view, to a kernel, or to plain loops. */
#include "dialects/linalg/body.h"

bool tj_linalg_begin(Lowerer *l, Operation *op, uint32_t num_outputs, Linalg *linalg)
{
    uint32_t count = op->operands.count;
    if (op->segments.count && op->segments.count != 2)
        return tj_op_error(l, "needs two groups of operands, its inputs and its outputs");
    if (op->regions.count > 1)
        return tj_op_error(l, "needs one region");
    if (!op->segments.count && !tj_require_operands(l, op, num_outputs))
        return false;
    *linalg = (Linalg){.op = op,
                       .num_inputs = op->segments.count ? op->segments.at[0] : count - num_outputs,
                       .maps = TJ_NEW(&l->local, const IndexingMap *, count)};
    if (!tj_region_is_empty(op, 0))
        linalg->region = op->regions.at[0];
    for (uint32_t i = 0; i < count; i++) {
        TypeRef type = op->operands.at[i].type;
        bool is_shaped =
            i >= linalg->num_inputs || type->kind == TYPE_UNRANKED || tj_is_tensor(type);
        if (is_shaped && !tj_is_ranked(type))
            return tj_op_error(l, "needs a ranked tensor or memref as operand %u, not %s", i,
                               tj_type_text(l, type));
        if (!tj_linalg_element(type)->is_native)
            return tj_decline(l);
    }
    return linalg->maps != NULL;
}

bool tj_linalg_set_maps(Lowerer *l, Linalg *linalg, Attr list)
{
    uint32_t count = 0, wanted = linalg->op->operands.count;
    for (AttrWalk walk = tj_attr_walk(l, list); tj_attr_next(l, &walk); count++)
        if (count < wanted && !(linalg->maps[count] = tj_linalg_map_of_attr(l, walk.value)))
            return false;
    if (count != wanted || tj_failed(l->diag))
        return tj_op_error(l, "needs an indexing map for each of its %u operands, not %u", wanted,
                           count);
    linalg->num_loops = count ? linalg->maps[0]->num_loops : 0;
    return true;
}

static bool check_maps(Lowerer *l, const Linalg *linalg)
{
    for (uint32_t i = 0; i < linalg->op->operands.count; i++) {
        const IndexingMap *map = linalg->maps[i];
        uint32_t rank = tj_linalg_rank(linalg->op->operands.at[i].type);
        if (!map)
            return false;
        if (map->num_loops != linalg->num_loops)
            return tj_op_error(l, "has %u loops, but the map of operand %u takes %u",
                               linalg->num_loops, i, map->num_loops);
        if (map->rank != rank)
            return tj_op_error(l, "needs operand %u to have rank %u, not %u", i, map->rank, rank);
    }
    return linalg->region.read || tj_op_error(l, "needs a region with a block");
}

/* Custom syntax that infers its results has declared none. */
static bool check_results(Lowerer *l, const Linalg *linalg)
{
    const Operation *op = linalg->op;
    uint32_t count = 0;
    for (uint32_t i = linalg->num_inputs; i < op->operands.count; i++) {
        TypeRef type = op->operands.at[i].type;
        if (type->kind == TYPE_TENSOR && count++ < op->result_types.count &&
            op->result_types.at[count - 1] != type)
            return tj_op_error(l, "gives %s as result %u, not %s", tj_type_text(l, type), count - 1,
                               tj_type_text(l, op->result_types.at[count - 1]));
    }
    return count == op->result_types.count ||
           tj_op_error(l, "has a result for each tensor among its outputs: %u, not %u", count,
                       op->result_types.count);
}

/* ---- Operands ---- */

typedef struct Plan {
    const Linalg *linalg;
    Reading reading;
    Body body;         /* if it has a script */
    uint32_t *sources; /* of each input of the body: an input of the op, or past those a capture */
    Loops loops;
    LoopOperand *operands;
} Plan;

static const TypedValue *output_of(const Plan *plan, uint32_t index)
{
    return &plan->linalg->op->operands.at[plan->linalg->num_inputs + index];
}

static const IndexingMap *output_map(const Plan *plan, uint32_t index)
{
    return plan->linalg->maps[plan->linalg->num_inputs + index];
}

/* Whether the loops write each element of an output exactly once. */
static bool is_written_once(const Plan *plan, uint32_t index)
{
    const IndexingMap *map = output_map(plan, index);
    uint32_t count = 0;
    for (uint32_t dim = 0; dim < map->rank; dim++) {
        if (map->loops[dim] == NO_LOOP && output_of(plan, index)->type->shape[dim] != 1)
            return false;
        count += map->loops[dim] != NO_LOOP;
    }
    return map->is_projection && count == map->num_loops;
}

static bool are_same_maps(const IndexingMap *a, const IndexingMap *b)
{
    size_t size_bytes = sizeof *a->forms * a->rank * (a->num_loops + 1);
    return a == b || (a->forms && b->forms && memcmp(a->forms, b->forms, size_bytes) == 0);
}

/* Whether an input of the body is the first output's tensor, and is read only where that is then
 * written. It need not outlive the op's start, so the op can work in place. */
static bool is_updated(const Plan *plan, uint32_t input)
{
    const Linalg *linalg = plan->linalg;
    uint32_t source = plan->sources[input];
    if (source >= linalg->num_inputs || !plan->loops.num_outputs)
        return false;
    const TypedValue *value = &linalg->op->operands.at[source], *output = output_of(plan, 0);
    return value->type == output->type && value->type->kind == TYPE_TENSOR &&
           memcmp(value->many, output->many, value->type->num_parts * sizeof(Value)) == 0 &&
           are_same_maps(linalg->maps[source], output_map(plan, 0)) && is_written_once(plan, 0);
}

/* A script has only signless types. */
static TypeRef body_type(Lowerer *l, const Plan *plan, TypeRef element)
{
    return plan->reading.script ? tj_signless(l, element) : element;
}

static void set_scalar(Lowerer *l, const Plan *plan, LoopOperand *operand, TypedValue scalar)
{
    scalar.type = body_type(l, plan, scalar.type);
    *operand = (LoopOperand){.access = tj_scalar_access(scalar)};
}

static void set_access(Lowerer *l, const Plan *plan, LoopOperand *operand, const IndexingMap *map)
{
    const View *view = &operand->view;
    Value *strides = tj_new_values(l, map->num_loops);
    Address first = {view->address, 0};
    for (uint32_t loop = 0; loop < map->num_loops; loop++)
        strides[loop] = tj_i64(l, 0);
    for (uint32_t dim = 0; map->forms && dim < map->rank; dim++) {
        const int64_t *form = tj_subscript_form(map, dim);
        for (uint32_t loop = 0; loop < map->num_loops; loop++)
            if (form[loop])
                strides[loop] = tj_index_add(l, strides[loop],
                                             tj_ir_scaled(&l->ir, view->strides[dim], form[loop]));
        if (form[map->num_loops])
            first = tj_address_step(l, first, tj_i64(l, form[map->num_loops]), view->strides[dim],
                                    view->element);
    }
    operand->map = map;
    operand->access = (Access){.element = body_type(l, plan, view->element),
                               .address = tj_address_value(l, first),
                               .strides = strides};
}

static bool set_mapped(Lowerer *l, const Plan *plan, LoopOperand *operand, const TypedValue *memref,
                       const IndexingMap *map)
{
    operand->map = map;
    operand->mapped = memref;
    operand->view.sizes = tj_sizes_of(l, memref);
    operand->access.element = body_type(l, plan, memref->type->element);
    return !tj_failed(l->diag);
}

/* A convolution reads each element many times, and its kernel is fast only along rows. */
static bool wants_rows(const Lowerer *l, const Plan *plan, const View *view)
{
    bool has_window = false;
    for (uint32_t i = 0; i < plan->linalg->num_inputs; i++)
        has_window |= plan->linalg->maps[i]->forms && !plan->linalg->maps[i]->is_projection;
    int64_t number;
    uint32_t last = view->rank;
    while (last && tj_is_const(l, view->sizes[last - 1], &number) && number == 1)
        last--;
    return has_window && plan->body.reads_outputs && last &&
           !(tj_is_const(l, view->strides[last - 1], &number) && number == 1);
}

static bool set_input(Lowerer *l, const Plan *plan, uint32_t index)
{
    const Linalg *linalg = plan->linalg;
    uint32_t source = plan->sources[index];
    LoopOperand *operand = &plan->operands[index];
    const TypedValue *value = source < linalg->num_inputs
                                  ? &linalg->op->operands.at[source]
                                  : &plan->reading.captures.at[source - linalg->num_inputs];
    View *view = &operand->view;
    if (!tj_is_ranked(value->type)) {
        set_scalar(l, plan, operand, *value);
        return true;
    }
    operand->is_read = true;
    if (value->type->is_mapped)
        return set_mapped(l, plan, operand, value, linalg->maps[source]);
    if (!tj_view(l, value, view))
        return false;
    if ((view->splat.type || view->is_undefined) && linalg->maps[source]->forms) {
        set_scalar(l, plan, operand, view->splat.type ? view->splat : tj_zero(l, view->element));
        return true;
    }
    if (value->type->kind == TYPE_TENSOR && wants_rows(l, plan, view) &&
        !tj_dense_view(l, value, view))
        return false;
    set_access(l, plan, operand, linalg->maps[source]);
    return true;
}

static bool set_output(Lowerer *l, const Plan *plan, uint32_t index, bool is_also_input)
{
    LoopOperand *operand = &plan->operands[plan->loops.num_inputs + index];
    const Script *script = plan->reading.script;
    operand->is_read = !script || tj_script_reads_output(script, index);
    if (output_of(plan, index)->type->is_mapped)
        return set_mapped(l, plan, operand, output_of(plan, index), output_map(plan, index));
    bool keeps_elements = operand->is_read || is_also_input || !is_written_once(plan, index);
    if (!tj_writable(l, output_of(plan, index), keeps_elements, &operand->view))
        return false;
    set_access(l, plan, operand, output_map(plan, index));
    return true;
}

/* ---- Results that need no loop ---- */

/* Whether the op gives one tensor, which owes nothing to its destination or to an index. */
static bool gives_new_tensor(const Plan *plan)
{
    return plan->reading.script && plan->loops.num_outputs == 1 && !plan->body.reads_outputs &&
           !plan->body.has_indices && output_of(plan, 0)->type->kind == TYPE_TENSOR &&
           is_written_once(plan, 0);
}

static bool is_uniform(const Plan *plan)
{
    for (uint32_t i = 0; i < plan->loops.num_inputs; i++)
        if (plan->operands[i].map)
            return false;
    return !plan->body.is_scalar || !plan->body.cost; /* with no trip, nothing may trap */
}

static bool is_rearrangement(const Plan *plan)
{
    return tj_yielded_step(plan->reading.script, 0)->kind == STEP_INPUT && plan->operands->map &&
           plan->operands->map->is_projection &&
           plan->linalg->op->operands.at[*plan->sources].type->kind == TYPE_TENSOR;
}

static const Value *by_output_dim(Lowerer *l, const Plan *plan, const Value *by_loop)
{
    const IndexingMap *map = output_map(plan, 0);
    Value *values = tj_new_values(l, map->rank);
    for (uint32_t dim = 0; dim < map->rank; dim++)
        values[dim] = map->loops[dim] == NO_LOOP ? tj_i64(l, 1) : by_loop[map->loops[dim]];
    return values;
}

static bool give_splat(Lowerer *l, const Plan *plan)
{
    TypeRef type = output_of(plan, 0)->type;
    TypedValue *args = TJ_NEW_ZEROED(&l->local, TypedValue, plan->loops.num_inputs + 1);
    TypedValue element;
    for (uint32_t i = 0; args && i < plan->loops.num_inputs; i++)
        args[i] = plan->operands[i].access.scalar;
    if (!args || !plan->body.build(l, &plan->body, args, &element))
        return false;
    element.type = type->element;
    View view = tj_splat_view(l, element, type->rank, by_output_dim(l, plan, plan->loops.trips));
    return tj_result(l, plan->linalg->op, tj_tensor_of(l, type, &view));
}

static bool give_rearranged(Lowerer *l, const Plan *plan)
{
    TypeRef type = output_of(plan, 0)->type;
    View view = plan->operands->view;
    view.element = type->element;
    view.rank = type->rank;
    view.address = plan->operands->access.address;
    view.sizes = by_output_dim(l, plan, plan->loops.trips);
    view.strides = by_output_dim(l, plan, plan->operands->access.strides);
    return tj_result(l, plan->linalg->op, tj_tensor_of(l, type, &view));
}

/* ---- Loops ---- */

static bool run_script(Lowerer *l, const Plan *plan)
{
    const Loops *loops = &plan->loops;
    uint32_t count = loops->num_inputs + loops->num_outputs;
    Access *accesses = TJ_NEW(&l->local, Access, count);
    Structured structured = {.num_loops = loops->num_loops,
                             .trips = loops->trips,
                             .num_inputs = loops->num_inputs,
                             .num_outputs = loops->num_outputs,
                             .operands = accesses,
                             .body = plan->body};
    for (uint32_t i = 0; accesses && i < count; i++) {
        const LoopOperand *operand = &loops->operands[i];
        if (!tj_is_strided(operand) || (i >= loops->num_inputs && !operand->map->is_projection))
            return tj_linalg_loop_over_body(l, loops, &plan->body);
        accesses[i] = operand->access;
    }
    for (uint32_t i = 0; i < loops->num_outputs; i++)
        structured.may_overlap |= output_of(plan, i)->type->kind == TYPE_MEMREF;
    return accesses && (!loops->num_outputs ||
                        (tj_hoist_slow_steps(l, &structured) && tj_run_structured(l, &structured)));
}

static bool run(Lowerer *l, const Plan *plan)
{
    const Loops *loops = &plan->loops;
    const LoopOperand *outputs = loops->operands + loops->num_inputs;
    if (!(plan->reading.script ? run_script(l, plan)
                               : tj_linalg_loop_over_blocks(l, loops, &plan->reading)))
        return false;
    for (uint32_t i = 0; i < loops->num_outputs; i++) {
        TypeRef type = output_of(plan, i)->type;
        if (type->kind == TYPE_TENSOR &&
            !tj_result(l, plan->linalg->op, tj_tensor_of(l, type, &outputs[i].view)))
            return false;
    }
    return true;
}

static bool begin_plan(Lowerer *l, Plan *plan)
{
    const Linalg *linalg = plan->linalg;
    if (!tj_linalg_read_body(l, linalg, &plan->reading))
        return false;
    Script *script = plan->reading.script;
    uint32_t num_inputs = script ? script->num_inputs : linalg->num_inputs;
    uint32_t num_outputs = linalg->op->operands.count - linalg->num_inputs;
    if (!(plan->sources = TJ_NEW(&l->local, uint32_t, num_inputs)))
        return false;
    for (uint32_t i = 0; i < num_inputs; i++)
        plan->sources[i] = i;
    if (script) {
        tj_simplify_script(l, script, plan->sources);
        plan->body = tj_script_body(script);
        num_inputs = script->num_inputs;
    }
    plan->operands = TJ_NEW_ZEROED(&l->local, LoopOperand, num_inputs + num_outputs);
    plan->loops = (Loops){linalg->num_loops, num_inputs, num_outputs, tj_linalg_trips(l, linalg),
                          plan->operands};
    return plan->operands && plan->loops.trips;
}

bool tj_linalg_lower(Lowerer *l, const Linalg *linalg)
{
    Plan plan = {.linalg = linalg};
    if (!check_maps(l, linalg) || !check_results(l, linalg) || !begin_plan(l, &plan))
        return false;
    const Loops *loops = &plan.loops;
    bool is_in_place = false;
    for (uint32_t i = 0; i < loops->num_inputs; i++) {
        if (is_updated(&plan, i))
            is_in_place = true;
        else if (!set_input(l, &plan, i))
            return false;
    }
    if (!is_in_place && gives_new_tensor(&plan) && !tj_may_be_lent(l, output_of(&plan, 0))) {
        if (is_uniform(&plan))
            return give_splat(l, &plan);
        if (is_rearrangement(&plan))
            return give_rearranged(l, &plan);
    }
    for (uint32_t i = 0; i < loops->num_outputs; i++)
        if (!set_output(l, &plan, i, is_in_place && !i))
            return false;
    for (uint32_t i = 0; is_in_place && i < loops->num_inputs; i++)
        if (is_updated(&plan, i)) {
            plan.operands[i] = plan.operands[loops->num_inputs];
            plan.operands[i].is_read = true;
        }
    return run(l, &plan);
}
