/* The arith dialect. */
#include "dialects/dialect.h"
#include "lower/floats/floats.h"
#include "lower/floats/formula.h"

static bool parse_constant(Parser *p, Operation *op)
{
    TypeRef type = NULL;
    return tj_parse_attr_dict(p, op) &&
           tj_add_attr(p->l, op, "value", tj_parse_typed_attr(p, &type)) &&
           tj_add_result_type(p->l, op, type);
}

static bool lower_constant(Lowerer *l, Operation *op)
{
    TypeRef type = tj_result_type(l, op);
    if (op->is_generic && tj_attr_type(l, tj_require_attr(l, op, "value")) != type)
        return tj_op_error(l, "needs a value of its result's type, %s", tj_type_text(l, type));
    if (type->kind == TYPE_POINTER)
        return tj_op_error(l, "cannot give a pointer");
    if (type->signedness != SIGNLESS)
        return tj_op_error(l, "needs a signless integer type, not %s", tj_type_text(l, type));
    return type->kind == TYPE_MEMREF ? tj_decline(l) : tj_lower_constant(l, op);
}

/* `%c, %a, %b : T`, or `: C, T` where the condition is not an i1. */
static bool parse_select(Parser *p, Operation *op)
{
    TypeRef condition = p->l->i1;
    TypeRef type =
        tj_parse_operands(p, op) && tj_parse_attr_dict(p, op) ? tj_parse_colon_type(p) : NULL;
    if (type && tj_eat(p, ',')) {
        condition = type;
        type = tj_parse_type(p);
    }
    return tj_resolve_from(p, op, 1, type) && tj_resolve(p, op, 0, condition) &&
           tj_add_result_type(p->l, op, type);
}

static bool parse_add_extended(Parser *p, Operation *op)
{
    return tj_parse_same_type(p, op) && tj_expect(p, ',') &&
           tj_add_result_type(p->l, op, tj_parse_type(p));
}

static bool has_packed_operands(const Operation *op)
{
    TypeRef type = op->operands.at[0].type;
    return type->kind == TYPE_VECTOR && type->element->kind == TYPE_INTEGER &&
           tj_exact_lane(type) && op->operands.at[1].type == type;
}

static bool lower_add_extended(Lowerer *l, Operation *op)
{
    const TypedValue *in = op->operands.at;
    if (has_packed_operands(op)) {
        TypedValue sum = tj_apply_int(l, INT_ADD, in[0], in[1]);
        return tj_result(l, op, sum) &&
               tj_result(l, op, tj_apply_compare(l, FAMILY_INT_COMPARE, ICMP_ULT, sum, in[0]));
    }
    if (tj_has_vector_operand(op))
        return tj_lower_each_element(l, op);
    Value carry = 0;
    return tj_check_operands(l, op, TYPE_INTEGER) &&
           tj_result(l, op, tj_int_overflow(l, INT_ADD, false, in[0], in[1], &carry)) &&
           tj_result(l, op, tj_typed(l->i1, carry));
}

static bool parse_mul_extended(Parser *p, Operation *op)
{
    return tj_parse_same_type(p, op) && tj_add_result_type(p->l, op, op->result_types.at[0]);
}

static bool lower_mul_extended(Lowerer *l, Operation *op)
{
    const TypedValue *in = op->operands.at;
    if (has_packed_operands(op))
        return tj_result(l, op, tj_apply_int(l, INT_MUL, in[0], in[1])) &&
               tj_result(l, op, tj_apply_int(l, op->def->code, in[0], in[1]));
    if (tj_has_vector_operand(op))
        return tj_lower_each_element(l, op);
    return tj_check_operands(l, op, TYPE_INTEGER) &&
           tj_result(l, op, tj_int_binary(l, INT_MUL, in[0], in[1])) &&
           tj_result(l, op, tj_int_binary(l, op->def->code, in[0], in[1]));
}

bool tj_lower_index_cast(Lowerer *l, Operation *op)
{
    TypeRef from = op->operands.at[0].type;
    TypeRef to = tj_result_type(l, op);
    bool are_vectors = from->kind == TYPE_VECTOR && to->kind == TYPE_VECTOR;
    if (are_vectors) {
        from = from->element;
        to = to->element;
    }
    if (from->kind != TYPE_MEMREF &&
        !(tj_is_integer(from) && tj_is_integer(to) && from->kind != to->kind))
        return tj_op_error(l, "casts between an integer and index, not %s and %s",
                           tj_type_text(l, from), tj_type_text(l, to));
    if (!are_vectors)
        return tj_lower_cast(l, op);
    return tj_result(
        l, op,
        tj_apply(l, FAMILY_CAST, op->def->code, tj_result_type(l, op), tj_operands_from(op, 0)));
}

/* `%x, %scale : T, S to R`, with a rounding mode after the operands if it truncates. */
static bool parse_scaling(Parser *p, Operation *op)
{
    if (!tj_parse_operands(p, op))
        return false;
    const char *mode = p->at;
    if (op->def->code == CAST_FPTRUNC && tj_eat_one_of(p, ROUNDING_MODES) >= 0 &&
        !tj_add_attr(p->l, op, "roundingmode", tj_text_attr(mode)))
        return false;
    return tj_parse_modifiers(p, op) && tj_expect(p, ':') && tj_parse_operand_types(p, op, 0) &&
           tj_expect_word(p, "to") && tj_add_result_type(p->l, op, tj_parse_type(p));
}

#define DIALECT "arith."
#define DIALECT_TRAITS 0
#define SCALING(name, code)                                                                        \
    {DIALECT name, parse_scaling, tj_lower_scaling_cast, 2, WHOLE_VECTORS, code}

const OpDef tj_arith_ops[] = {
    {"arith.constant", parse_constant, lower_constant, 0, 0, 0},
    INT_ROW("addi", INT_ADD),
    INT_ROW("subi", INT_SUB),
    INT_ROW("muli", INT_MUL),
    FLOAT_ROW("addf", 2, FP_ADD),
    FLOAT_ROW("subf", 2, FP_SUB),
    FLOAT_ROW("mulf", 2, FP_MUL),
    FLOAT_ROW("divf", 2, FP_DIV),
    {"arith.cmpi", tj_parse_compare, tj_lower_int_compare, 2,
     TRAIT_ELEMENTWISE | FAMILY_INT_COMPARE, 0},
    {"arith.cmpf", tj_parse_compare, tj_lower_float_compare, 2,
     TRAIT_ELEMENTWISE | FAMILY_FLOAT_COMPARE, 0},
    {"arith.select", parse_select, tj_lower_select, 3, TRAIT_ELEMENTWISE | FAMILY_SELECT, 0},
    {"arith.index_cast", tj_parse_cast, tj_lower_index_cast, 1, WHOLE_VECTORS, CAST_SIGNED},
    {"arith.index_castui", tj_parse_cast, tj_lower_index_cast, 1, WHOLE_VECTORS, CAST_UNSIGNED},
    INT_ROW("divsi", INT_SDIV),
    INT_ROW("divui", INT_UDIV),
    INT_ROW("remsi", INT_SREM),
    INT_ROW("remui", INT_UREM),
    INT_ROW("andi", INT_AND),
    INT_ROW("ori", INT_OR),
    INT_ROW("xori", INT_XOR),
    INT_ROW("shli", INT_SHL),
    INT_ROW("shrui", INT_LSHR),
    INT_ROW("shrsi", INT_ASHR),
    INT_ROW("minsi", INT_SMIN),
    INT_ROW("maxsi", INT_SMAX),
    INT_ROW("minui", INT_UMIN),
    INT_ROW("maxui", INT_UMAX),
    INT_ROW("ceildivsi", INT_CEIL_SDIV),
    INT_ROW("ceildivui", INT_CEIL_UDIV),
    INT_ROW("floordivsi", INT_FLOOR_SDIV),
    {"arith.addui_extended", parse_add_extended, lower_add_extended, 2, WHOLE_VECTORS, 0},
    {"arith.mulsi_extended", parse_mul_extended, lower_mul_extended, 2, WHOLE_VECTORS, INT_SMULH},
    {"arith.mului_extended", parse_mul_extended, lower_mul_extended, 2, WHOLE_VECTORS, INT_UMULH},
    FLOAT_ROW("remf", 2, FP_REM),
    FLOAT_ROW("negf", 1, FP_NEG),
    FLOAT_ROW("minimumf", 2, FP_MINIMUM),
    FLOAT_ROW("maximumf", 2, FP_MAXIMUM),
    FLOAT_ROW("minnumf", 2, FP_MINNUM),
    FLOAT_ROW("maxnumf", 2, FP_MAXNUM),
    FLOAT_ROW("minf", 2, FP_MINIMUM), /* these two are from MLIR 17 and older */
    FLOAT_ROW("maxf", 2, FP_MAXIMUM),
    CAST_ROW("trunci", CAST_TRUNC),
    CAST_ROW("extsi", CAST_SEXT),
    CAST_ROW("extui", CAST_ZEXT),
    CAST_ROW("truncf", CAST_FPTRUNC),
    CAST_ROW("extf", CAST_FPEXT),
    SCALING("scaling_truncf", CAST_FPTRUNC),
    SCALING("scaling_extf", CAST_FPEXT),
    CAST_ROW("fptosi", CAST_FPTOSI),
    CAST_ROW("fptoui", CAST_FPTOUI),
    CAST_ROW("sitofp", CAST_SITOFP),
    CAST_ROW("uitofp", CAST_UITOFP),
    CAST_ROW("bitcast", CAST_BITS),
    {0},
};

const OpRule tj_arith_rules[] = {
    {"arith.select", NULL},
    {"arith.", tj_verify_all_vectors},
    {0},
};
