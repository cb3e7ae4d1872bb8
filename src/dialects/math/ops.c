/* The math dialect. */
#include "dialects/dialect.h"
#include "lower/floats/floats.h"
#include "lower/floats/formula.h"

#include <float.h>
#include <math.h>

/* Masks of llvm.is.fpclass. */
enum { CLASS_NAN = 3, CLASS_INFINITE = 516, CLASS_NORMAL = 264, CLASS_FINITE = 504 };

/* `%x, %n : F, I` */
static bool parse_powi(Parser *p, Operation *op)
{
    return tj_parse_typed_operands(p, op) && op->operands.count &&
           tj_add_result_type(p->l, op, op->operands.at[0].type);
}

static bool parse_class(Parser *p, Operation *op)
{
    if (!tj_parse_same_type(p, op))
        return false;
    op->result_types.at[0] = tj_type_like(p->l, op->result_types.at[0], p->l->i1);
    return op->result_types.at[0] != NULL;
}

/* Of a vector of f32 or f64. */
static TypedValue lanes_of_class(Lowerer *l, TypedValue a, unsigned class)
{
    if (class == CLASS_NAN)
        return compare(l, a, FCMP_UNO, a);
    TypedValue magnitude = unary(l, FP_ABS, a);
    TypedValue holds = test(l, magnitude, class == CLASS_INFINITE ? FCMP_OEQ : FCMP_OLT, INFINITY);
    if (class != CLASS_NORMAL)
        return holds;
    double least = tj_exact_lane(a.type) == TY_F32 ? FLT_MIN : DBL_MIN;
    return tj_apply_int(l, INT_AND, holds, test(l, magnitude, FCMP_OGE, least));
}

static bool lower_class(Lowerer *l, Operation *op)
{
    TypedValue a = op->operands.at[0];
    Type lane = a.type->kind == TYPE_VECTOR ? tj_exact_lane(a.type) : TY_VOID;
    if (lane == TY_F32 || lane == TY_F64)
        return tj_result(l, op, lanes_of_class(l, a, op->def->code));
    if (tj_has_vector_operand(op))
        return tj_lower_each_element(l, op);
    return tj_check_operands(l, op, TYPE_FLOAT) &&
           tj_result(l, op,
                     tj_typed(l->i1, op->def->code == CLASS_NAN
                                         ? tj_float_compare(l, FCMP_UNO, a, a)
                                         : tj_float_is_class(l, a, op->def->code)));
}

/* `%x to [%low, %high] : F` */
static bool parse_clamp(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_expect_word(p, "to") &&
           tj_parse_operands_in(p, op, '[', NULL) && tj_parse_same_type(p, op);
}

static bool parse_sincos(Parser *p, Operation *op)
{
    return tj_parse_same_type(p, op) && tj_add_result_type(p->l, op, op->result_types.at[0]);
}

#define DIALECT "math."
#define DIALECT_TRAITS 0
#define INT(name, count, code)                                                                     \
    {DIALECT name, tj_parse_same_type, tj_lower_int, count, TRAIT_ELEMENTWISE | FAMILY_INT, code}
#define CLASS(name, mask) {DIALECT name, parse_class, lower_class, 1, WHOLE_VECTORS, mask}

const OpDef tj_math_ops[] = {
    FLOAT_ROW("absf", 1, FP_ABS),
    FLOAT_ROW("copysign", 2, FP_COPYSIGN),
    FLOAT_ROW("fma", 3, FP_FMA),
    FLOAT_ROW("sqrt", 1, FP_SQRT),
    FLOAT_ROW("rsqrt", 1, FP_RSQRT),
    FLOAT_ROW("cbrt", 1, FP_CBRT),
    FLOAT_ROW("powf", 2, FP_POW),
    FLOAT_ROW("ceil", 1, FP_CEIL),
    FLOAT_ROW("floor", 1, FP_FLOOR),
    FLOAT_ROW("trunc", 1, FP_TRUNC),
    FLOAT_ROW("round", 1, FP_ROUND),
    FLOAT_ROW("roundeven", 1, FP_ROUNDEVEN),
    FLOAT_ROW("exp", 1, FP_EXP),
    FLOAT_ROW("exp2", 1, FP_EXP2),
    FLOAT_ROW("expm1", 1, FP_EXPM1),
    FLOAT_ROW("log", 1, FP_LOG),
    FLOAT_ROW("log2", 1, FP_LOG2),
    FLOAT_ROW("log10", 1, FP_LOG10),
    FLOAT_ROW("log1p", 1, FP_LOG1P),
    FLOAT_ROW("sin", 1, FP_SIN),
    FLOAT_ROW("cos", 1, FP_COS),
    FLOAT_ROW("tan", 1, FP_TAN),
    FLOAT_ROW("asin", 1, FP_ASIN),
    FLOAT_ROW("acos", 1, FP_ACOS),
    FLOAT_ROW("atan", 1, FP_ATAN),
    FLOAT_ROW("atan2", 2, FP_ATAN2),
    FLOAT_ROW("sinh", 1, FP_SINH),
    FLOAT_ROW("cosh", 1, FP_COSH),
    FLOAT_ROW("tanh", 1, FP_TANH),
    FLOAT_ROW("asinh", 1, FP_ASINH),
    FLOAT_ROW("acosh", 1, FP_ACOSH),
    FLOAT_ROW("atanh", 1, FP_ATANH),
    FLOAT_ROW("erf", 1, FP_ERF),
    FLOAT_ROW("erfc", 1, FP_ERFC),
    INT("absi", 1, INT_ABS),
    INT("ctlz", 1, INT_CTLZ),
    INT("cttz", 1, INT_CTTZ),
    INT("ctpop", 1, INT_CTPOP),
    INT("ipowi", 2, INT_POW),
    CLASS("isnan", CLASS_NAN),
    CLASS("isinf", CLASS_INFINITE),
    CLASS("isfinite", CLASS_FINITE),
    CLASS("isnormal", CLASS_NORMAL),
    {"math.fpowi", parse_powi, tj_lower_powi, 2, WHOLE_VECTORS, 0},
    {"math.clampf", parse_clamp, tj_lower_clamp, 3, WHOLE_VECTORS, 0},
    {"math.sincos", parse_sincos, tj_lower_sine_cosine, 1, WHOLE_VECTORS, 0},
    {0},
};

const OpRule tj_math_rules[] = {
    {"math.", tj_verify_all_vectors},
    {0},
};
