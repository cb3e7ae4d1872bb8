/* The element-wise ops of floats and plain integers. Those that scale are in fixed_point.c. */
#include "dialects/tosa/tosa.h"

/* The code of a row with an op for floats, integers or both. */
enum { LACKING = 255 };
#define FOR(float_op, int_op) ((float_op) << 8 | (int_op))

/* The operands from `first` on, which have one element type. Returns false after an error. */
static bool take_alike(Lowerer *l, const Operation *op, uint32_t first, View *views, Step *step)
{
    for (uint32_t i = first; i < op->operands.count; i++) {
        Input input;
        if (!tj_tosa_input(l, op, i, ANY_RANK, &input))
            return false;
        views[i] = input.view;
        if (i == first)
            *step = (Step){.element = input.view.element,
                           .flags = tj_flag_if(input.is_unsigned, STEP_UNSIGNED)};
        else if (!tj_tosa_check_element(l, input.view.element, step->element))
            return false;
    }
    return true;
}

static bool wrong_kind(Lowerer *l, TypeRef element)
{
    return tj_op_error(l, "takes %s, not %s", element->kind == TYPE_FLOAT ? "integers" : "floats",
                       tj_type_text(l, element));
}

static TypedValue apply_float(Lowerer *l, FloatOp code, const TypedValue *args)
{
    return tj_apply_float(l, code, l->options->is_fast_math ? MAY_APPROXIMATE : 0, args);
}

static TypedValue compute_float(Lowerer *l, const Step *step, const TypedValue *args)
{
    return apply_float(l, step->code, args);
}

static TypedValue compute_int(Lowerer *l, const Step *step, const TypedValue *args)
{
    bool is_unsigned = step->flags & STEP_UNSIGNED;
    if (step->code == INT_ABS && is_unsigned)
        return args[0];
    return tj_apply(l, FAMILY_INT, step->code == INT_SDIV && is_unsigned ? INT_UDIV : step->code,
                    args->type, (TypedValues){args, step->code >= INT_ABS ? 1 : 2});
}

static bool lower_plain(Lowerer *l, Operation *op)
{
    View views[2];
    Step step = {0};
    if (!take_alike(l, op, 0, views, &step))
        return false;
    bool is_float = step.element->kind == TYPE_FLOAT;
    step.compute = is_float ? compute_float : compute_int;
    step.code = is_float ? op->def->code >> 8 : op->def->code & 255;
    if (step.code == LACKING)
        return wrong_kind(l, step.element);
    Body body = tj_step_body(l, step, is_float && tj_calls_library(step.code) ? LIBRARY_COST : 1);
    body.is_scalar = !is_float && step.code == INT_SDIV;
    return tj_tosa_map(l, op, body, views, op->operands.count);
}

static bool check_booleans(Lowerer *l, const Operation *op)
{
    TypeRef type = op->operands.at[0].type;
    return !tj_is_tensor(type) || tj_tosa_check_element(l, type->element, l->i1);
}

static bool lower_logical(Lowerer *l, Operation *op)
{
    return check_booleans(l, op) && lower_plain(l, op);
}

static bool map_formula(Lowerer *l, Operation *op, TypeKind kind, Compute *compute, uint32_t cost)
{
    View views[2];
    Step step = {0};
    if (!take_alike(l, op, 0, views, &step))
        return false;
    step.compute = compute;
    return step.element->kind == kind
               ? tj_tosa_map(l, op, tj_step_body(l, step, cost), views, op->operands.count)
               : wrong_kind(l, step.element);
}

static TypedValue compute_not(Lowerer *l, const Step *step, const TypedValue *args)
{
    (void)step;
    return with(l, args[0], INT_XOR, -1);
}

static bool lower_not(Lowerer *l, Operation *op)
{
    return (!op->def->code || check_booleans(l, op)) &&
           map_formula(l, op, TYPE_INTEGER, compute_not, 1);
}

static TypedValue compute_reciprocal(Lowerer *l, const Step *step, const TypedValue *args)
{
    (void)step;
    return binary(l, FP_DIV, real(l, args[0], 1), args[0]);
}

static bool lower_reciprocal(Lowerer *l, Operation *op)
{
    return map_formula(l, op, TYPE_FLOAT, compute_reciprocal, 1);
}

static TypedValue compute_sigmoid(Lowerer *l, const Step *step, const TypedValue *args)
{
    TypedValue negated = unary(l, FP_NEG, args[0]);
    TypedValue divisor = plus(l, apply_float(l, FP_EXP, &negated), 1);
    return compute_reciprocal(l, step, &divisor);
}

static bool lower_sigmoid(Lowerer *l, Operation *op)
{
    return map_formula(l, op, TYPE_FLOAT, compute_sigmoid, LIBRARY_COST + 3);
}

/* Adds the last bit that was shifted out. */
static TypedValue compute_rounded_shift(Lowerer *l, const Step *step, const TypedValue *args)
{
    (void)step;
    TypedValue doubled = tj_apply_int(l, INT_ADD, args[0], args[0]);
    TypedValue last = with(l, tj_apply_int(l, INT_LSHR, doubled, args[1]), INT_AND, 1);
    return tj_apply_int(l, INT_ADD, tj_apply_int(l, INT_ASHR, args[0], args[1]), last);
}

static bool lower_right_shift(Lowerer *l, Operation *op)
{
    return tj_attr_is_true(l, tj_require_attr(l, op, "round"))
               ? map_formula(l, op, TYPE_INTEGER, compute_rounded_shift, 5)
               : lower_plain(l, op);
}

/* The row's code is the Combiner for floats. */
static bool lower_extremum(Lowerer *l, Operation *op)
{
    View views[2];
    Step step = {0};
    if (!take_alike(l, op, 0, views, &step))
        return false;
    step.compute = tj_compute_combination;
    step.code = tj_combiner_for(op->def->code, (Number){step.element, step.flags & STEP_UNSIGNED});
    step.flags |= tj_tosa_nan_flag(l, op, step.element);
    return tj_tosa_map(l, op, tj_step_body(l, step, 3), views, 2);
}

static TypedValue compute_comparison(Lowerer *l, const Step *step, const TypedValue *args)
{
    Family family = tj_holds_floats(args->type) ? FAMILY_FLOAT_COMPARE : FAMILY_INT_COMPARE;
    return tj_apply_compare(l, family, step->code, args[0], args[1]);
}

static bool lower_comparison(Lowerer *l, Operation *op)
{
    View views[2];
    Step step = {0};
    if (!take_alike(l, op, 0, views, &step))
        return false;
    step.code = step.element->kind == TYPE_FLOAT ? op->def->code >> 8 : op->def->code & 255;
    if (step.flags & STEP_UNSIGNED && step.code != ICMP_EQ)
        step.code = step.code == ICMP_SGT ? ICMP_UGT : ICMP_UGE;
    step.compute = compute_comparison;
    step.element = l->i1;
    return tj_tosa_map(l, op, tj_step_body(l, step, 1), views, 2);
}

static TypedValue compute_selection(Lowerer *l, const Step *step, const TypedValue *args)
{
    (void)step;
    return choose(l, args[0], args[1], args[2]);
}

static bool lower_select(Lowerer *l, Operation *op)
{
    Input condition;
    View views[3];
    Step step = {0};
    if (!check_booleans(l, op) || !tj_tosa_input(l, op, 0, ANY_RANK, &condition) ||
        !take_alike(l, op, 1, views, &step))
        return false;
    views[0] = condition.view;
    step.compute = compute_selection;
    return tj_tosa_map(l, op, tj_step_body(l, step, 1), views, 3);
}

static TypedValue compute_clamp(Lowerer *l, const Step *step, const TypedValue *args)
{
    Number number = {step->element, step->flags & STEP_UNSIGNED};
    TypedValue capped =
        tj_apply_combiner(l, tj_combiner_for(COMBINE_MINIMUMF, number), args[0], args[2]);
    TypedValue within =
        tj_apply_combiner(l, tj_combiner_for(COMBINE_MAXIMUMF, number), capped, args[1]);
    return step->flags & STEP_IGNORES_NANS
               ? choose(l, compare(l, args[0], FCMP_UNO, args[0]), args[1], within)
               : within;
}

/* A float of any type is rounded, since older bounds were always f32. */
static bool take_bound(Lowerer *l, const Operation *op, const char *name, TypeRef element,
                       TypedValue *bound)
{
    Attr attr = tj_require_attr(l, op, name);
    TypeRef type = tj_attr_type(l, attr);
    if (!type)
        return false;
    if (tj_attr_kind(attr) != ATTR_NUMBER || type->kind != element->kind ||
        (type->kind == TYPE_INTEGER && type->bits != element->bits))
        return tj_op_error(l, "needs '%s' to be a number of type %s", name,
                           tj_type_text(l, element));
    *bound = tj_constant(l, attr, type);
    if (type->kind == TYPE_INTEGER)
        bound->type = element;
    *bound = tj_convert_number(l, *bound, false, element);
    return !tj_failed(l->diag);
}

static bool are_in_order(Lowerer *l, const TypedValue *bounds, bool is_unsigned)
{
    TypeRef type = bounds->type;
    int64_t bits[2];
    if (type->kind == TYPE_INTEGER)
        return !tj_is_number(
            l, tj_int_compare(l, is_unsigned ? ICMP_ULE : ICMP_SLE, bounds[0], bounds[1]), 0);
    return type->format > FLOAT_F64 || !tj_is_const(l, bounds[0].one, &bits[0]) ||
           !tj_is_const(l, bounds[1].one, &bits[1]) ||
           tj_decode_float(type->format, (const uint8_t *)&bits[0]) <=
               tj_decode_float(type->format, (const uint8_t *)&bits[1]);
}

static bool lower_clamp(Lowerer *l, Operation *op)
{
    View views[3];
    TypedValue bounds[2];
    Step step = {0};
    if (!take_alike(l, op, 0, views, &step) ||
        !take_bound(l, op, "min_val", step.element, &bounds[0]) ||
        !take_bound(l, op, "max_val", step.element, &bounds[1]))
        return false;
    if (!are_in_order(l, bounds, step.flags & STEP_UNSIGNED))
        return tj_op_error(l, "needs 'min_val' to be at most 'max_val'");
    views[1] = tj_scalar_view(l, bounds[0]);
    views[2] = tj_scalar_view(l, bounds[1]);
    step.compute = compute_clamp;
    step.flags |= tj_tosa_nan_flag(l, op, step.element);
    return tj_tosa_map(l, op, tj_step_body(l, step, 6), views, 3);
}

static TypedValue compute_cast(Lowerer *l, const Step *step, const TypedValue *args)
{
    TypedValue a = args[0];
    if (!tj_holds_floats(a.type))
        return step->element == l->i1 ? test_int(l, a, ICMP_NE, 0)
                                      : tj_compute_conversion(l, step, args);
    if (step->element->kind == TYPE_FLOAT)
        return tj_compute_conversion(l, step, args);
    if (tj_is_narrow_float(tj_element_type(a.type)))
        a = tj_decode_narrow(l, a);
    if (step->element == l->i1)
        return test(l, a, FCMP_UNE, 0);
    Range range = tj_range_of((Number){step->element, step->flags & STEP_UNSIGNED_RESULT});
    return tj_float_into_range(l, unary(l, FP_ROUNDEVEN, a), step->element, range);
}

static bool lower_cast(Lowerer *l, Operation *op)
{
    View view;
    Number result;
    Step step = {0};
    if (!take_alike(l, op, 0, &view, &step) || !tj_tosa_result_number(l, op, &result))
        return false;
    if (result.type == view.element)
        return tj_tosa_give(l, op, &view);
    step.compute = compute_cast;
    step.element = result.type;
    step.flags |= tj_flag_if(result.is_unsigned, STEP_UNSIGNED_RESULT);
    return tj_tosa_map(l, op, tj_step_body(l, step, 6), &view, 1);
}

#define PLAIN(name, count, float_op, int_op)                                                       \
    {"tosa." name, tj_parse_tosa, lower_plain, count, 0, FOR(float_op, int_op)}

const OpDef tj_tosa_elementwise_ops[] = {
    PLAIN("add", 2, FP_ADD, INT_ADD),
    PLAIN("sub", 2, FP_SUB, INT_SUB),
    PLAIN("abs", 1, FP_ABS, INT_ABS),
    PLAIN("ceil", 1, FP_CEIL, LACKING),
    PLAIN("floor", 1, FP_FLOOR, LACKING),
    PLAIN("cos", 1, FP_COS, LACKING),
    PLAIN("sin", 1, FP_SIN, LACKING),
    PLAIN("erf", 1, FP_ERF, LACKING),
    PLAIN("exp", 1, FP_EXP, LACKING),
    PLAIN("log", 1, FP_LOG, LACKING),
    PLAIN("pow", 2, FP_POW, LACKING),
    PLAIN("rsqrt", 1, FP_RSQRT, LACKING),
    PLAIN("tanh", 1, FP_TANH, LACKING),
    PLAIN("bitwise_and", 2, LACKING, INT_AND),
    PLAIN("bitwise_or", 2, LACKING, INT_OR),
    PLAIN("bitwise_xor", 2, LACKING, INT_XOR),
    PLAIN("clz", 1, LACKING, INT_CTLZ),
    PLAIN("intdiv", 2, LACKING, INT_SDIV),
    PLAIN("logical_left_shift", 2, LACKING, INT_SHL),
    PLAIN("logical_right_shift", 2, LACKING, INT_LSHR),
    {"tosa.arithmetic_right_shift", tj_parse_tosa, lower_right_shift, 2, 0, FOR(LACKING, INT_ASHR)},
    {"tosa.logical_and", tj_parse_tosa, lower_logical, 2, 0, FOR(LACKING, INT_AND)},
    {"tosa.logical_or", tj_parse_tosa, lower_logical, 2, 0, FOR(LACKING, INT_OR)},
    {"tosa.logical_xor", tj_parse_tosa, lower_logical, 2, 0, FOR(LACKING, INT_XOR)},
    {"tosa.logical_not", tj_parse_tosa, lower_not, 1, 0, true},
    {"tosa.bitwise_not", tj_parse_tosa, lower_not, 1, 0, false},
    {"tosa.reciprocal", tj_parse_tosa, lower_reciprocal, 1, 0, 0},
    {"tosa.sigmoid", tj_parse_tosa, lower_sigmoid, 1, 0, 0},
    {"tosa.maximum", tj_parse_tosa_with_enums, lower_extremum, 2, 0, COMBINE_MAXIMUMF},
    {"tosa.minimum", tj_parse_tosa_with_enums, lower_extremum, 2, 0, COMBINE_MINIMUMF},
    {"tosa.equal", tj_parse_tosa, lower_comparison, 2, 0, FOR(FCMP_OEQ, ICMP_EQ)},
    {"tosa.greater", tj_parse_tosa, lower_comparison, 2, 0, FOR(FCMP_OGT, ICMP_SGT)},
    {"tosa.greater_equal", tj_parse_tosa, lower_comparison, 2, 0, FOR(FCMP_OGE, ICMP_SGE)},
    {"tosa.select", tj_parse_tosa, lower_select, 3, 0, 0},
    {"tosa.clamp", tj_parse_tosa_with_enums, lower_clamp, 1, 0, 0},
    {"tosa.cast", tj_parse_tosa, lower_cast, 1, 0, 0},
    {0},
};
