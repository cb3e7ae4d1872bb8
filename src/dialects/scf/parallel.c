/* scf.parallel and scf.forall. */
#include "lower/parallel/parallel.h"
#include "dialects/tensor/tensor.h"
#include "lower/combine.h"
#include "lower/tensor/state.h"

static bool parse_bounds(Parser *p, Operation *op)
{
    return tj_parse_operands_in(p, op, '(', p->l->index) && tj_end_segment(p, op);
}

static bool parse_parallel(Parser *p, Operation *op)
{
    if (!tj_parse_positions(p, op) || !tj_expect(p, '=') || !parse_bounds(p, op) ||
        !tj_expect_word(p, "to") || !parse_bounds(p, op) || !tj_expect_word(p, "step") ||
        !parse_bounds(p, op))
        return false;
    uint32_t first = op->operands.count;
    return (!tj_eat_word(p, "init") || tj_parse_operands_in(p, op, '(', NULL)) &&
           tj_end_segment(p, op) && tj_parse_arrow_types(p, op) &&
           tj_resolve_to_results(p, op, first) && tj_parse_last_region(p, op);
}

static bool lower_parallel(Lowerer *l, Operation *op)
{
    uint32_t depth = tj_segment(op, 0).count;
    if (!depth || tj_segment(op, 1).count != depth || tj_segment(op, 2).count != depth)
        return tj_unequal_bounds(l);
    Nest nest = {.carried = tj_segment(op, 3)};
    TypedValues next;
    return tj_check_indices(l, (TypedValues){op->operands.at, 3 * depth}) &&
           tj_check_against_results(l, op, nest.carried, "initial values") &&
           tj_plan_nest(l, &nest, op->operands.at, depth) &&
           tj_read_nest_body(l, op, &nest, "scf.reduce", &next) && tj_end_nest(l, op, &nest, next);
}

static bool parse_reduce(Parser *p, Operation *op)
{
    if (tj_eat(p, '(') && (!tj_parse_operands(p, op) || !tj_expect(p, ':') ||
                           !tj_parse_operand_types(p, op, 0) || !tj_expect(p, ')')))
        return false;
    for (uint32_t i = 0; i < op->operands.count; i++)
        if ((i && !tj_expect(p, ',')) || !tj_parse_region(p, op))
            return false;
    return tj_parse_attr_dict(p, op);
}

static bool lower_reduce(Lowerer *l, Operation *op)
{
    const char *expected = l->region->terminator;
    if (!expected || strcmp(expected, "scf.reduce") != 0)
        return tj_op_error(l, "must end the body of an scf.parallel");
    TypedValues so_far = ((const Nest *)l->region->context)->carried;
    if (op->operands.count != so_far.count)
        return tj_op_error(l, "needs an operand for each of the loop's %u results", so_far.count);
    TypedValue *next = TJ_NEW(&l->local, TypedValue, so_far.count);
    for (uint32_t i = 0; next && i < so_far.count; i++) {
        TypedValue pair[] = {so_far.at[i], op->operands.at[i]};
        RegionCall reduction = {.args = {pair, 2}, .terminator = "scf.reduce.return"};
        if (!tj_check_types(l, (TypedValues){pair + 1, 1}, &pair[0].type, 1, "reduced values") ||
            !tj_read_region(l, op, i, &reduction) ||
            !tj_check_types(l, reduction.yielded, &pair[0].type, 1, "returned values"))
            return false;
        next[i] = reduction.yielded.at[0];
    }
    return next && tj_yield(l, (TypedValues){next, so_far.count});
}

/* A list that repeats `number` for each dimension. */
static bool add_implied_list(Lowerer *l, Operation *op, int64_t number)
{
    bool ok = tj_add_number(l, op, op->region_args.count);
    for (uint32_t i = 0; ok && i < op->region_args.count; i++)
        ok = tj_add_number(l, op, number);
    return ok;
}

static bool parse_forall(Parser *p, Operation *op)
{
    if (!tj_parse_positions(p, op))
        return false;
    bool ok;
    if (tj_eat_word(p, "in"))
        ok = add_implied_list(p->l, op, 0) && tj_parse_mixed_list(p, op, '(') &&
             add_implied_list(p->l, op, 1);
    else
        ok = tj_expect(p, '=') && tj_parse_mixed_list(p, op, '(') && tj_expect_word(p, "to") &&
             tj_parse_mixed_list(p, op, '(') && tj_expect_word(p, "step") &&
             tj_parse_mixed_list(p, op, '(');
    uint32_t first = op->operands.count;
    return ok && (!tj_eat_word(p, "shared_outs") || tj_parse_assignments(p, op)) &&
           tj_parse_arrow_types(p, op) && tj_resolve_to_results(p, op, first) &&
           tj_parse_last_region(p, op);
}

/* The trips see each output as a tensor that nothing owns, so none of them changes its count. Its
 * address is frozen, so that the planner takes it for memory that anything may write. */
static bool lower_in_place(Lowerer *l, Operation *op, Nest *nest)
{
    TypedValues inits = nest->carried, next;
    View *owned = TJ_NEW(&l->local, View, inits.count);
    View *lent = TJ_NEW(&l->local, View, inits.count);
    TypedValue *shown = TJ_NEW(&l->local, TypedValue, inits.count);
    if (!owned || !lent || !shown)
        return false;
    for (uint32_t i = 0; i < inits.count; i++) {
        if (!tj_writable(l, &inits.at[i], true, &owned[i]))
            return false;
        lent[i] = owned[i];
        lent[i].buffer = tj_unowned_buffer(l);
        lent[i].address =
            tj_ir_raw(&l->ir, (Op){.code = OP_FREEZE, .type = TY_I64, .a = owned[i].address});
        shown[i] = tj_tensor_of(l, inits.at[i].type, &lent[i]);
    }
    *nest = (Nest){nest->loops, nest->depth, .shown = {shown, inits.count}, .outputs = lent};
    bool ok = tj_read_nest_body(l, op, nest, "scf.forall.in_parallel", &next) &&
              tj_end_nest(l, op, nest, next);
    for (uint32_t i = 0; ok && i < inits.count; i++)
        ok = tj_result(l, op, tj_tensor_of(l, inits.at[i].type, &owned[i]));
    return ok;
}

static bool lower_forall(Lowerer *l, Operation *op)
{
    MixedCursor cursor = {0};
    MixedList lower, upper, step;
    if (!tj_take_mixed_list(l, op, "staticLowerBound", &cursor, &lower) ||
        !tj_take_mixed_list(l, op, "staticUpperBound", &cursor, &upper) ||
        !tj_take_mixed_list(l, op, "staticStep", &cursor, &step))
        return false;
    if (upper.count != lower.count || step.count != lower.count)
        return tj_unequal_bounds(l);
    Nest nest = {.loops = TJ_NEW(&l->local, CountedLoop, lower.count),
                 .depth = lower.count,
                 .shows_carried = true,
                 .carried = tj_operands_from(op, cursor.operand)};
    if (!nest.loops || !tj_check_against_results(l, op, nest.carried, "shared outputs"))
        return false;
    for (uint32_t i = 0; i < nest.carried.count; i++)
        if (!tj_check_tensor(l, nest.carried.at[i].type))
            return false;
    for (uint32_t i = 0; i < nest.depth; i++)
        nest.loops[i] = tj_index_loop(l, lower.values[i], upper.values[i], step.values[i]);
    if (tj_has_threads(l) && nest.carried.count && nest.depth)
        return lower_in_place(l, op, &nest);
    TypedValues next;
    return tj_read_nest_body(l, op, &nest, "scf.forall.in_parallel", &next) &&
           tj_end_nest(l, op, &nest, next);
}

static bool parse_in_parallel(Parser *p, Operation *op)
{
    return tj_parse_region(p, op) && tj_parse_attr_dict(p, op);
}

static const char in_parallel[] = "scf.forall.in_parallel";

SharedOutputs *tj_shared_outputs(const Lowerer *l)
{
    const Operation *owner = l->region->owner;
    return owner && owner->def && owner->def->name == in_parallel ? l->region->context : NULL;
}

static bool lower_update(Lowerer *l, Operation *op)
{
    return strcmp(op->def->name, "tensor.parallel_insert_slice") == 0
               ? tj_lower_op(l, op)
               : tj_op_error(l, "cannot be in '%s', which holds only updates of tensors",
                             in_parallel);
}

static bool write_updates(Lowerer *l, const SharedOutputs *outputs)
{
    uint32_t first = tj_num_in_use(l);
    for (uint32_t i = 0; i < outputs->updates.count; i++) {
        const SliceUpdate *update = &outputs->updates.at[i];
        tj_keep(l, update->from.buffer);
        if (!tj_copy_view(l, &update->to, &update->from))
            return false;
    }
    if (outputs->updates.count)
        tj_end_uses(l, first);
    return true;
}

static bool lower_in_parallel(Lowerer *l, Operation *op)
{
    const char *expected = l->region->terminator;
    if (!expected || strcmp(expected, in_parallel) != 0)
        return tj_op_error(l, "must end the body of an scf.forall");
    if (op->is_generic && tj_region_is_empty(op, 0))
        return tj_op_error(l, "needs a block, such as '^bb0:', in its region");
    const Nest *nest = l->region->context;
    TypedValues carried = nest->carried;
    SharedOutputs outputs = {
        .arguments = nest->outputs ? nest->shown : carried,
        .updated = tj_arena_copy(&l->local, carried.at, carried.count * sizeof *carried.at),
        .in_place = nest->outputs};
    RegionCall updates = {.may_omit_yield = true, .context = &outputs, .lower = lower_update};
    return outputs.updated && tj_read_region(l, op, 0, &updates) && write_updates(l, &outputs) &&
           tj_yield(l, (TypedValues){outputs.updated, carried.count});
}

const OpDef tj_scf_parallel_ops[] = {
    {"scf.parallel", parse_parallel, lower_parallel, VARIADIC, TRAIT_REGIONS | TRAIT_RULES, 0},
    {"scf.reduce", parse_reduce, lower_reduce, VARIADIC, TRAIT_ENDS_BLOCK | TRAIT_REGIONS, 0},
    {"scf.reduce.return", tj_parse_typed_operands, tj_lower_yield, 1, TRAIT_ENDS_BLOCK, 0},
    {"scf.forall", parse_forall, lower_forall, VARIADIC, TRAIT_REGIONS, 0},
    {in_parallel, parse_in_parallel, lower_in_parallel, 0, TRAIT_ENDS_BLOCK | TRAIT_REGIONS, 0},
    {0},
};
