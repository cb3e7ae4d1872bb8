/* A call is built as any other, and becomes a tail call when its return is read. */
#include "lower/lower.h"

static bool has_same_results(TypeRef a, TypeRef b)
{
    return tj_num_results(a) == tj_num_results(b) &&
           (!tj_num_results(a) || tj_function_result(a, 0) == tj_function_result(b, 0));
}

/* Such an argument is an address in the frame that the call gives up. */
static bool passes_own_memory(TypeRef function)
{
    for (uint32_t i = 0; i < function->num_inputs; i++)
        if (function->members[i].type->is_boxed)
            return true;
    return function->passes_scalable;
}

const char *tj_tail_call_obstacle(const Lowerer *l, TypeRef callee, SignatureId signature)
{
    const Signature *own = &l->module->signatures.at[l->ir.function.signature];
    const Signature *other = &l->module->signatures.at[signature];
    if (!l->function_type || l->region->parent)
        return "it is not directly in a function";
    if (own->is_variadic || other->is_variadic)
        return "variadic arguments are not forwarded";
    if (own->convention != other->convention)
        return "the caller has another calling convention";
    if (own->convention == CONVENTION_PRESERVE_MOST)
        return "'preserve_mostcc' keeps the registers that carry arguments";
    if (own->num_results != other->num_results ||
        !(callee->is_widened_in_calls || l->function_type->is_widened_in_calls ||
          has_same_results(callee, l->function_type)))
        return "the caller has another result type";
    if (other->stack_bytes > own->stack_bytes)
        return "it has more arguments on the stack than the caller";
    if (passes_own_memory(callee) || l->function_type->passes_scalable)
        return "scalable vectors and aggregates of over 64 values are passed in the caller's frame";
    return NULL;
}

static bool is_same_value(TypedValue a, TypedValue b)
{
    return a.type == b.type &&
           memcmp(tj_parts(&a), tj_parts(&b), a.type->num_parts * sizeof(Value)) == 0;
}

static bool is_last_step(const IrBuilder *builder, const TailCall *tail, TypedValues returned)
{
    for (Value value = tail->end; value < builder->function.num_ops; value++)
        if (!tj_op_is(tj_ir_op(builder, value), IS_FLOATING))
            return false;
    return builder->block == tail->block && returned.count == (tail->result.type != NULL) &&
           (!returned.count || is_same_value(returned.at[0], tail->result));
}

bool tj_make_tail_call(Lowerer *l, const TailCall *tail, TypedValues returned)
{
    IrBuilder *builder = &l->ir;
    Op *ops = builder->function.ops;
    Op call = ops[tail->call];
    if (!is_last_step(builder, tail, returned) || call.effects & EFFECT_RETURNS_TWICE)
        return false;
    for (Value value = tail->call; value < tail->end; value++)
        if (!tj_op_is(&ops[value], IS_FLOATING))
            ops[value] = (Op){.code = OP_NOP};
    builder->source = builder->function.sources[tail->call];
    tj_ir_terminator(builder, (Op){.code = OP_TAIL_CALL, .a = call.a, .b = call.b, .c = call.c},
                     NULL, 0);
    return true;
}
