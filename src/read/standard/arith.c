/* The arith dialect. */
#include "read/core.h"

static bool parse_constant(Reader *r, Operation *op)
{
    TypeRef type = NULL;
    return tj_parse_attr_dict(r, op) &&
           tj_add_attr(r, op, "value", tj_parse_typed_attr(r, &type)) &&
           tj_add_result_type(r, op, type);
}

static bool lower_constant(Reader *r, Operation *op)
{
    TypeRef type = tj_result_type(r, op);
    if (op->is_generic && tj_attr_type(r, tj_require_attr(r, op, "value")) != type)
        return tj_op_error(r, "needs a value of its result's type, %s", tj_type_text(r, type));
    if (type->kind == TYPE_POINTER)
        return tj_op_error(r, "cannot give a pointer");
    if (type->signedness != SIGNLESS)
        return tj_op_error(r, "needs a signless integer type, not %s", tj_type_text(r, type));
    return type->kind == TYPE_MEMREF ? tj_decline(r) : tj_lower_constant(r, op);
}

/* `%c, %a, %b : T`, or `: C, T` where the condition is not an i1. */
static bool parse_select(Reader *r, Operation *op)
{
    TypeRef condition = r->i1;
    TypeRef type =
        tj_parse_operands(r, op) && tj_parse_attr_dict(r, op) ? tj_parse_colon_type(r) : NULL;
    if (type && tj_eat(r, ',')) {
        condition = type;
        type = tj_parse_type(r);
    }
    return tj_resolve_from(r, op, 1, type) && tj_resolve(r, op, 0, condition) &&
           tj_add_result_type(r, op, type);
}

static bool parse_add_extended(Reader *r, Operation *op)
{
    return tj_parse_same_type(r, op) && tj_expect(r, ',') &&
           tj_add_result_type(r, op, tj_parse_type(r));
}

static bool lower_add_extended(Reader *r, Operation *op)
{
    Value carry = 0;
    const Val *in = op->operands.at;
    return tj_check_operands(r, op, TYPE_INTEGER) &&
           tj_result(r, op, tj_int_overflow(r, INT_ADD, false, in[0], in[1], &carry)) &&
           tj_result(r, op, tj_val(r->i1, carry));
}

static bool parse_mul_extended(Reader *r, Operation *op)
{
    return tj_parse_same_type(r, op) && tj_add_result_type(r, op, op->result_types.at[0]);
}

static bool lower_mul_extended(Reader *r, Operation *op)
{
    const Val *in = op->operands.at;
    return tj_check_operands(r, op, TYPE_INTEGER) &&
           tj_result(r, op, tj_int_binary(r, INT_MUL, in[0], in[1])) &&
           tj_result(r, op, tj_int_binary(r, op->def->code, in[0], in[1]));
}

bool tj_lower_index_cast(Reader *r, Operation *op)
{
    TypeRef from = op->operands.at[0].type;
    TypeRef to = tj_result_type(r, op);
    if (from->kind != TYPE_MEMREF &&
        !(tj_is_integer(from) && tj_is_integer(to) && from->kind != to->kind))
        return tj_op_error(r, "casts between an integer and index, not %s and %s",
                           tj_type_text(r, from), tj_type_text(r, to));
    return tj_lower_cast(r, op);
}

#define DIALECT "arith."

const OpDef tj_arith_ops[] = {
    {"arith.constant", parse_constant, lower_constant, 0, 0, 0},
    INT_ROW("addi", INT_ADD),
    INT_ROW("subi", INT_SUB),
    INT_ROW("muli", INT_MUL),
    FLOAT_ROW("addf", 2, FP_ADD),
    FLOAT_ROW("subf", 2, FP_SUB),
    FLOAT_ROW("mulf", 2, FP_MUL),
    FLOAT_ROW("divf", 2, FP_DIV),
    {"arith.cmpi", tj_parse_compare, tj_lower_int_compare, 2, OP_ELEMENTWISE, 0},
    {"arith.cmpf", tj_parse_compare, tj_lower_float_compare, 2, OP_ELEMENTWISE, 0},
    {"arith.select", parse_select, tj_lower_select, 3, OP_ELEMENTWISE, 0},
    {"arith.index_cast", tj_parse_cast, tj_lower_index_cast, 1, OP_ELEMENTWISE, CAST_SIGNED},
    {"arith.index_castui", tj_parse_cast, tj_lower_index_cast, 1, OP_ELEMENTWISE, CAST_UNSIGNED},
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
    {"arith.addui_extended", parse_add_extended, lower_add_extended, 2, OP_ELEMENTWISE, 0},
    {"arith.mulsi_extended", parse_mul_extended, lower_mul_extended, 2, OP_ELEMENTWISE, INT_SMULH},
    {"arith.mului_extended", parse_mul_extended, lower_mul_extended, 2, OP_ELEMENTWISE, INT_UMULH},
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
    CAST_ROW("fptosi", CAST_FPTOSI),
    CAST_ROW("fptoui", CAST_FPTOUI),
    CAST_ROW("sitofp", CAST_SITOFP),
    CAST_ROW("uitofp", CAST_UITOFP),
    CAST_ROW("bitcast", CAST_BITS),
    {0},
};
