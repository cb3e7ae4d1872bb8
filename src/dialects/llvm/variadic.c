/* The arguments of a variadic function, as it reads them. */
#include "dialects/llvm/llvm.h"

static bool lower_va_start(Lowerer *l, Operation *op)
{
    if (!tj_llvm_check_operands(l, op, "p"))
        return false;
    if (!l->function_type || !l->function_type->is_variadic)
        return tj_op_error(l, "must be in a variadic function");
    Op list = {.code = OP_VA_LIST, .type = TY_I64, .effects = EFFECT_ORDERED};
    tj_copy_bytes(l, op->operands.at[0].one, tj_ir_raw(&l->ir, list),
                  l->module->target->va_list_bytes);
    return true;
}

static bool parse_va_copy(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || !tj_expect_word(p, "to") || !tj_parse_operand(p, op) ||
        !tj_parse_attr_dict(p, op) || !tj_expect(p, ':') || !tj_parse_operand_types(p, op, 0))
        return false;
    tj_llvm_swap_operands(op);
    return true;
}

static bool lower_va_copy(Lowerer *l, Operation *op)
{
    if (!tj_llvm_check_operands(l, op, "pp"))
        return false;
    tj_copy_bytes(l, op->operands.at[0].one, op->operands.at[1].one,
                  l->module->target->va_list_bytes);
    return true;
}

/* Takes the next register of the class if one is left, and else the next stack word. */
static Value next_argument(Lowerer *l, Value list, const VaListClass *class)
{
    IrBuilder *builder = &l->ir;
    uint32_t stack_at = l->module->target->va_list_stack_at;
    if (!class->register_bytes) {
        Value next = tj_ir_load(builder, TY_I64, list, stack_at, 0);
        tj_ir_store(builder, tj_offset_address(l, next, 8), list, stack_at, 0);
        return next;
    }
    Value offset = tj_ir_load(builder, TY_I32, list, class->offset_at, 0);
    Value area = tj_ir_load(builder, TY_I64, list, class->area_at, 0);
    Value stack = tj_ir_load(builder, TY_I64, list, stack_at, 0);
    Value is_saved = tj_ir_compare(builder, OP_ICMP, ICMP_SLT, offset,
                                   tj_ir_const(builder, TY_I32, class->offset_limit));
    Value next =
        tj_ir_binary(builder, OP_ADD, offset, tj_ir_const(builder, TY_I32, class->register_bytes));
    tj_ir_store(builder, tj_ir_select(builder, is_saved, next, offset), list, class->offset_at, 0);
    tj_ir_store(builder, tj_ir_select(builder, is_saved, stack, tj_offset_address(l, stack, 8)),
                list, stack_at, 0);
    Value saved =
        tj_ir_binary(builder, OP_ADD, area, tj_ir_unary(builder, OP_SEXT, TY_I64, offset));
    return tj_ir_select(builder, is_saved, saved, stack);
}

static bool lower_va_arg(Lowerer *l, Operation *op)
{
    const Target *target = l->module->target;
    TypeRef type = tj_result_type(l, op);
    if (!tj_llvm_check_operands(l, op, "p"))
        return false;
    if (!type->bits || type->bits > 64)
        return tj_op_error(l, "takes only scalars of up to 64 bits, not %s", tj_type_text(l, type));
    const VaListClass *class =
        type->kind == TYPE_FLOAT ? &target->va_list_vector : &target->va_list_general;
    Value address = next_argument(l, op->operands.at[0].one, class);
    return tj_result(l, op, tj_load(l, type, address, 0, 0));
}

const OpDef tj_llvm_variadic_ops[] = {
    {"llvm.intr.vastart", tj_parse_typed_operands, lower_va_start, 1, TRAIT_LLVM, 0},
    {"llvm.intr.vacopy", parse_va_copy, lower_va_copy, 2, TRAIT_LLVM, 0},
    {"llvm.intr.vaend", tj_parse_typed_operands, tj_llvm_lower_nothing, 1, TRAIT_RULES | TRAIT_LLVM,
     0},
    {"llvm.va_arg", tj_parse_functional, lower_va_arg, 1, TRAIT_LLVM, 0},
    {0},
};
