/* Calls of functions and of intrinsics. The core places arguments; see call.h. */
#include "read/llvm/llvm.h"
#include "read/scalable/scalable.h"
#include "read/verify/verify.h"

static const char tail_kinds[] = "tail musttail notail none";

/* `@f(%a, %b)` or `%f(%a, %b)`. */
static bool parse_callee(Reader *r, Operation *op)
{
    return (*r->at == '%' ? tj_parse_operand(r, op) : tj_parse_symbol_attr(r, op, "callee")) &&
           tj_parse_operands_in(r, op, '(', NULL);
}

/* From the optional `vararg(T)` to the end. The types are of the first `count` operands. */
static bool parse_types(Reader *r, Operation *op, uint32_t count)
{
    if (tj_eat_word(r, "vararg")) {
        op->type = tj_expect(r, '(') ? tj_parse_type(r) : NULL;
        if (!op->type || !tj_expect(r, ')'))
            return false;
    }
    bool is_indirect = !tj_find_attr(op, "callee");
    if (!tj_llvm_parse_bundles(r, op) || !tj_parse_attr_dict(r, op) || !tj_expect(r, ':'))
        return false;
    if (is_indirect && !(tj_resolve(r, op, 0, tj_parse_type(r)) && tj_expect(r, ',')))
        return false;
    uint32_t num_operands = op->operands.count;
    op->operands.count = count;
    bool is_read = tj_parse_call_type(r, op, is_indirect);
    op->operands.count = num_operands;
    return is_read;
}

static bool parse_call(Reader *r, Operation *op)
{
    if (*r->at != '@') {
        if (!tj_llvm_parse_convention(r, op, tail_kinds))
            return false;
        Attr kind = r->at;
        if (tj_eat_one_of(r, tail_kinds) >= 0 && !tj_add_attr(r, op, "TailCallKind", kind))
            return false;
    }
    return parse_callee(r, op) && parse_types(r, op, op->operands.count);
}

static bool parse_invoke(Reader *r, Operation *op)
{
    return tj_llvm_parse_convention(r, op, "") && parse_callee(r, op) && tj_end_segment(r, op) &&
           tj_expect_word(r, "to") && tj_parse_successor(r, op) && tj_end_segment(r, op) &&
           tj_expect_word(r, "unwind") && tj_parse_successor(r, op) && tj_end_segment(r, op) &&
           parse_types(r, op, op->segments.at[0]);
}

/* The generic form lists the operands of bundles and successors after the arguments. */
static bool keep_arguments(Reader *r, Operation *op)
{
    if (!op->segments.count)
        return true;
    op->operands.count = op->segments.at[0];
    Text tag;
    for (AttrWalk walk = tj_attr_walk(r, tj_find_attr(op, "op_bundle_tags"));
         tj_attr_next(r, &walk);)
        if (!tj_attr_string(r, walk.value, &tag) || !tj_llvm_check_bundle(r, tag))
            return false;
    return !tj_failed(r->diag);
}

static bool find_variadic_type(Reader *r, const Operation *op, Call *call)
{
    Attr attr = tj_find_attr(op, "var_callee_type");
    call->variadic = attr ? tj_attr_as_type(r, attr) : op->type;
    if (!call->variadic)
        return !attr;
    return call->variadic->is_variadic ||
           tj_op_error(r, "needs a variadic function type after 'vararg'");
}

/* `tail` is a hint, except under `tailcc`. */
static bool find_manner(Reader *r, const Operation *op, Manner *manner)
{
    int convention = tj_llvm_convention(r, op);
    Attr attr = tj_find_attr(op, "TailCallKind");
    int kind = attr ? tj_attr_enum(r, attr, tail_kinds) : -1;
    manner->convention = (uint8_t)(convention % CONVENTION_TAIL);
    manner->tail = kind == 1                                    ? TAIL_ALWAYS
                   : kind == 0 && convention == CONVENTION_TAIL ? TAIL_IF_ABLE
                                                                : TAIL_NEVER;
    return !tj_failed(r->diag);
}

/* Empty for any other callee. */
static Text intrinsic_name(Attr callee)
{
    const char *name = callee ? callee + 1 + (callee[1] == '"') : NULL;
    return name && memcmp(name, "llvm.", strlen("llvm.")) == 0 ? tj_word_at(name) : (Text){0};
}

/* Leaves `call->manner.unwind` 0 if the callee is an intrinsic, which never throws. */
static bool make_call(Reader *r, Operation *op, Call *call)
{
    if (!keep_arguments(r, op))
        return false;
    Attr callee = tj_find_attr(op, "callee");
    call->args = tj_operands_from(op, !callee);
    if (op->result_types.count > 1 && tj_needs_verifying(r, op->start))
        return tj_op_error(r, "has at most one result; return a struct");
    if (op->attrs.count > (callee != NULL) && !find_manner(r, op, &call->manner))
        return false;
    if (!find_variadic_type(r, op, call))
        return false;
    Text intrinsic = intrinsic_name(callee);
    if (intrinsic.length)
        return tj_llvm_lower_named_intrinsic(r, op, intrinsic);
    if (op->successors.count)
        call->manner.unwind = tj_build_new_block(&r->builder);
    if (!callee) {
        if (!tj_llvm_check_operands(r, op, "p"))
            return false;
        call->address = op->operands.at[0].one;
        return tj_lower_call(r, op, call);
    }
    call->symbol = tj_use_symbol(r, callee, NULL);
    return call->symbol && tj_lower_call(r, op, call);
}

static bool lower_call(Reader *r, Operation *op)
{
    return make_call(r, op, &(Call){0});
}

static bool lower_invoke(Reader *r, Operation *op)
{
    if (op->successors.count != 2 || op->segments.count < 3)
        return tj_op_error(r, "needs two successors, and a group of operands for each");
    if (tj_function_mode(r))
        return tj_refuse(r, "cannot catch in a function with a streaming mode or ZA state");
    Call call = {0};
    Successor normal = tj_successor_edge(r, op, 0, tj_segment(op, 1));
    Successor thrown = tj_successor_edge(r, op, 1, tj_segment(op, 2));
    if (tj_failed(r->diag) || !make_call(r, op, &call))
        return false;
    if (call.manner.effects & EFFECT_RETURNS_TWICE)
        return tj_refuse(r, "cannot call a function that returns twice; use 'llvm.call'");
    tj_define_results_in(r, r->builder.block);
    tj_build_jump(&r->builder, normal);
    return !call.manner.unwind || tj_llvm_build_landing(r, &call.manner, thrown);
}

static bool parse_intrinsic_call(Reader *r, Operation *op)
{
    return tj_llvm_parse_attr(r, op, "intrin") && tj_parse_operands_in(r, op, '(', NULL) &&
           tj_llvm_parse_bundles(r, op) && tj_parse_attr_dict(r, op) && tj_expect(r, ':') &&
           tj_parse_call_type(r, op, 0);
}

static bool lower_intrinsic_call(Reader *r, Operation *op)
{
    Text name;
    Attr attr = tj_require_attr(r, op, "intrin");
    return attr && keep_arguments(r, op) && tj_attr_string(r, attr, &name) &&
           tj_llvm_lower_named_intrinsic(r, op, name);
}

const OpDef tj_llvm_call_ops[] = {
    {"llvm.call", parse_call, lower_call, VARIADIC, 0, 0},
    {"llvm.call_intrinsic", parse_intrinsic_call, lower_intrinsic_call, VARIADIC, 0, 0},
    {"llvm.invoke", parse_invoke, lower_invoke, VARIADIC, OP_ENDS_BLOCK | OP_HAS_SUCCESSORS, 0},
    {0},
};
