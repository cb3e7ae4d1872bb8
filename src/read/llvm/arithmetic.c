/* The `llvm` dialect's constants, arithmetic and casts. The scalar layer gives them meaning. */
#include "read/llvm/llvm.h"

static bool parse_constant(Reader *r, Operation *op)
{
    return tj_expect(r, '(') && tj_add_attr(r, op, "value", tj_parse_attr(r)) &&
           tj_expect(r, ')') && tj_parse_attr_dict(r, op) &&
           tj_add_result_type(r, op, tj_parse_colon_type(r));
}

static bool lower_zero(Reader *r, Operation *op)
{
    return tj_result(r, op, tj_zero(r, tj_result_type(r, op)));
}

static bool parse_select(Reader *r, Operation *op)
{
    if (!tj_parse_operands(r, op) || !tj_parse_attr_dict(r, op) ||
        !tj_resolve(r, op, 0, tj_parse_colon_type(r)) || !tj_expect(r, ','))
        return false;
    TypeRef type = tj_parse_type(r);
    return tj_add_result_type(r, op, type) && tj_resolve_from(r, op, 1, type);
}

/* Poison is some fixed number here, but each use of an undefined value may see another. */
static bool lower_freeze(Reader *r, Operation *op)
{
    Val value = op->operands.at[0];
    Val frozen;
    Value *parts = tj_new_val(r, &frozen, value.type);
    if (!parts)
        return false;
    for (uint32_t i = 0; i < value.type->num_parts; i++) {
        Op part = *tj_build_op(&r->builder, tj_parts(&value)[i]);
        parts[i] =
            part.code == OP_UNDEF ? tj_build_const(&r->builder, part.type, 0) : tj_parts(&value)[i];
    }
    return tj_result(r, op, frozen);
}

static bool parse_int_to_pointer(Reader *r, Operation *op)
{
    return tj_parse_operand(r, op) && tj_llvm_skip_clause(r, "dereferenceable") &&
           tj_parse_attr_dict(r, op) && tj_resolve(r, op, 0, tj_parse_colon_type(r)) &&
           tj_expect_word(r, "to") && tj_add_result_type(r, op, tj_parse_type(r));
}

#define INT(name, code) {"llvm." name, tj_parse_same_type, tj_lower_int, 2, OP_ELEMENTWISE, code}
#define FLOAT(name, count, code)                                                                   \
    {"llvm." name, tj_parse_same_type, tj_lower_float, count, OP_ELEMENTWISE, code}
#define CAST(name, code) {"llvm." name, tj_parse_cast, tj_lower_cast, 1, OP_ELEMENTWISE, code}

const OpDef tj_llvm_arithmetic_ops[] = {
    {"llvm.mlir.constant", parse_constant, tj_lower_constant, 0, 0, 0},
    {"llvm.mlir.zero", tj_parse_result_only, lower_zero, 0, 0, 0},
    {"llvm.mlir.undef", tj_parse_result_only, tj_lower_undef, 0, 0, 0},
    {"llvm.mlir.poison", tj_parse_result_only, tj_lower_undef, 0, 0, 0},
    {"llvm.freeze", tj_parse_same_type, lower_freeze, 1, 0, 0},
    {"llvm.select", parse_select, tj_lower_select, 3, OP_ELEMENTWISE, 0},
    {"llvm.icmp", tj_parse_compare, tj_lower_int_compare, 2, OP_ELEMENTWISE, 0},
    {"llvm.fcmp", tj_parse_compare, tj_lower_float_compare, 2, OP_ELEMENTWISE, 0},
    INT("add", INT_ADD),
    INT("sub", INT_SUB),
    INT("mul", INT_MUL),
    INT("sdiv", INT_SDIV),
    INT("udiv", INT_UDIV),
    INT("srem", INT_SREM),
    INT("urem", INT_UREM),
    INT("and", INT_AND),
    INT("or", INT_OR),
    INT("xor", INT_XOR),
    INT("shl", INT_SHL),
    INT("lshr", INT_LSHR),
    INT("ashr", INT_ASHR),
    FLOAT("fadd", 2, FP_ADD),
    FLOAT("fsub", 2, FP_SUB),
    FLOAT("fmul", 2, FP_MUL),
    FLOAT("fdiv", 2, FP_DIV),
    FLOAT("frem", 2, FP_REM),
    FLOAT("fneg", 1, FP_NEG),
    CAST("trunc", CAST_TRUNC),
    CAST("sext", CAST_SEXT),
    CAST("zext", CAST_ZEXT),
    CAST("fptrunc", CAST_FPTRUNC),
    CAST("fpext", CAST_FPEXT),
    CAST("fptosi", CAST_FPTOSI),
    CAST("fptoui", CAST_FPTOUI),
    CAST("sitofp", CAST_SITOFP),
    CAST("uitofp", CAST_UITOFP),
    CAST("bitcast", CAST_BITS),
    CAST("ptrtoint", CAST_UNSIGNED),
    CAST("addrspacecast", CAST_UNSIGNED),
    {"llvm.inttoptr", parse_int_to_pointer, tj_lower_cast, 1, OP_ELEMENTWISE, CAST_UNSIGNED},
    {0},
};
