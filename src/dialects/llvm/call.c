/* Calls of functions and of intrinsics. The core places arguments; see call.h. */
#include "dialects/llvm/llvm.h"
#include "lower/scalable/scalable.h"

static const char tail_kinds[] = "tail musttail notail none";

/* `@f(%a, %b)` or `%f(%a, %b)`. */
static bool parse_callee(Parser *p, Operation *op)
{
    return (*p->at == '%' ? tj_parse_operand(p, op) : tj_parse_symbol_attr(p, op, "callee")) &&
           tj_parse_operands_in(p, op, '(', NULL);
}

/* From the optional `vararg(T)` to the end. The types are of the first `count` operands. */
static bool parse_types(Parser *p, Operation *op, uint32_t count)
{
    if (tj_eat_word(p, "vararg")) {
        op->type = tj_expect(p, '(') ? tj_parse_type(p) : NULL;
        if (!op->type || !tj_expect(p, ')'))
            return false;
    }
    bool is_indirect = !tj_find_attr(op, "callee");
    if (!tj_llvm_parse_bundles(p, op) || !tj_parse_attr_dict(p, op) || !tj_expect(p, ':'))
        return false;
    if (is_indirect && !(tj_resolve(p, op, 0, tj_parse_type(p)) && tj_expect(p, ',')))
        return false;
    uint32_t num_operands = op->operands.count;
    op->operands.count = count;
    bool is_read = tj_parse_call_type(p, op, is_indirect);
    op->operands.count = num_operands;
    return is_read;
}

static bool parse_call(Parser *p, Operation *op)
{
    if (*p->at != '@') {
        if (!tj_llvm_parse_convention(p, op, tail_kinds))
            return false;
        Attr kind = tj_attr_here(p);
        if (tj_eat_one_of(p, tail_kinds) >= 0 && !tj_add_attr(p->l, op, "TailCallKind", kind))
            return false;
    }
    return parse_callee(p, op) && parse_types(p, op, op->operands.count);
}

static bool parse_invoke(Parser *p, Operation *op)
{
    return tj_llvm_parse_convention(p, op, "") && parse_callee(p, op) && tj_end_segment(p, op) &&
           tj_expect_word(p, "to") && tj_parse_successor(p, op) && tj_end_segment(p, op) &&
           tj_expect_word(p, "unwind") && tj_parse_successor(p, op) && tj_end_segment(p, op) &&
           parse_types(p, op, op->segments.at[0]);
}

/* The generic form lists the operands of bundles and successors after the arguments. */
static bool keep_arguments(Lowerer *l, Operation *op)
{
    if (!op->segments.count)
        return true;
    op->operands.count = op->segments.at[0];
    Text tag;
    for (AttrWalk walk = tj_attr_walk(l, tj_find_attr(op, "op_bundle_tags"));
         tj_attr_next(l, &walk);)
        if (!tj_attr_string(l, walk.value, &tag) || !tj_llvm_check_bundle(l, tag))
            return false;
    return !tj_failed(l->diag);
}

static bool find_variadic_type(Lowerer *l, const Operation *op, Call *call)
{
    Attr attr = tj_find_attr(op, "var_callee_type");
    call->variadic = attr ? tj_attr_as_type(l, attr) : op->type;
    if (!call->variadic)
        return !attr;
    return call->variadic->is_variadic ||
           tj_op_error(l, "needs a variadic function type after 'vararg'");
}

/* `tail` is a hint, except under `tailcc`. */
static bool find_manner(Lowerer *l, const Operation *op, Manner *manner)
{
    int convention = tj_llvm_convention(l, op);
    Attr attr = tj_find_attr(op, "TailCallKind");
    int kind = attr ? tj_attr_enum(l, attr, tail_kinds) : -1;
    manner->convention = (uint8_t)(convention % CONVENTION_TAIL);
    manner->tail = kind == 1                                    ? TAIL_ALWAYS
                   : kind == 0 && convention == CONVENTION_TAIL ? TAIL_IF_ABLE
                                                                : TAIL_NEVER;
    return !tj_failed(l->diag);
}

/* Empty for any other callee. */
static Text intrinsic_name(Lowerer *l, Attr callee)
{
    const char *text = callee ? tj_attr_text(callee) : NULL;
    Text name;
    if (!text || (*text == '@' && text[1] != 'l' && text[1] != '"'))
        return (Text){0};
    return tj_attr_name(l, callee, &name, NULL) && tj_starts_with(name, "llvm.") ? name : (Text){0};
}

/* Leaves `call->manner.unwind` 0 if the callee is an intrinsic, which never throws. */
static bool make_call(Lowerer *l, Operation *op, Call *call)
{
    if (!keep_arguments(l, op))
        return false;
    Attr callee = tj_find_attr(op, "callee");
    call->args = tj_operands_from(op, !callee);
    if (op->result_types.count > 1 && tj_needs_verifying(l, op->start))
        return tj_op_error(l, "has at most one result; return a struct");
    if (op->attrs.count > (callee != NULL) && !find_manner(l, op, &call->manner))
        return false;
    if (!find_variadic_type(l, op, call))
        return false;
    Text intrinsic = intrinsic_name(l, callee);
    if (intrinsic.length)
        return tj_llvm_lower_named_intrinsic(l, op, intrinsic);
    if (op->successors.count)
        call->manner.unwind = tj_ir_new_block(&l->ir);
    if (!callee) {
        if (!tj_llvm_check_operands(l, op, "p"))
            return false;
        call->address = op->operands.at[0].one;
        return tj_lower_call(l, op, call);
    }
    call->symbol = tj_use_symbol(l, callee, NULL);
    return call->symbol && tj_lower_call(l, op, call);
}

static bool lower_call(Lowerer *l, Operation *op)
{
    return make_call(l, op, &(Call){0});
}

static bool lower_invoke(Lowerer *l, Operation *op)
{
    if (op->successors.count != 2 || op->segments.count < 3)
        return tj_op_error(l, "needs two successors, and a group of operands for each");
    if (tj_function_mode(l))
        return tj_refuse(l, "cannot catch in a function with a streaming mode or ZA state");
    Call call = {0};
    Successor normal = tj_successor_edge(l, op, 0, tj_segment(op, 1));
    Successor thrown = tj_successor_edge(l, op, 1, tj_segment(op, 2));
    if (tj_failed(l->diag) || !make_call(l, op, &call))
        return false;
    if (call.manner.effects & EFFECT_RETURNS_TWICE)
        return tj_refuse(l, "cannot call a function that returns twice; use 'llvm.call'");
    l->results_block = l->ir.block;
    tj_ir_jump(&l->ir, normal);
    return !call.manner.unwind || tj_llvm_build_landing(l, &call.manner, thrown);
}

static bool parse_intrinsic_call(Parser *p, Operation *op)
{
    return tj_llvm_parse_attr(p, op, "intrin") && tj_parse_operands_in(p, op, '(', NULL) &&
           tj_llvm_parse_bundles(p, op) && tj_parse_attr_dict(p, op) && tj_expect(p, ':') &&
           tj_parse_call_type(p, op, 0);
}

static bool lower_intrinsic_call(Lowerer *l, Operation *op)
{
    Text name;
    Attr attr = tj_require_attr(l, op, "intrin");
    return attr && keep_arguments(l, op) && tj_attr_string(l, attr, &name) &&
           tj_llvm_lower_named_intrinsic(l, op, name);
}

const OpDef tj_llvm_call_ops[] = {
    {"llvm.call", parse_call, lower_call, VARIADIC, TRAIT_LLVM, 0},
    {"llvm.call_intrinsic", parse_intrinsic_call, lower_intrinsic_call, VARIADIC, TRAIT_LLVM, 0},
    {"llvm.invoke", parse_invoke, lower_invoke, VARIADIC,
     TRAIT_ENDS_BLOCK | TRAIT_SUCCESSORS | TRAIT_LLVM, 0},
    {0},
};
