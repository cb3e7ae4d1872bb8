/* The affine dialect, but for affine.parallel. */
#include "dialects/dialect.h"
#include "lower/bounds.h"

static const char yield[] = "affine.yield";

static bool check_num_inputs(Lowerer *l, AffineShape shape, uint32_t count)
{
    return shape.num_inputs == count ||
           tj_op_error(l, "gives %u operands to a map or set that takes %u", count,
                       shape.num_inputs);
}

static bool check_inputs(Lowerer *l, AffineShape shape, TypedValues inputs)
{
    return check_num_inputs(l, shape, inputs.count) &&
           tj_verify_affine_inputs(l, inputs, shape.num_dims);
}

/* `(%dimensions)[%symbols]` */
static bool parse_inputs(Parser *p, Operation *op, uint32_t *num_dims)
{
    uint32_t first = op->operands.count;
    if (!tj_parse_operands_in(p, op, '(', p->l->index))
        return false;
    *num_dims = op->operands.count - first;
    return *p->at != '[' || tj_parse_operands_in(p, op, '[', p->l->index);
}

static bool check_num_dims(Lowerer *l, AffineShape shape, uint32_t count)
{
    return shape.num_dims == count ||
           tj_op_error(l, "gives %u dimensions to a map or set that takes %u", count,
                       shape.num_dims);
}

/* For an op whose operands are all inputs. The dimensions become its first group. */
static bool parse_all_inputs(Parser *p, Operation *op)
{
    uint32_t num_dims;
    return parse_inputs(p, op, &num_dims) && TJ_PUSH(p->l->scratch, op->segments, num_dims);
}

static bool check_all_inputs(Lowerer *l, const Operation *op, AffineShape shape)
{
    return check_num_inputs(l, shape, op->operands.count) &&
           (op->is_generic || check_num_dims(l, shape, tj_segment(op, 0).count));
}

static bool parse_apply(Parser *p, Operation *op)
{
    return tj_add_attr(p->l, op, "map", tj_parse_untyped_attr(p)) && parse_all_inputs(p, op) &&
           tj_parse_attr_dict(p, op);
}

/* Also affine.min and affine.max; the row's code joins the results. */
static bool lower_apply(Lowerer *l, Operation *op)
{
    AffineShape shape;
    TypedValues values;
    if (!tj_affine_add_map(l, op, tj_require_attr(l, op, "map"), 0, op->def->code, &shape) ||
        !check_all_inputs(l, op, shape) || !tj_affine_run(l, op, &values))
        return false;
    if (values.count != 1)
        return tj_op_error(l, "needs a map with one result, not %u", values.count);
    return tj_result(l, op, values.at[0]) &&
           (op->def->code != AFFINE_NONE || tj_verify_affine_results(l, op, shape.num_dims));
}

static bool parse_bound(Parser *p, Operation *op, const char *keyword, AffineCode joiner)
{
    bool has_keyword = tj_eat_word(p, keyword);
    uint32_t first = op->operands.count;
    if (*p->at == '%')
        return tj_parse_operand(p, op) && tj_resolve(p, op, first, p->l->index) &&
               tj_verify_affine_input(p->l, op->operands.at[first].one, true) &&
               tj_affine_add_leaf(p->l, op, AFFINE_OPERAND, first);
    const char *start = p->at;
    int64_t number;
    if (tj_char_is(*start, CHAR_DIGIT))
        return tj_parse_int(p, &number) && tj_affine_add_leaf(p->l, op, AFFINE_CONSTANT, number);
    Attr bound = tj_parse_untyped_attr(p);
    if (!bound)
        return false;
    if (tj_attr_kind(bound) == ATTR_NUMBER)
        return tj_attr_int(p->l, bound, &number) &&
               tj_affine_add_leaf(p->l, op, AFFINE_CONSTANT, number);
    AffineShape shape;
    uint32_t num_dims;
    if (!tj_affine_add_map(p->l, op, bound, first, joiner, &shape) ||
        !parse_inputs(p, op, &num_dims) ||
        !check_inputs(p->l, shape, tj_operands_from(op, first)) ||
        !check_num_dims(p->l, shape, num_dims))
        return false;
    return has_keyword || shape.num_results == 1 ||
           tj_error_at(p->l, start, "a bound with several results needs `%s` before it", keyword);
}

/* Leaves a program for the lower bound, the upper bound and the step. */
static bool parse_for(Parser *p, Operation *op)
{
    int64_t step = 1;
    return tj_parse_region_arg(p, op, false) && tj_expect(p, '=') &&
           parse_bound(p, op, "max", AFFINE_MAX) && tj_end_segment(p, op) &&
           tj_expect_word(p, "to") && parse_bound(p, op, "min", AFFINE_MIN) &&
           tj_end_segment(p, op) && (!tj_eat_word(p, "step") || tj_parse_int(p, &step)) &&
           tj_affine_add_leaf(p->l, op, AFFINE_CONSTANT, step) && tj_parse_iter_args(p, op) &&
           tj_end_segment(p, op) && tj_parse_last_region(p, op);
}

static bool add_generic_bounds(Lowerer *l, Operation *op)
{
    uint32_t num_lower = tj_segment(op, 0).count;
    AffineShape shape;
    int64_t step;
    return tj_affine_add_map(l, op, tj_require_attr(l, op, "lowerBoundMap"), 0, AFFINE_MAX,
                             &shape) &&
           check_inputs(l, shape, tj_segment(op, 0)) &&
           tj_affine_add_map(l, op, tj_require_attr(l, op, "upperBoundMap"), num_lower, AFFINE_MIN,
                             &shape) &&
           check_inputs(l, shape, tj_segment(op, 1)) &&
           tj_attr_int(l, tj_require_attr(l, op, "step"), &step) &&
           tj_affine_add_leaf(l, op, AFFINE_CONSTANT, step);
}

static bool lower_for(Lowerer *l, Operation *op)
{
    TypedValues bounds;
    if ((op->is_generic && !add_generic_bounds(l, op)) || !tj_affine_run(l, op, &bounds))
        return false;
    if (op->numbers.at[op->numbers.count - 1] <= 0)
        return tj_op_error(l, "needs a positive step");
    CountedLoop loop = tj_index_loop(l, bounds.at[0].one, bounds.at[1].one, bounds.at[2].one);
    loop.is_affine = true;
    return tj_lower_loop(l, op, &loop, tj_segment(op, 2), yield);
}

static bool parse_if(Parser *p, Operation *op)
{
    return tj_add_attr(p->l, op, "condition", tj_parse_untyped_attr(p)) &&
           parse_all_inputs(p, op) && tj_parse_choice(p, op);
}

static bool lower_if(Lowerer *l, Operation *op)
{
    AffineShape shape;
    TypedValues holds;
    return tj_affine_add_set(l, op, tj_require_attr(l, op, "condition"), &shape) &&
           check_all_inputs(l, op, shape) && check_inputs(l, shape, tj_operands_from(op, 0)) &&
           tj_affine_run(l, op, &holds) && tj_lower_choice(l, op, holds.at[0].one, yield);
}

/* Memory. The row's code says what is moved. */
enum { STORES = 1, MOVES_VECTOR = 2 };

static bool parse_subscripts(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_expect(p, '[') &&
           tj_parse_affine_exprs(p, op, ']', AFFINE_NONE);
}

static bool parse_access(Parser *p, Operation *op)
{
    uint32_t memref = op->def->code & STORES;
    if ((memref && (!tj_parse_operand(p, op) || !tj_expect(p, ','))) || !parse_subscripts(p, op) ||
        !tj_parse_attr_dict(p, op))
        return false;
    TypeRef type = tj_parse_memref_type(p, op, memref);
    if (!type)
        return false;
    TypeRef moved = type->element;
    if (op->def->code & MOVES_VECTOR)
        moved = tj_expect(p, ',') ? tj_parse_type(p) : NULL;
    return memref ? tj_resolve(p, op, 0, moved) : tj_add_result_type(p->l, op, moved);
}

static bool find_element(Lowerer *l, Operation *op, uint32_t memref, TypedValues *subscripts,
                         Address *address)
{
    AffineShape shape;
    if (!tj_require_operands(l, op, memref + 1))
        return false;
    if (op->is_generic && (!tj_affine_add_map(l, op, tj_require_attr(l, op, "map"), memref + 1,
                                              AFFINE_NONE, &shape) ||
                           !check_inputs(l, shape, tj_operands_from(op, memref + 1))))
        return false;
    return tj_affine_run(l, op, subscripts) &&
           tj_element_address(l, &op->operands.at[memref], *subscripts, address);
}

static bool lower_access(Lowerer *l, Operation *op)
{
    uint32_t memref = op->def->code & STORES;
    TypedValues subscripts;
    Address address;
    if (!find_element(l, op, memref, &subscripts, &address))
        return false;
    TypeRef moved = memref ? op->operands.at[0].type : tj_result_type(l, op);
    TypeRef element = moved;
    if (op->def->code & MOVES_VECTOR) {
        if (moved->kind != TYPE_VECTOR || moved->rank > 1)
            return tj_decline(l);
        element = moved->element;
    }
    if (!tj_check_element(l, op->operands.at[memref].type, element))
        return false;
    if (tj_checks_bounds(l))
        tj_check_footprint(l, &(Footprint){&op->operands.at[memref], subscripts, moved,
                                           .rank = moved == element ? 0 : moved->rank});
    if (!memref)
        return tj_result(l, op, tj_load(l, moved, address.base, address.offset, 0));
    tj_store(l, op->operands.at[0], address.base, address.offset, 0);
    return true;
}

static bool parse_prefetch(Parser *p, Operation *op)
{
    return parse_subscripts(p, op) && tj_parse_prefetch_hints(p, op);
}

static bool lower_prefetch(Lowerer *l, Operation *op)
{
    Address address;
    return find_element(l, op, 0, &(TypedValues){0}, &address) && tj_prefetch(l, op, address);
}

static bool parse_delinearize(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_resolve(p, op, 0, p->l->index) &&
           tj_expect_word(p, "into") && tj_parse_mixed_list(p, op, '(') &&
           tj_parse_attr_dict(p, op) && tj_expect(p, ':') && tj_parse_result_type_list(p, op);
}

/* The sizes of all but the outermost of `count` indices, whose own size is optional. */
static const Value *inner_sizes(Lowerer *l, const Operation *op, uint32_t first, uint32_t count)
{
    MixedList basis;
    if (!tj_take_mixed_list(l, op, "static_basis", &(MixedCursor){.operand = first}, &basis))
        return NULL;
    if (count && (basis.count == count || basis.count + 1 == count))
        return basis.values + (basis.count == count);
    tj_op_error(l, "has %u indices, which a basis of %u sizes does not suit", count, basis.count);
    return NULL;
}

static bool lower_delinearize(Lowerer *l, Operation *op)
{
    uint32_t count = op->result_types.count;
    if (!tj_require_operands(l, op, 1) || !tj_check_indices(l, tj_operands_from(op, 0)))
        return false;
    const Value *sizes = inner_sizes(l, op, 1, count);
    if (!sizes || !TJ_RESERVE(l->scratch, op->results, count))
        return false;
    op->results.count = count;
    Value rest = op->operands.at[0].one;
    for (uint32_t i = count - 1; i > 0; i--) {
        Value outer = tj_index_floor_div(l, rest, sizes[i - 1]);
        Value inner = tj_index_sub(l, rest, tj_index_mul(l, outer, sizes[i - 1]));
        op->results.at[i] = tj_typed(l->index, inner);
        rest = outer;
    }
    op->results.at[0] = tj_typed(l->index, rest);
    return true;
}

static bool parse_linearize(Parser *p, Operation *op)
{
    tj_eat_word(p, "disjoint");
    return tj_parse_operands_in(p, op, '[', p->l->index) && tj_end_segment(p, op) &&
           tj_expect_word(p, "by") && tj_parse_mixed_list(p, op, '(') &&
           tj_parse_attr_dict(p, op) && tj_add_result_type(p->l, op, tj_parse_colon_type(p));
}

static bool lower_linearize(Lowerer *l, Operation *op)
{
    TypedValues indices = tj_segment(op, 0);
    const Value *sizes = inner_sizes(l, op, indices.count, indices.count);
    if (!sizes || !tj_check_indices(l, indices))
        return false;
    Value linear = indices.at[0].one;
    for (uint32_t i = 1; i < indices.count; i++)
        linear = tj_index_add(l, tj_index_mul(l, linear, sizes[i - 1]), indices.at[i].one);
    return tj_result(l, op, tj_typed(l->index, linear));
}

const OpDef tj_affine_ops[] = {
    {"affine.apply", parse_apply, lower_apply, VARIADIC, 0, AFFINE_NONE},
    {"affine.min", parse_apply, lower_apply, VARIADIC, 0, AFFINE_MIN},
    {"affine.max", parse_apply, lower_apply, VARIADIC, 0, AFFINE_MAX},
    {"affine.for", parse_for, lower_for, VARIADIC, TRAIT_REGIONS, 0},
    {"affine.if", parse_if, lower_if, VARIADIC, TRAIT_REGIONS, 0},
    {"affine.load", parse_access, lower_access, VARIADIC, 0, 0},
    {"affine.store", parse_access, lower_access, VARIADIC, 0, STORES},
    {"affine.vector_load", parse_access, lower_access, VARIADIC, 0, MOVES_VECTOR},
    {"affine.vector_store", parse_access, lower_access, VARIADIC, 0, STORES | MOVES_VECTOR},
    {"affine.prefetch", parse_prefetch, lower_prefetch, VARIADIC, 0, 0},
    {"affine.delinearize_index", parse_delinearize, lower_delinearize, VARIADIC, TRAIT_RULES, 0},
    {"affine.linearize_index", parse_linearize, lower_linearize, VARIADIC, TRAIT_RULES, 0},
    {yield, tj_parse_typed_operands, tj_lower_yield, VARIADIC, TRAIT_ENDS_BLOCK, 0},
    {0},
};
