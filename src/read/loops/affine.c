/* The affine dialect, but for affine.parallel. */
#include "read/loops/affine_map.h"
#include "read/loops/flow.h"
#include "read/memref/descriptor.h"
#include "read/verify/verify.h"

static const char yield[] = "affine.yield";

static bool check_num_inputs(Reader *r, AffineShape shape, uint32_t count)
{
    return shape.num_inputs == count ||
           tj_op_error(r, "gives %u operands to a map or set that takes %u", count,
                       shape.num_inputs);
}

static bool check_inputs(Reader *r, AffineShape shape, Vals inputs)
{
    return check_num_inputs(r, shape, inputs.count) &&
           tj_verify_affine_inputs(r, inputs, shape.num_dims);
}

/* `(%dimensions)[%symbols]` */
static bool parse_inputs(Reader *r, Operation *op, uint32_t *num_dims)
{
    uint32_t first = op->operands.count;
    if (!tj_parse_operands_in(r, op, '(', r->index))
        return false;
    *num_dims = op->operands.count - first;
    return *r->at != '[' || tj_parse_operands_in(r, op, '[', r->index);
}

static bool check_num_dims(Reader *r, AffineShape shape, uint32_t count)
{
    return shape.num_dims == count ||
           tj_op_error(r, "gives %u dimensions to a map or set that takes %u", count,
                       shape.num_dims);
}

/* For an op whose operands are all inputs. The dimensions become its first group. */
static bool parse_all_inputs(Reader *r, Operation *op)
{
    uint32_t num_dims;
    return parse_inputs(r, op, &num_dims) && TJ_PUSH(r->scratch, op->segments, num_dims);
}

static bool check_all_inputs(Reader *r, const Operation *op, AffineShape shape)
{
    return check_num_inputs(r, shape, op->operands.count) &&
           (op->is_generic || check_num_dims(r, shape, tj_segment(op, 0).count));
}

static bool parse_apply(Reader *r, Operation *op)
{
    return tj_add_attr(r, op, "map", tj_parse_untyped_attr(r)) && parse_all_inputs(r, op) &&
           tj_parse_attr_dict(r, op);
}

/* Also affine.min and affine.max; the row's code joins the results. */
static bool lower_apply(Reader *r, Operation *op)
{
    AffineShape shape;
    Vals values;
    if (!tj_affine_add_map(r, op, tj_require_attr(r, op, "map"), 0, op->def->code, &shape) ||
        !check_all_inputs(r, op, shape) || !tj_affine_run(r, op, &values))
        return false;
    if (values.count != 1)
        return tj_op_error(r, "needs a map with one result, not %u", values.count);
    return tj_result(r, op, values.at[0]) &&
           (op->def->code != AFFINE_NONE || tj_verify_affine_results(r, op, shape.num_dims));
}

static bool parse_bound(Reader *r, Operation *op, const char *keyword, AffineCode joiner)
{
    bool has_keyword = tj_eat_word(r, keyword);
    uint32_t first = op->operands.count;
    if (*r->at == '%')
        return tj_parse_operand(r, op) && tj_resolve(r, op, first, r->index) &&
               tj_verify_affine_input(r, op->operands.at[first].one, true) &&
               tj_affine_add_leaf(r, op, AFFINE_OPERAND, first);
    const char *start = r->at;
    int64_t number;
    if (tj_char_is(*start, CHAR_DIGIT))
        return tj_parse_int(r, &number) && tj_affine_add_leaf(r, op, AFFINE_CONSTANT, number);
    Attr bound = tj_parse_untyped_attr(r);
    if (!bound)
        return false;
    if (*bound == '-' || tj_char_is(*bound, CHAR_DIGIT))
        return tj_attr_int(r, bound, &number) && tj_affine_add_leaf(r, op, AFFINE_CONSTANT, number);
    AffineShape shape;
    uint32_t num_dims;
    if (!tj_affine_add_map(r, op, bound, first, joiner, &shape) ||
        !parse_inputs(r, op, &num_dims) || !check_inputs(r, shape, tj_operands_from(op, first)) ||
        !check_num_dims(r, shape, num_dims))
        return false;
    return has_keyword || shape.num_results == 1 ||
           tj_error_at(r, start, "a bound with several results needs `%s` before it", keyword);
}

/* Leaves a program for the lower bound, the upper bound and the step. */
static bool parse_for(Reader *r, Operation *op)
{
    int64_t step = 1;
    return tj_parse_region_arg(r, op, false) && tj_expect(r, '=') &&
           parse_bound(r, op, "max", AFFINE_MAX) && tj_end_segment(r, op) &&
           tj_expect_word(r, "to") && parse_bound(r, op, "min", AFFINE_MIN) &&
           tj_end_segment(r, op) && (!tj_eat_word(r, "step") || tj_parse_int(r, &step)) &&
           tj_affine_add_leaf(r, op, AFFINE_CONSTANT, step) && tj_parse_iter_args(r, op) &&
           tj_end_segment(r, op) && tj_parse_last_region(r, op);
}

static bool add_generic_bounds(Reader *r, Operation *op)
{
    uint32_t num_lower = tj_segment(op, 0).count;
    AffineShape shape;
    int64_t step;
    return tj_affine_add_map(r, op, tj_require_attr(r, op, "lowerBoundMap"), 0, AFFINE_MAX,
                             &shape) &&
           check_inputs(r, shape, tj_segment(op, 0)) &&
           tj_affine_add_map(r, op, tj_require_attr(r, op, "upperBoundMap"), num_lower, AFFINE_MIN,
                             &shape) &&
           check_inputs(r, shape, tj_segment(op, 1)) &&
           tj_attr_int(r, tj_require_attr(r, op, "step"), &step) &&
           tj_affine_add_leaf(r, op, AFFINE_CONSTANT, step);
}

static bool lower_for(Reader *r, Operation *op)
{
    Vals bounds;
    if ((op->is_generic && !add_generic_bounds(r, op)) || !tj_affine_run(r, op, &bounds))
        return false;
    if (op->numbers.at[op->numbers.count - 1] <= 0)
        return tj_op_error(r, "needs a positive step");
    Loop loop = tj_index_loop(r, bounds.at[0].one, bounds.at[1].one, bounds.at[2].one);
    loop.is_affine = true;
    return tj_lower_loop(r, op, &loop, tj_segment(op, 2), yield);
}

static bool parse_if(Reader *r, Operation *op)
{
    return tj_add_attr(r, op, "condition", tj_parse_untyped_attr(r)) && parse_all_inputs(r, op) &&
           tj_parse_choice(r, op);
}

static bool lower_if(Reader *r, Operation *op)
{
    AffineShape shape;
    Vals holds;
    return tj_affine_add_set(r, op, tj_require_attr(r, op, "condition"), &shape) &&
           check_all_inputs(r, op, shape) && check_inputs(r, shape, tj_operands_from(op, 0)) &&
           tj_affine_run(r, op, &holds) && tj_lower_choice(r, op, holds.at[0].one, yield);
}

/* Memory. The row's code says what is moved. */
enum { STORES = 1, MOVES_VECTOR = 2 };

static bool parse_subscripts(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_expect(r, '[') &&
           tj_parse_affine_exprs(r, op, ']', AFFINE_NONE);
}

static bool parse_access(Reader *r, Operation *op)
{
    uint32_t memref = op->def->code & STORES;
    if ((memref && (!tj_parse_operand(r, op) || !tj_expect(r, ','))) || !parse_subscripts(r, op) ||
        !tj_parse_attr_dict(r, op))
        return false;
    TypeRef type = tj_parse_memref_type(r, op, memref);
    if (!type)
        return false;
    TypeRef moved = type->element;
    if (op->def->code & MOVES_VECTOR)
        moved = tj_expect(r, ',') ? tj_parse_type(r) : NULL;
    return memref ? tj_resolve(r, op, 0, moved) : tj_add_result_type(r, op, moved);
}

static bool find_element(Reader *r, Operation *op, uint32_t memref, Address *address)
{
    AffineShape shape;
    Vals subscripts;
    if (!tj_require_operands(r, op, memref + 1))
        return false;
    if (op->is_generic && (!tj_affine_add_map(r, op, tj_require_attr(r, op, "map"), memref + 1,
                                              AFFINE_NONE, &shape) ||
                           !check_inputs(r, shape, tj_operands_from(op, memref + 1))))
        return false;
    return tj_affine_run(r, op, &subscripts) &&
           tj_element_address(r, &op->operands.at[memref], subscripts, address);
}

static bool lower_access(Reader *r, Operation *op)
{
    uint32_t memref = op->def->code & STORES;
    Address address;
    if (!find_element(r, op, memref, &address))
        return false;
    TypeRef moved = memref ? op->operands.at[0].type : tj_result_type(r, op);
    TypeRef element = moved;
    if (op->def->code & MOVES_VECTOR) {
        if (moved->kind != TYPE_VECTOR || moved->rank > 1)
            return tj_decline(r);
        element = moved->element;
    }
    if (!tj_check_element(r, op->operands.at[memref].type, element))
        return false;
    if (!memref)
        return tj_result(r, op, tj_load(r, moved, address.base, address.offset, 0));
    tj_store(r, op->operands.at[0], address.base, address.offset, 0);
    return true;
}

static bool parse_prefetch(Reader *r, Operation *op)
{
    return parse_subscripts(r, op) && tj_parse_prefetch_hints(r, op);
}

static bool lower_prefetch(Reader *r, Operation *op)
{
    Address address;
    return find_element(r, op, 0, &address) && tj_prefetch(r, op, address);
}

static bool parse_delinearize(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_resolve(r, op, 0, r->index) && tj_expect_word(r, "into") &&
           tj_parse_mixed_list(r, op, '(') && tj_parse_attr_dict(r, op) && tj_expect(r, ':') &&
           tj_parse_result_type_list(r, op);
}

/* The sizes of all but the outermost of `count` indices, whose own size is optional. */
static const Value *inner_sizes(Reader *r, const Operation *op, uint32_t first, uint32_t count)
{
    MixedList basis;
    if (!tj_take_mixed_list(r, op, "static_basis", &(MixedCursor){.operand = first}, &basis))
        return NULL;
    if (count && (basis.count == count || basis.count + 1 == count))
        return basis.values + (basis.count == count);
    tj_op_error(r, "has %u indices, which a basis of %u sizes does not suit", count, basis.count);
    return NULL;
}

static bool lower_delinearize(Reader *r, Operation *op)
{
    uint32_t count = op->result_types.count;
    if (!tj_require_operands(r, op, 1) || !tj_check_indices(r, tj_operands_from(op, 0)))
        return false;
    const Value *sizes = inner_sizes(r, op, 1, count);
    if (!sizes || !TJ_RESERVE(r->scratch, op->results, count))
        return false;
    op->results.count = count;
    Value rest = op->operands.at[0].one;
    for (uint32_t i = count - 1; i > 0; i--) {
        Value outer = tj_index_floor_div(r, rest, sizes[i - 1]);
        Value inner = tj_index_sub(r, rest, tj_index_mul(r, outer, sizes[i - 1]));
        op->results.at[i] = tj_val(r->index, inner);
        rest = outer;
    }
    op->results.at[0] = tj_val(r->index, rest);
    return true;
}

static bool parse_linearize(Reader *r, Operation *op)
{
    tj_eat_word(r, "disjoint");
    return tj_parse_operands_in(r, op, '[', r->index) && tj_end_segment(r, op) &&
           tj_expect_word(r, "by") && tj_parse_mixed_list(r, op, '(') &&
           tj_parse_attr_dict(r, op) && tj_add_result_type(r, op, tj_parse_colon_type(r));
}

static bool lower_linearize(Reader *r, Operation *op)
{
    Vals indices = tj_segment(op, 0);
    const Value *sizes = inner_sizes(r, op, indices.count, indices.count);
    if (!sizes || !tj_check_indices(r, indices))
        return false;
    Value linear = indices.at[0].one;
    for (uint32_t i = 1; i < indices.count; i++)
        linear = tj_index_add(r, tj_index_mul(r, linear, sizes[i - 1]), indices.at[i].one);
    return tj_result(r, op, tj_val(r->index, linear));
}

const OpDef tj_affine_ops[] = {
    {"affine.apply", parse_apply, lower_apply, VARIADIC, 0, AFFINE_NONE},
    {"affine.min", parse_apply, lower_apply, VARIADIC, 0, AFFINE_MIN},
    {"affine.max", parse_apply, lower_apply, VARIADIC, 0, AFFINE_MAX},
    {"affine.for", parse_for, lower_for, VARIADIC, OP_HAS_REGIONS, 0},
    {"affine.if", parse_if, lower_if, VARIADIC, OP_HAS_REGIONS, 0},
    {"affine.load", parse_access, lower_access, VARIADIC, 0, 0},
    {"affine.store", parse_access, lower_access, VARIADIC, 0, STORES},
    {"affine.vector_load", parse_access, lower_access, VARIADIC, 0, MOVES_VECTOR},
    {"affine.vector_store", parse_access, lower_access, VARIADIC, 0, STORES | MOVES_VECTOR},
    {"affine.prefetch", parse_prefetch, lower_prefetch, VARIADIC, 0, 0},
    {"affine.delinearize_index", parse_delinearize, lower_delinearize, VARIADIC, OP_HAS_RULES, 0},
    {"affine.linearize_index", parse_linearize, lower_linearize, VARIADIC, OP_HAS_RULES, 0},
    {yield, tj_parse_typed_operands, tj_lower_yield, VARIADIC, OP_ENDS_BLOCK, 0},
    {0},
};
