/* Chooses the formula for an op, and lowers the ops that are nothing but one. */
#include "lower/floats/formula.h"

unsigned tj_liberties(Lowerer *l, const Operation *op)
{
    enum { ALL = MAY_APPROXIMATE | MAY_IGNORE_NANS | MAY_IGNORE_INFINITIES, FAST = ALL + 1 };
    unsigned flags = tj_attr_flags(l, tj_fast_math_attr(op), "afn nnan ninf fast");
    return (flags & FAST ? ALL : flags & ALL) | (l->options->is_fast_math ? MAY_APPROXIMATE : 0);
}

/* A few lanes are as quick one by one, and for very many that keeps the code short. */
static bool suits_exact_exp(const Lowerer *l, FloatOp code, TypeRef type)
{
    enum { MIN_LANES = 4, MAX_ELEMENTS = 256 };
    return code == FP_EXP && type->kind == TYPE_VECTOR && type->element == l->f32 &&
           type->count <= MAX_ELEMENTS && tj_lanes(type).row_length >= MIN_LANES;
}

TypedValue tj_apply_float(Lowerer *l, FloatOp code, unsigned liberties, const TypedValue *args)
{
    TypeRef type = args[0].type;
    if (tj_failed(l->diag))
        return args[0];
    if (tj_is_narrow_float(tj_element_type(type)))
        return tj_narrow_op(l, code, liberties, args);
    if (liberties & MAY_APPROXIMATE && tj_can_approximate(l, code, args))
        return tj_approximate(l, code, liberties, args);
    if (type->kind != TYPE_VECTOR)
        return tj_float_op(l, code, 0, args);
    if (suits_exact_exp(l, code, type) && type->rank == 1 && type->count <= MAX_EXACT_EXP_LANES)
        return tj_exact_exp(l, args[0]);
    return tj_apply(l, FAMILY_FLOAT, code, type, (TypedValues){args, tj_float_arity(code)});
}

/* As --convert-math-to-llvm expands them. */
TypedValue tj_expand_float(Lowerer *l, FloatOp code, TypedValue a)
{
    TypedValue one = real(l, a, 1);
    if (code == FP_RSQRT)
        return binary(l, FP_DIV, one, unary(l, FP_SQRT, a));
    if (code == FP_EXPM1)
        return subtract(l, unary(l, FP_EXP, a), one);
    return unary(l, FP_LOG, add(l, one, a));
}

/* The products are LLVM's, in its order. Stock MLIR has none for the formats of FLOAT_OTHER, in
 * which each step's rounding would leave little. */
TypedValue tj_constant_power(Lowerer *l, TypedValue base, int64_t exponent)
{
    TypeRef element = tj_element_type(base.type);
    if (element->format == FLOAT_OTHER) {
        TypedValue wide = tj_narrow_cast(l, base, l->f64, ROUND_TO_EVEN);
        return tj_narrow_cast(l, tj_constant_power(l, wide, exponent), element, ROUND_TO_EVEN);
    }
    TypedValue one = real(l, base, 1);
    TypedValue result = one;
    bool has_factor = false;
    for (uint64_t rest = (uint64_t)(exponent < 0 ? -exponent : exponent); rest; rest >>= 1) {
        if (rest & 1)
            result = has_factor ? multiply(l, result, base) : base;
        has_factor |= rest & 1;
        if (rest > 1)
            base = multiply(l, base, base);
    }
    return exponent < 0 ? binary(l, FP_DIV, one, result) : result;
}

static TypeRef result_element(const Lowerer *l, const Operation *op)
{
    return tj_element_type(tj_result_type(l, op));
}

static TypedValue arithmetic(Lowerer *l, const Operation *op, const TypedValue *args)
{
    return tj_apply_float(l, op->def->code, tj_liberties(l, op), args);
}

static TypedValue unfused(Lowerer *l, const Operation *op, const TypedValue *args)
{
    (void)op;
    return add(l, multiply(l, args[0], args[1]), args[2]);
}

static TypedValue comparison(Lowerer *l, const Operation *op, const TypedValue *args)
{
    int predicate = tj_float_predicate(l, op);
    TypedValue a = tj_decode_narrow(l, args[0]);
    return compare(l, a, predicate, tj_decode_narrow(l, args[1]));
}

static TypedValue conversion(Lowerer *l, const Operation *op, const TypedValue *args)
{
    CastOp code = op->def->code;
    TypeRef element = result_element(l, op);
    if (code == CAST_FPTOSI || code == CAST_FPTOUI)
        return tj_apply_cast(l, code, tj_decode_narrow(l, args[0]), element);
    if (code == CAST_SITOFP || code == CAST_UITOFP)
        return tj_int_to_narrow(l, args[0], element, code == CAST_SITOFP);
    return tj_narrow_cast(l, args[0], element, tj_rounding(l, op));
}

/* Calls are made from one loop over the whole vector, which keeps the code short. */
static bool give_function(Lowerer *l, Operation *op, FloatOp code, Formula *formula)
{
    const TypedValue *args = op->operands.at;
    bool is_inline = (tj_has_polynomial(code) && tj_liberties(l, op) & MAY_APPROXIMATE) ||
                     suits_exact_exp(l, code, args[0].type);
    return tj_result(l, op,
                     tj_calls_library(code) && !is_inline
                         ? formula(l, op, args)
                         : tj_in_pieces(l, op, formula, tj_element_type(args[0].type)));
}

static bool has_alike_floats(const Operation *op)
{
    for (uint32_t i = 1; i < op->operands.count; i++)
        if (op->operands.at[i].type != op->operands.at[0].type)
            return false;
    return tj_element_type(op->operands.at[0].type)->kind == TYPE_FLOAT;
}

static bool is_narrow_conversion(const Lowerer *l, const Operation *op)
{
    TypeRef from = op->operands.at[0].type->element;
    TypeRef to = result_element(l, op);
    return (tj_is_narrow_float(from) || tj_is_narrow_float(to)) &&
           tj_result_type(l, op)->kind == TYPE_VECTOR && op->def->code >= CAST_FPTRUNC &&
           tj_is_valid_cast(op->def->code, from, to) && from->bits <= 128 && to->bits <= 128;
}

/* An op that is not valid has none, so that the scalar lowering gives the message. */
bool tj_has_formula(Lowerer *l, const Operation *op)
{
    if (op->def->traits & TRAIT_TAKES_VECTORS)
        return true;
    if (!op->operands.count || op->operands.at[0].type->kind != TYPE_VECTOR)
        return false;
    bool is_narrow = tj_is_narrow_float(op->operands.at[0].type->element);
    switch (tj_family(op->def)) {
    case FAMILY_CAST: return is_narrow_conversion(l, op);
    case FAMILY_FLOAT_COMPARE:
    case FAMILY_MULTIPLY_ADD: return is_narrow && has_alike_floats(op);
    case FAMILY_FLOAT:
        if (is_narrow)
            return has_alike_floats(op) &&
                   !tj_has_half_arithmetic(l, op->def->code, op->operands.at[0].type);
        if (suits_exact_exp(l, op->def->code, op->operands.at[0].type))
            return true;
        return tj_has_polynomial(op->def->code) && tj_liberties(l, op) & MAY_APPROXIMATE &&
               has_alike_floats(op) && tj_can_approximate(l, op->def->code, op->operands.at);
    default: return false;
    }
}

bool tj_lower_by_formula(Lowerer *l, Operation *op)
{
    if (tj_failed(l->diag)) /* a step may then have left its operand as it was, and so ask again */
        return false;
    if (op->def->traits & TRAIT_TAKES_VECTORS)
        return op->def->lower(l, op);
    TypeRef element = op->operands.at[0].type->element;
    switch (tj_family(op->def)) {
    case FAMILY_CAST:
        return tj_rounding(l, op) >= 0 &&
               tj_result(l, op, tj_in_pieces(l, op, conversion, result_element(l, op)));
    case FAMILY_FLOAT_COMPARE:
        return tj_float_predicate(l, op) >= 0 &&
               tj_result(l, op, tj_in_pieces(l, op, comparison, l->i1));
    case FAMILY_MULTIPLY_ADD: return tj_result(l, op, tj_in_pieces(l, op, unfused, element));
    default: return give_function(l, op, op->def->code, arithmetic);
    }
}

static TypedValue scaling(Lowerer *l, const Operation *op, const TypedValue *args)
{
    return tj_scaling_cast(l, op->def->code == CAST_FPEXT ? FP_MUL : FP_DIV, args[0], args[1],
                           result_element(l, op), tj_rounding(l, op));
}

static bool check_all_vectors_or_none(Lowerer *l, const Operation *op)
{
    bool is_vector = op->operands.at[0].type->kind == TYPE_VECTOR;
    bool result_agrees =
        !op->result_types.count || (tj_result_type(l, op)->kind == TYPE_VECTOR) == is_vector;
    return ((op->operands.at[1].type->kind == TYPE_VECTOR) == is_vector && result_agrees) ||
           tj_op_error(l, "cannot mix vectors and scalars");
}

bool tj_lower_scaling_cast(Lowerer *l, Operation *op)
{
    TypeRef from = op->operands.at[0].type;
    TypeRef scale = op->operands.at[1].type;
    TypeRef to = result_element(l, op);
    if (!tj_is_valid_cast(op->def->code, tj_element_type(from), to))
        return tj_op_error(l, "cannot cast %s to %s", tj_type_text(l, from),
                           tj_type_text(l, tj_result_type(l, op)));
    if (tj_element_type(scale)->kind != TYPE_FLOAT)
        return tj_op_error(l, "takes a scale of floats, not %s", tj_type_text(l, scale));
    int rounding = tj_rounding(l, op);
    if (rounding > 0 && to->format == FLOAT_F80)
        return tj_refuse(l, "can round to f80 only to nearest even");
    return rounding >= 0 && check_all_vectors_or_none(l, op) &&
           tj_result(l, op, tj_in_pieces(l, op, scaling, to));
}

static bool check_alike_floats(Lowerer *l, const Operation *op)
{
    return has_alike_floats(op) || tj_check_operands(l, op, TYPE_FLOAT);
}

static TypedValue clamp(Lowerer *l, const Operation *op, const TypedValue *args)
{
    (void)op;
    return binary(l, FP_MAXIMUM, binary(l, FP_MINIMUM, args[0], args[2]), args[1]);
}

bool tj_lower_clamp(Lowerer *l, Operation *op)
{
    TypeRef element = tj_element_type(op->operands.at[0].type);
    return check_alike_floats(l, op) && tj_result(l, op, tj_in_pieces(l, op, clamp, element));
}

static TypedValue sine(Lowerer *l, const Operation *op, const TypedValue *args)
{
    return tj_apply_float(l, FP_SIN, tj_liberties(l, op), args);
}

static TypedValue cosine(Lowerer *l, const Operation *op, const TypedValue *args)
{
    return tj_apply_float(l, FP_COS, tj_liberties(l, op), args);
}

bool tj_lower_sine_cosine(Lowerer *l, Operation *op)
{
    return check_alike_floats(l, op) && give_function(l, op, FP_SIN, sine) &&
           give_function(l, op, FP_COS, cosine);
}

static TypedValue constant_power(Lowerer *l, const Operation *op, const TypedValue *args)
{
    (void)op;
    TypedValue exponent = args[1].type->kind == TYPE_VECTOR ? tj_get_lane(l, args[1], 0) : args[1];
    int64_t known = 0;
    tj_is_const(l, tj_int_cast(l, exponent, l->i32, true).one, &known);
    return tj_constant_power(l, args[0], known);
}

bool tj_lower_powi(Lowerer *l, Operation *op)
{
    const TypedValue *in = op->operands.at;
    TypeRef element = tj_element_type(in[0].type);
    int64_t known;
    if (element->kind != TYPE_FLOAT || tj_element_type(in[1].type)->kind != TYPE_INTEGER)
        return tj_op_error(l, "takes a float and an integer");
    if (!check_all_vectors_or_none(l, op))
        return false;
    if (in[0].type == element)
        return tj_result(l, op, tj_float_powi(l, in[0], in[1]));
    if (tj_is_uniform(l, in[1], &known))
        return tj_result(l, op, tj_in_pieces(l, op, constant_power, element));
    return tj_result(l, op, tj_apply_row(l, op->def, in[0].type, tj_operands_from(op, 0)));
}
