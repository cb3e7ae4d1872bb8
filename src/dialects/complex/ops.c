/* The complex dialect. What takes more than a few float ops is a template of MLIR's own lowering,
 * so that infinities and rounding come out as they do there. */
#include "dialects/dialect.h"

enum { REAL, IMAGINARY };

static TypedValue pair(Lowerer *l, TypeRef type, TypedValue real, TypedValue imaginary)
{
    return tj_insert(l, tj_insert(l, tj_undef(l, type), REAL, real), IMAGINARY, imaginary);
}

static bool check_operands(Lowerer *l, const Operation *op)
{
    if (!tj_check_operands(l, op, TYPE_COMPLEX))
        return false;
    TypeRef element = op->operands.at[0].type->element;
    if (element->kind != TYPE_FLOAT)
        return tj_op_error(l, "takes complex floats, not %s",
                           tj_type_text(l, op->operands.at[0].type));
    return element->format != FLOAT_OTHER || tj_decline(l);
}

/* `operands : complex<T>`, where the lowering infers the result's type. */
static bool parse_inferred(Parser *p, Operation *op)
{
    bool is_read = tj_parse_same_type(p, op);
    op->result_types.count = 0;
    return is_read;
}

static bool parse_create(Parser *p, Operation *op)
{
    if (!tj_parse_operands(p, op) || !tj_parse_result_only(p, op))
        return false;
    TypeRef type = tj_result_type(p->l, op);
    return tj_resolve_from(p, op, 0, type->element ? type->element : type);
}

static bool check_result(Lowerer *l, TypeRef type)
{
    return (type->kind == TYPE_COMPLEX &&
            (type->element->kind == TYPE_FLOAT || !l->checked_bytes)) ||
           tj_op_error(l, "makes a complex number, not %s", tj_type_text(l, type));
}

static bool lower_create(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    return check_result(l, type) && tj_check_operand(l, op, 0, type->element) &&
           tj_check_operand(l, op, 1, type->element) &&
           tj_result(l, op, pair(l, type, op->operands.at[0], op->operands.at[1]));
}

static bool parse_constant(Parser *p, Operation *op)
{
    return tj_add_attr(p->l, op, "value", tj_parse_untyped_attr(p)) && tj_parse_result_only(p, op);
}

static bool lower_constant(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    Attr value = tj_require_attr(l, op, "value");
    if (type->kind != TYPE_COMPLEX)
        return check_result(l, type);
    for (AttrWalk walk = tj_attr_walk(l, value); tj_attr_next(l, &walk);)
        if (l->checked_bytes && tj_attr_type(l, walk.value) != type->element)
            return tj_op_error(l, "needs two numbers of type %s", tj_type_text(l, type->element));
    return tj_lower_constant(l, op);
}

static bool lower_part(Lowerer *l, Operation *op)
{
    return tj_check_operands(l, op, TYPE_COMPLEX) && check_result(l, op->operands.at->type) &&
           tj_result(l, op, tj_extract(l, op->operands.at[0], op->def->code));
}

/* OpDef.code is the FloatOp for each part. */
static bool lower_each_part(Lowerer *l, Operation *op)
{
    if (!check_operands(l, op))
        return false;
    TypedValue parts[2];
    for (unsigned i = REAL; i <= IMAGINARY; i++) {
        TypedValue args[] = {tj_extract(l, op->operands.at[0], i),
                             tj_extract(l, op->operands.at[op->operands.count - 1], i)};
        parts[i] = tj_float_op(l, op->def->code, tj_fast_math(l, op), args);
    }
    return tj_result(l, op, pair(l, op->operands.at[0].type, parts[REAL], parts[IMAGINARY]));
}

static bool lower_conjugate(Lowerer *l, Operation *op)
{
    if (!check_operands(l, op))
        return false;
    TypedValue imaginary = tj_extract(l, op->operands.at[0], IMAGINARY);
    return tj_result(
        l, op, tj_insert(l, op->operands.at[0], IMAGINARY, tj_float_op(l, FP_NEG, 0, &imaginary)));
}

static bool lower_multiply(Lowerer *l, Operation *op)
{
    if (!check_operands(l, op))
        return false;
    const TypedValue *in = op->operands.at;
    unsigned flags = tj_fast_math(l, op);
    TypedValue products[2][2];
    for (unsigned i = REAL; i <= IMAGINARY; i++)
        for (unsigned k = REAL; k <= IMAGINARY; k++)
            products[i][k] = tj_float_op(
                l, FP_MUL, flags, (TypedValue[]){tj_extract(l, in[0], i), tj_extract(l, in[1], k)});
    TypedValue real = tj_float_op(
        l, FP_SUB, flags, (TypedValue[]){products[REAL][REAL], products[IMAGINARY][IMAGINARY]});
    TypedValue imaginary = tj_float_op(
        l, FP_ADD, flags, (TypedValue[]){products[IMAGINARY][REAL], products[REAL][IMAGINARY]});
    return tj_result(l, op, pair(l, in->type, real, imaginary));
}

/* OpDef.code is the FloatPredicate for each part. */
static bool lower_compare(Lowerer *l, Operation *op)
{
    if (!check_operands(l, op))
        return false;
    Value holds[2];
    for (unsigned i = REAL; i <= IMAGINARY; i++)
        holds[i] = tj_float_compare(l, op->def->code, tj_extract(l, op->operands.at[0], i),
                                    tj_extract(l, op->operands.at[1], i));
    Opcode both = op->def->code == FCMP_OEQ ? OP_AND : OP_OR;
    return tj_result(l, op, tj_typed(l->i1, tj_ir_binary(&l->ir, both, holds[0], holds[1])));
}

static bool lower_bitcast(Lowerer *l, Operation *op)
{
    TypedValue a = op->operands.at[0];
    TypeRef type = tj_result_type(l, op);
    TypeRef complex = a.type->kind == TYPE_COMPLEX ? a.type : type;
    TypeRef scalar = complex == type ? a.type : type;
    if (a.type == type)
        return tj_result(l, op, a);
    if (complex->kind != TYPE_COMPLEX || scalar->bits != 2 * complex->element->bits)
        return tj_op_error(l, "cannot cast %s to %s", tj_type_text(l, a.type),
                           tj_type_text(l, type));
    if (scalar->bits != 8 * complex->size_bytes)
        return tj_decline(l);
    Value memory = tj_frame_memory(l, scalar->size_bytes, scalar->align_bytes);
    tj_store(l, a, memory, 0, 0);
    return tj_result(l, op, tj_load(l, type, memory, 0, 0));
}

static bool build_template(Lowerer *l, Operation *op, const char *name, const TypedValue *in,
                           uint32_t count, bool is_real)
{
    TypeRef element = in->type->element;
    Value args[4];
    if (element != l->f32 && element != l->f64)
        return tj_decline(l);
    for (uint32_t i = 0; i < 2 * count; i++)
        args[i] = tj_extract(l, in[i / 2], i % 2).one;
    Value first = tj_typed_template(l, name, element, NULL, args);
    return first && tj_result(l, op,
                              tj_typed_of_parts(l, is_real ? element : in->type,
                                                (Value[]){first, first + 1}));
}

/* OpDef.code is 1 if the result is real. */
static bool lower_by_template(Lowerer *l, Operation *op)
{
    return check_operands(l, op) &&
           build_template(l, op, op->def->name, op->operands.at, op->operands.count, op->def->code);
}

static bool lower_powi(Lowerer *l, Operation *op)
{
    const TypedValue *in = op->operands.at;
    TypeRef element = in[0].type->element;
    if (in[0].type->kind != TYPE_COMPLEX || in[1].type->kind != TYPE_INTEGER)
        return tj_op_error(l, "takes a complex number and an integer");
    if (element != l->f32 && element != l->f64)
        return tj_decline(l);
    TypedValue exponent =
        pair(l, in[0].type, tj_int_to_float(l, in[1], element, true), tj_zero(l, element));
    return build_template(l, op, "complex.pow", (TypedValue[]){in[0], exponent}, 2, false);
}

#define TEMPLATE(name, count) {"complex." name, tj_parse_same_type, lower_by_template, count, 0, 0}

const OpDef tj_complex_ops[] = {
    {"complex.create", parse_create, lower_create, 2, 0, 0},
    {"complex.constant", parse_constant, lower_constant, 0, 0, 0},
    {"complex.re", parse_inferred, lower_part, 1, 0, REAL},
    {"complex.im", parse_inferred, lower_part, 1, 0, IMAGINARY},
    {"complex.add", tj_parse_same_type, lower_each_part, 2, 0, FP_ADD},
    {"complex.sub", tj_parse_same_type, lower_each_part, 2, 0, FP_SUB},
    {"complex.neg", tj_parse_same_type, lower_each_part, 1, 0, FP_NEG},
    {"complex.conj", tj_parse_same_type, lower_conjugate, 1, 0, 0},
    {"complex.mul", tj_parse_same_type, lower_multiply, 2, 0, 0},
    {"complex.eq", parse_inferred, lower_compare, 2, TRAIT_NO_FAST_MATH, FCMP_OEQ},
    {"complex.neq", parse_inferred, lower_compare, 2, TRAIT_NO_FAST_MATH, FCMP_UNE},
    {"complex.bitcast", tj_parse_cast, lower_bitcast, 1, TRAIT_RULES | TRAIT_NO_FAST_MATH, 0},
    {"complex.abs", parse_inferred, lower_by_template, 1, 0, 1},
    {"complex.angle", parse_inferred, lower_by_template, 1, 0, 1},
    {"complex.powi", tj_parse_typed_operands, lower_powi, 2, 0, 0},
    TEMPLATE("div", 2),
    TEMPLATE("pow", 2),
    TEMPLATE("atan2", 2),
    TEMPLATE("exp", 1),
    TEMPLATE("expm1", 1),
    TEMPLATE("log", 1),
    TEMPLATE("log1p", 1),
    TEMPLATE("sqrt", 1),
    TEMPLATE("rsqrt", 1),
    TEMPLATE("sign", 1),
    TEMPLATE("sin", 1),
    TEMPLATE("cos", 1),
    TEMPLATE("tan", 1),
    TEMPLATE("tanh", 1),
    {0},
};

static bool verify_no_index(Lowerer *l, const Operation *op)
{
    return (op->operands.at->type != l->index && op->results.at->type != l->index) ||
           tj_op_error(l, "cannot cast an index");
}

const OpRule tj_complex_rules[] = {
    {"complex.bitcast", verify_no_index},
    {0},
};
