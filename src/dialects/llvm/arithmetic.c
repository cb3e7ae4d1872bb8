/* The `llvm` dialect's constants, arithmetic and casts. The scalar layer gives them meaning. */
#include "dialects/llvm/llvm.h"

static bool parse_constant(Parser *p, Operation *op)
{
    return tj_expect(p, '(') && tj_add_attr(p->l, op, "value", tj_parse_typed_attr(p, &op->type)) &&
           tj_expect(p, ')') && tj_parse_attr_dict(p, op) &&
           tj_add_result_type(p->l, op, tj_parse_colon_type(p));
}

/* The attribute has a type of its own. LLVM extends or cuts an integer to fit the result. */
TJ_APART static bool convert_constant(Lowerer *l, Operation *op)
{
    Attr value = tj_require_attr(l, op, "value");
    TypeRef stated = op->type ? op->type : tj_attr_type(l, value);
    TypeRef type = tj_result_type(l, op);
    if (!stated)
        return false;
    if (tj_is_integer(stated) && stated->is_native && type->kind == TYPE_INTEGER) {
        bool is_signed = stated->bits > 1 && stated->signedness != UNSIGNED;
        return tj_result(l, op, tj_int_cast(l, tj_constant(l, value, stated), type, is_signed));
    }
    if (stated->kind == TYPE_FLOAT && type->kind == TYPE_INTEGER && stated->bits == type->bits)
        return tj_result(l, op, tj_bitcast(l, tj_constant(l, value, stated), type));
    if (stated != type && tj_needs_verifying(l, op->start) &&
        (stated->bits || (type->bits && stated != l->none)))
        return tj_op_error(l, "cannot give %s from a value of %s", tj_type_text(l, type),
                           tj_type_text(l, stated));
    return tj_verify_llvm_constant(l, value, type) && tj_lower_constant(l, op);
}

static bool lower_constant(Lowerer *l, Operation *op)
{
    if (TJ_UNLIKELY(tj_result_type(l, op)->kind == TYPE_POINTER) && l->checked_bytes)
        return tj_op_error(l, "cannot give a pointer; use 'llvm.mlir.zero' or 'llvm.inttoptr'");
    return op->type == tj_result_type(l, op) ? tj_lower_constant(l, op) : convert_constant(l, op);
}

static bool lower_zero(Lowerer *l, Operation *op)
{
    return tj_result(l, op, tj_zero(l, tj_result_type(l, op)));
}

static bool parse_select(Parser *p, Operation *op)
{
    if (!tj_parse_operands(p, op) || !tj_parse_attr_dict(p, op) ||
        !tj_resolve(p, op, 0, tj_parse_colon_type(p)) || !tj_expect(p, ','))
        return false;
    TypeRef type = tj_parse_type(p);
    return tj_add_result_type(p->l, op, type) && tj_resolve_from(p, op, 1, type);
}

TypedValue tj_llvm_freeze(Lowerer *l, TypedValue value)
{
    TypedValue frozen;
    Value *parts = tj_new_typed(l, &frozen, value.type);
    for (uint32_t i = 0; parts && i < value.type->num_parts; i++)
        parts[i] = tj_ir_freeze(&l->ir, tj_parts(&value)[i]);
    return frozen;
}

static bool lower_freeze(Lowerer *l, Operation *op)
{
    return tj_result(l, op, tj_llvm_freeze(l, op->operands.at[0]));
}

static bool parse_int_to_pointer(Parser *p, Operation *op)
{
    return tj_parse_operand(p, op) && tj_llvm_parse_dereferenceable(p, op) &&
           tj_parse_attr_dict(p, op) && tj_resolve(p, op, 0, tj_parse_colon_type(p)) &&
           tj_expect_word(p, "to") && tj_add_result_type(p->l, op, tj_parse_type(p));
}

#define DIALECT "llvm."
#define DIALECT_TRAITS TRAIT_LLVM

const OpDef tj_llvm_arithmetic_ops[] = {
    {"llvm.mlir.constant", parse_constant, lower_constant, 0, TRAIT_LLVM, 0},
    {"llvm.mlir.zero", tj_parse_result_only, lower_zero, 0, TRAIT_LLVM, 0},
    {"llvm.mlir.undef", tj_parse_result_only, tj_lower_undef, 0, TRAIT_LLVM, 0},
    {"llvm.mlir.poison", tj_parse_result_only, tj_lower_undef, 0, TRAIT_LLVM, 0},
    {"llvm.freeze", tj_parse_same_type, lower_freeze, 1, TRAIT_LLVM, 0},
    {"llvm.select", parse_select, tj_lower_select, 3,
     TRAIT_ELEMENTWISE | TRAIT_LLVM | FAMILY_SELECT, 0},
    {"llvm.icmp", tj_parse_compare, tj_lower_int_compare, 2,
     TRAIT_ELEMENTWISE | TRAIT_LLVM | FAMILY_INT_COMPARE, 0},
    {"llvm.fcmp", tj_parse_compare, tj_lower_float_compare, 2,
     TRAIT_ELEMENTWISE | TRAIT_LLVM | FAMILY_FLOAT_COMPARE, 0},
    INT_ROW("add", INT_ADD),
    INT_ROW("sub", INT_SUB),
    INT_ROW("mul", INT_MUL),
    INT_ROW("sdiv", INT_SDIV),
    INT_ROW("udiv", INT_UDIV),
    INT_ROW("srem", INT_SREM),
    INT_ROW("urem", INT_UREM),
    INT_ROW("and", INT_AND),
    INT_ROW("or", INT_OR),
    INT_ROW("xor", INT_XOR),
    INT_ROW("shl", INT_SHL),
    INT_ROW("lshr", INT_LSHR),
    INT_ROW("ashr", INT_ASHR),
    FLOAT_ROW("fadd", 2, FP_ADD),
    FLOAT_ROW("fsub", 2, FP_SUB),
    FLOAT_ROW("fmul", 2, FP_MUL),
    FLOAT_ROW("fdiv", 2, FP_DIV),
    FLOAT_ROW("frem", 2, FP_REM),
    FLOAT_ROW("fneg", 1, FP_NEG),
    CAST_ROW("trunc", CAST_TRUNC),
    CAST_ROW("sext", CAST_SEXT),
    CAST_ROW("zext", CAST_ZEXT),
    CAST_ROW("fptrunc", CAST_FPTRUNC),
    CAST_ROW("fpext", CAST_FPEXT),
    CAST_ROW("fptosi", CAST_FPTOSI),
    CAST_ROW("fptoui", CAST_FPTOUI),
    CAST_ROW("sitofp", CAST_SITOFP),
    CAST_ROW("uitofp", CAST_UITOFP),
    CAST_ROW("bitcast", CAST_BITS),
    CAST_ROW("ptrtoint", CAST_UNSIGNED),
    CAST_ROW("addrspacecast", CAST_UNSIGNED),
    {"llvm.inttoptr", parse_int_to_pointer, tj_lower_cast, 1,
     TRAIT_ELEMENTWISE | TRAIT_LLVM | FAMILY_CAST, CAST_UNSIGNED},
    {0},
};
