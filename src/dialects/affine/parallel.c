/* affine.parallel. */
#include "dialects/dialect.h"
#include "lower/combine.h"

/* `(a, max(b, c))`, which leaves one value for each dimension. */
static bool parse_affine_bounds(Parser *p, Operation *op, const char *keyword, AffineCode joiner)
{
    if (!tj_expect(p, '('))
        return false;
    for (uint32_t i = 0; i < op->region_args.count; i++) {
        if (i && !tj_expect(p, ','))
            return false;
        if (tj_eat_word(p, keyword)
                ? !tj_expect(p, '(') || !tj_parse_affine_exprs(p, op, ')', joiner)
                : !tj_parse_affine_expr(p, op))
            return false;
    }
    return tj_expect(p, ')');
}

static bool parse_affine_steps(Parser *p, Operation *op)
{
    if (tj_eat_word(p, "step"))
        return tj_expect(p, '(') && tj_parse_affine_exprs(p, op, ')', AFFINE_NONE);
    for (uint32_t i = 0; i < op->region_args.count; i++)
        if (!tj_affine_add_leaf(p->l, op, AFFINE_CONSTANT, 1))
            return false;
    return true;
}

/* Each kind becomes an attribute of its own, in order. */
static bool parse_affine_reductions(Parser *p, Operation *op)
{
    if (!tj_eat_word(p, "reduce"))
        return true;
    if (!tj_expect(p, '('))
        return false;
    do {
        if (!tj_add_attr(p->l, op, "reduction", tj_attr_here(p)) || !tj_skip_string(p))
            return false;
    } while (tj_eat(p, ','));
    return tj_expect(p, ')');
}

static bool parse_affine_parallel(Parser *p, Operation *op)
{
    return tj_parse_positions(p, op) && tj_expect(p, '=') &&
           parse_affine_bounds(p, op, "max", AFFINE_MAX) && tj_expect_word(p, "to") &&
           parse_affine_bounds(p, op, "min", AFFINE_MIN) && parse_affine_steps(p, op) &&
           parse_affine_reductions(p, op) && tj_parse_arrow_types(p, op) &&
           tj_parse_last_region(p, op);
}

/* Evaluates a map and joins each group of its results. `first` moves past the map's operands. */
static bool grouped_bounds(Lowerer *l, Operation *op, AffineCode joiner, uint32_t *first,
                           TypedValue *bounds, uint32_t depth)
{
    bool is_lower = joiner == AFFINE_MAX;
    Attr map = tj_require_attr(l, op, is_lower ? "lowerBoundsMap" : "upperBoundsMap");
    Attr sizes = tj_require_attr(l, op, is_lower ? "lowerBoundsGroups" : "upperBoundsGroups");
    AffineShape shape;
    Ints groups;
    TypedValues values;
    op->numbers.count = 0;
    if (!tj_affine_add_map(l, op, map, *first, AFFINE_NONE, &shape) ||
        !tj_attr_ints(l, sizes, &groups) || !tj_verify_elements(l, sizes, l->i32) ||
        !tj_affine_run(l, op, &values))
        return false;
    TypedValues inputs = tj_operands_from(op, *first);
    inputs.count = inputs.count < shape.num_inputs ? inputs.count : shape.num_inputs;
    if (!tj_verify_affine_inputs(l, inputs, shape.num_dims))
        return false;
    *first += shape.num_inputs;
    uint32_t next = 0;
    for (uint32_t i = 0; i < depth; i++) {
        if (groups.count != depth || groups.at[i] < 1 || groups.at[i] > values.count - next)
            return tj_unequal_bounds(l);
        bounds[i] = values.at[next++];
        for (int64_t k = 1; k < groups.at[i]; k++)
            bounds[i].one = tj_affine_apply(l, joiner, bounds[i].one, values.at[next++].one);
    }
    return true;
}

/* Gives what the custom form would: the bounds and steps, and an attribute for each reduction. */
static bool decode_affine_parallel(Lowerer *l, Operation *op, TypedValues *all)
{
    Ints steps;
    if (!tj_attr_ints(l, tj_require_attr(l, op, "steps"), &steps))
        return false;
    uint32_t depth = steps.count;
    uint32_t first = 0;
    TypedValue *bounds = TJ_NEW(&l->local, TypedValue, 3 * depth);
    if (!bounds || !grouped_bounds(l, op, AFFINE_MAX, &first, bounds, depth) ||
        !grouped_bounds(l, op, AFFINE_MIN, &first, bounds + depth, depth))
        return false;
    for (uint32_t i = 0; i < depth; i++)
        bounds[2 * depth + i] = tj_typed(l->index, tj_i64(l, steps.at[i]));
    *all = (TypedValues){bounds, 3 * depth};
    AttrWalk walk = tj_attr_walk(l, tj_find_attr(op, "reductions"));
    op->attrs.count = 0;
    while (tj_attr_next(l, &walk))
        tj_add_attr(l, op, "reduction", walk.value);
    return !tj_failed(l->diag);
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

static bool lower_affine_parallel(Lowerer *l, Operation *op)
{
    uint32_t count = op->result_types.count;
    TypedValues bounds;
    if (!(op->is_generic ? decode_affine_parallel(l, op, &bounds) : tj_affine_run(l, op, &bounds)))
        return false;
    if (!op->is_generic && bounds.count != 3 * op->region_args.count)
        return tj_unequal_bounds(l);
    if (op->attrs.count < count)
        return tj_op_error(l, "needs a reduction for each result");
    Combiner *combiners = TJ_NEW(&l->local, Combiner, count);
    TypedValue *values = TJ_NEW(&l->local, TypedValue, count);
    if (!combiners || !values)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!tj_attr_combiner(l, op->attrs.at[i].value, op->result_types.at[i], &combiners[i]))
            return false;
        if (!suits_reduction(combiners[i], op->result_types.at[i]) &&
            tj_needs_verifying(l, op->start))
            return tj_op_error(l, "cannot reduce %s in this way",
                               tj_type_text(l, op->result_types.at[i]));
        values[i] = tj_combiner_identity(l, combiners[i], op->result_types.at[i]);
    }
    Nest nest = {.is_affine = true, .carried = {values, count}};
    TypedValues yielded;
    if (!tj_plan_nest(l, &nest, bounds.at, bounds.count / 3) ||
        !tj_read_nest_body(l, op, &nest, "affine.yield", &yielded))
        return false;
    for (uint32_t i = 0; i < count; i++)
        values[i] = tj_combine(l, combiners[i], nest.carried.at[i], yielded.at[i]);
    return tj_end_nest(l, op, &nest, (TypedValues){values, count});
}

const OpDef tj_affine_parallel_ops[] = {
    {"affine.parallel", parse_affine_parallel, lower_affine_parallel, VARIADIC, TRAIT_REGIONS, 0},
    {0},
};
