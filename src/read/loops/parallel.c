/* scf.parallel, scf.forall and affine.parallel. Each runs on one thread as a nest of loops, first
 * dimension outermost, which is also the order of MLIR's own sequential lowering. */
#include "read/loops/affine_map.h"
#include "read/loops/combine.h"
#include "read/loops/flow.h"
#include "read/verify/verify.h"

typedef struct Nest {
    Loop *loops;
    uint32_t depth;
    bool is_affine;
    Vals carried; /* the initial values, then those of the innermost trip, then the results */
} Nest;

/* From all the lower bounds, then the upper bounds, then the steps. */
static bool plan_nest(Reader *r, Nest *nest, const Val *bounds, uint32_t depth)
{
    nest->depth = depth;
    nest->loops = TJ_NEW(&r->local, Loop, depth);
    for (uint32_t i = 0; nest->loops && i < depth; i++)
        nest->loops[i] =
            tj_index_loop(r, bounds[i].one, bounds[depth + i].one, bounds[2 * depth + i].one);
    return nest->loops != NULL;
}

/* Begins every loop and reads the body, whose terminator finds the nest as its context. */
static bool read_body(Reader *r, Operation *op, Nest *nest, const char *terminator, Vals *yielded)
{
    Val *positions = TJ_NEW(&r->local, Val, nest->depth);
    if (!positions)
        return false;
    for (uint32_t i = 0; i < nest->depth; i++) {
        if (!tj_begin_loop(r, &nest->loops[i], nest->carried))
            return false;
        positions[i] = nest->loops[i].params[0];
        nest->carried = tj_loop_carried(&nest->loops[i]);
    }
    RegionCall body = {.args = {positions, nest->depth},
                       .terminator = terminator,
                       .may_omit_yield = true,
                       .num_dimensions = nest->is_affine ? nest->depth : 0,
                       .context = nest};
    if (!tj_read_allocation_scope(r, op, &body, true))
        return false;
    *yielded = body.yielded;
    return tj_check_against_results(r, op, body.yielded, "reduced values");
}

static bool end_nest(Reader *r, Operation *op, const Nest *nest, Vals next)
{
    for (uint32_t i = nest->depth; i--;)
        if (!tj_end_loop(r, &nest->loops[i], &next))
            return false;
    return tj_results(r, op, next);
}

/* `(%i, %j)` */
static bool parse_positions(Reader *r, Operation *op)
{
    if (!tj_expect(r, '('))
        return false;
    while (*r->at == '%') {
        if (!tj_parse_region_arg(r, op, false))
            return false;
        if (!tj_eat(r, ','))
            break;
    }
    return tj_expect(r, ')');
}

static bool parse_bounds(Reader *r, Operation *op)
{
    return tj_parse_operands_in(r, op, '(', r->index) && tj_end_segment(r, op);
}

static bool parse_parallel(Reader *r, Operation *op)
{
    if (!parse_positions(r, op) || !tj_expect(r, '=') || !parse_bounds(r, op) ||
        !tj_expect_word(r, "to") || !parse_bounds(r, op) || !tj_expect_word(r, "step") ||
        !parse_bounds(r, op))
        return false;
    uint32_t first = op->operands.count;
    return (!tj_eat_word(r, "init") || tj_parse_operands_in(r, op, '(', NULL)) &&
           tj_end_segment(r, op) && tj_parse_arrow_types(r, op) &&
           tj_resolve_to_results(r, op, first) && tj_parse_last_region(r, op);
}

static bool unequal_bounds(Reader *r)
{
    return tj_op_error(r, "needs a lower bound, an upper bound and a step for each dimension");
}

static bool lower_parallel(Reader *r, Operation *op)
{
    uint32_t depth = tj_segment(op, 0).count;
    if (!depth || tj_segment(op, 1).count != depth || tj_segment(op, 2).count != depth)
        return unequal_bounds(r);
    Nest nest = {.carried = tj_segment(op, 3)};
    Vals next;
    return tj_check_indices(r, (Vals){op->operands.at, 3 * depth}) &&
           tj_check_against_results(r, op, nest.carried, "initial values") &&
           plan_nest(r, &nest, op->operands.at, depth) &&
           read_body(r, op, &nest, "scf.reduce", &next) && end_nest(r, op, &nest, next);
}

static bool parse_reduce(Reader *r, Operation *op)
{
    if (tj_eat(r, '(') && (!tj_parse_operands(r, op) || !tj_expect(r, ':') ||
                           !tj_parse_operand_types(r, op, 0) || !tj_expect(r, ')')))
        return false;
    for (uint32_t i = 0; i < op->operands.count; i++)
        if ((i && !tj_expect(r, ',')) || !tj_parse_region(r, op))
            return false;
    return tj_parse_attr_dict(r, op);
}

static bool lower_reduce(Reader *r, Operation *op)
{
    const char *expected = r->region->terminator;
    if (!expected || strcmp(expected, "scf.reduce") != 0)
        return tj_op_error(r, "must end the body of an scf.parallel");
    Vals so_far = ((const Nest *)r->region->context)->carried;
    if (op->operands.count != so_far.count)
        return tj_op_error(r, "needs an operand for each of the loop's %u results", so_far.count);
    Val *next = TJ_NEW(&r->local, Val, so_far.count);
    for (uint32_t i = 0; next && i < so_far.count; i++) {
        Val pair[] = {so_far.at[i], op->operands.at[i]};
        RegionCall reduction = {.args = {pair, 2}, .terminator = "scf.reduce.return"};
        if (!tj_check_types(r, (Vals){pair + 1, 1}, &pair[0].type, 1, "reduced values") ||
            !tj_read_region(r, op, i, &reduction) ||
            !tj_check_types(r, reduction.yielded, &pair[0].type, 1, "returned values"))
            return false;
        next[i] = reduction.yielded.at[0];
    }
    return next && tj_yield(r, (Vals){next, so_far.count});
}

/* A list that repeats `number` for each dimension. */
static bool add_implied_list(Reader *r, Operation *op, int64_t number)
{
    bool ok = tj_add_number(r, op, op->region_args.count);
    for (uint32_t i = 0; ok && i < op->region_args.count; i++)
        ok = tj_add_number(r, op, number);
    return ok;
}

static bool parse_forall(Reader *r, Operation *op)
{
    if (!parse_positions(r, op))
        return false;
    bool ok;
    if (tj_eat_word(r, "in"))
        ok = add_implied_list(r, op, 0) && tj_parse_mixed_list(r, op, '(') &&
             add_implied_list(r, op, 1);
    else
        ok = tj_expect(r, '=') && tj_parse_mixed_list(r, op, '(') && tj_expect_word(r, "to") &&
             tj_parse_mixed_list(r, op, '(') && tj_expect_word(r, "step") &&
             tj_parse_mixed_list(r, op, '(');
    if (ok && tj_is_word(r->at, "shared_outs"))
        return tj_needs_rewrite(r, r->at, "tensor values");
    return ok && tj_parse_arrow_types(r, op) && tj_parse_last_region(r, op);
}

static bool lower_forall(Reader *r, Operation *op)
{
    MixedCursor cursor = {0};
    MixedList lower, upper, step;
    if (!tj_take_mixed_list(r, op, "staticLowerBound", &cursor, &lower) ||
        !tj_take_mixed_list(r, op, "staticUpperBound", &cursor, &upper) ||
        !tj_take_mixed_list(r, op, "staticStep", &cursor, &step))
        return false;
    if (upper.count != lower.count || step.count != lower.count ||
        cursor.operand != op->operands.count)
        return unequal_bounds(r);
    Nest nest = {.loops = TJ_NEW(&r->local, Loop, lower.count), .depth = lower.count};
    if (!nest.loops)
        return false;
    for (uint32_t i = 0; i < nest.depth; i++)
        nest.loops[i] = tj_index_loop(r, lower.values[i], upper.values[i], step.values[i]);
    Vals next;
    return read_body(r, op, &nest, "scf.forall.in_parallel", &next) && end_nest(r, op, &nest, next);
}

static bool parse_in_parallel(Reader *r, Operation *op)
{
    return tj_parse_region(r, op) && tj_parse_attr_dict(r, op);
}

/* Its region can only update tensors, and a loop that has those is never lowered here. */
static bool lower_in_parallel(Reader *r, Operation *op)
{
    uint32_t num_ops = r->result->num_ops;
    if (op->is_generic && tj_region_is_empty(op, 0))
        return tj_op_error(r, "needs a block, such as '^bb0:', in its region");
    RegionCall updates = {.may_omit_yield = true};
    return tj_read_region(r, op, 0, &updates) &&
           (r->result->num_ops == num_ops || tj_op_error(r, "can hold only updates of tensors")) &&
           tj_lower_yield(r, op);
}

/* `(a, max(b, c))`, which leaves one value for each dimension. */
static bool parse_affine_bounds(Reader *r, Operation *op, const char *keyword, AffineCode joiner)
{
    if (!tj_expect(r, '('))
        return false;
    for (uint32_t i = 0; i < op->region_args.count; i++) {
        if (i && !tj_expect(r, ','))
            return false;
        if (tj_eat_word(r, keyword)
                ? !tj_expect(r, '(') || !tj_parse_affine_exprs(r, op, ')', joiner)
                : !tj_parse_affine_expr(r, op))
            return false;
    }
    return tj_expect(r, ')');
}

static bool parse_affine_steps(Reader *r, Operation *op)
{
    if (tj_eat_word(r, "step"))
        return tj_expect(r, '(') && tj_parse_affine_exprs(r, op, ')', AFFINE_NONE);
    for (uint32_t i = 0; i < op->region_args.count; i++)
        if (!tj_affine_add_leaf(r, op, AFFINE_CONSTANT, 1))
            return false;
    return true;
}

/* Each kind becomes an attribute of its own, in order. */
static bool parse_affine_reductions(Reader *r, Operation *op)
{
    if (!tj_eat_word(r, "reduce"))
        return true;
    if (!tj_expect(r, '('))
        return false;
    do {
        if (!tj_add_attr(r, op, "reduction", r->at) || !tj_skip_string(r))
            return false;
    } while (tj_eat(r, ','));
    return tj_expect(r, ')');
}

static bool parse_affine_parallel(Reader *r, Operation *op)
{
    return parse_positions(r, op) && tj_expect(r, '=') &&
           parse_affine_bounds(r, op, "max", AFFINE_MAX) && tj_expect_word(r, "to") &&
           parse_affine_bounds(r, op, "min", AFFINE_MIN) && parse_affine_steps(r, op) &&
           parse_affine_reductions(r, op) && tj_parse_arrow_types(r, op) &&
           tj_parse_last_region(r, op);
}

/* Evaluates a map and joins each group of its results. `first` moves past the map's operands. */
static bool grouped_bounds(Reader *r, Operation *op, AffineCode joiner, uint32_t *first,
                           Val *bounds, uint32_t depth)
{
    bool is_lower = joiner == AFFINE_MAX;
    Attr map = tj_require_attr(r, op, is_lower ? "lowerBoundsMap" : "upperBoundsMap");
    Attr sizes = tj_require_attr(r, op, is_lower ? "lowerBoundsGroups" : "upperBoundsGroups");
    AffineShape shape;
    Ints groups;
    Vals values;
    op->numbers.count = 0;
    if (!tj_affine_add_map(r, op, map, *first, AFFINE_NONE, &shape) ||
        !tj_attr_ints(r, sizes, &groups) || !tj_verify_elements(r, sizes, r->i32) ||
        !tj_affine_run(r, op, &values))
        return false;
    Vals inputs = tj_operands_from(op, *first);
    inputs.count = inputs.count < shape.num_inputs ? inputs.count : shape.num_inputs;
    if (!tj_verify_affine_inputs(r, inputs, shape.num_dims))
        return false;
    *first += shape.num_inputs;
    uint32_t next = 0;
    for (uint32_t i = 0; i < depth; i++) {
        if (groups.count != depth || groups.at[i] < 1 || groups.at[i] > values.count - next)
            return unequal_bounds(r);
        bounds[i] = values.at[next++];
        for (int64_t k = 1; k < groups.at[i]; k++)
            bounds[i].one = tj_affine_apply(r, joiner, bounds[i].one, values.at[next++].one);
    }
    return true;
}

/* Gives what the custom form would: the bounds and steps, and an attribute for each reduction. */
static bool decode_affine_parallel(Reader *r, Operation *op, Vals *all)
{
    Ints steps;
    if (!tj_attr_ints(r, tj_require_attr(r, op, "steps"), &steps))
        return false;
    uint32_t depth = steps.count;
    uint32_t first = 0;
    Val *bounds = TJ_NEW(&r->local, Val, 3 * depth);
    if (!bounds || !grouped_bounds(r, op, AFFINE_MAX, &first, bounds, depth) ||
        !grouped_bounds(r, op, AFFINE_MIN, &first, bounds + depth, depth))
        return false;
    for (uint32_t i = 0; i < depth; i++)
        bounds[2 * depth + i] = tj_val(r->index, tj_i64(r, steps.at[i]));
    *all = (Vals){bounds, 3 * depth};
    AttrWalk walk = tj_attr_walk(r, tj_find_attr(op, "reductions"));
    op->attrs.count = 0;
    while (tj_attr_next(r, &walk))
        tj_add_attr(r, op, "reduction", walk.value);
    return !tj_failed(r->diag);
}

/* Here alone, MLIR wants the sign of an integer in its type. */
static bool suits_reduction(Combiner combiner, TypeRef type)
{
    if (combiner == COMBINE_MAXS || combiner == COMBINE_MINS)
        return type->signedness == SIGNED;
    if (combiner == COMBINE_MAXU || combiner == COMBINE_MINU)
        return type->signedness == UNSIGNED;
    return type->kind != TYPE_INDEX || combiner == COMBINE_ASSIGN;
}

static bool lower_affine_parallel(Reader *r, Operation *op)
{
    uint32_t count = op->result_types.count;
    Vals bounds;
    if (!(op->is_generic ? decode_affine_parallel(r, op, &bounds) : tj_affine_run(r, op, &bounds)))
        return false;
    if (!op->is_generic && bounds.count != 3 * op->region_args.count)
        return unequal_bounds(r);
    if (op->attrs.count < count)
        return tj_op_error(r, "needs a reduction for each result");
    Combiner *combiners = TJ_NEW(&r->local, Combiner, count);
    Val *values = TJ_NEW(&r->local, Val, count);
    if (!combiners || !values)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!tj_attr_combiner(r, op->attrs.at[i].value, op->result_types.at[i], &combiners[i]))
            return false;
        if (!suits_reduction(combiners[i], op->result_types.at[i]) &&
            tj_needs_verifying(r, op->start))
            return tj_op_error(r, "cannot reduce %s in this way",
                               tj_type_text(r, op->result_types.at[i]));
        values[i] = tj_combiner_identity(r, combiners[i], op->result_types.at[i]);
    }
    Nest nest = {.is_affine = true, .carried = {values, count}};
    Vals yielded;
    if (!plan_nest(r, &nest, bounds.at, bounds.count / 3) ||
        !read_body(r, op, &nest, "affine.yield", &yielded))
        return false;
    for (uint32_t i = 0; i < count; i++)
        values[i] = tj_combine(r, combiners[i], nest.carried.at[i], yielded.at[i]);
    return end_nest(r, op, &nest, (Vals){values, count});
}

const OpDef tj_scf_parallel_ops[] = {
    {"scf.parallel", parse_parallel, lower_parallel, VARIADIC, OP_HAS_REGIONS | OP_HAS_RULES, 0},
    {"scf.reduce", parse_reduce, lower_reduce, VARIADIC, OP_ENDS_BLOCK | OP_HAS_REGIONS, 0},
    {"scf.reduce.return", tj_parse_typed_operands, tj_lower_yield, 1, OP_ENDS_BLOCK, 0},
    {"scf.forall", parse_forall, lower_forall, VARIADIC, OP_HAS_REGIONS, 0},
    {"scf.forall.in_parallel", parse_in_parallel, lower_in_parallel, 0,
     OP_ENDS_BLOCK | OP_HAS_REGIONS, 0},
    {0},
};

const OpDef tj_affine_parallel_ops[] = {
    {"affine.parallel", parse_affine_parallel, lower_affine_parallel, VARIADIC, OP_HAS_REGIONS, 0},
    {0},
};
