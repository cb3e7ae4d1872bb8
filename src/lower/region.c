/* Reads regions and their blocks into the function's graph. */
#include "lower/tensor/globals.h"
#include "lower/tensor/state.h"
#include "mlir/limits.h"

bool tj_check_types(Lowerer *l, TypedValues values, const TypeRef *types, uint32_t count,
                    const char *what)
{
    if (values.count != count)
        return tj_op_error(l, "needs %u %s, not %u", count, what, values.count);
    for (uint32_t i = 0; i < count; i++)
        if (values.at[i].type != types[i])
            return tj_op_error(l, "needs %s as number %u of its %s, not %s",
                               tj_type_text(l, types[i]), i, what,
                               tj_type_text(l, values.at[i].type));
    return true;
}

Successor tj_edge(Lowerer *l, BlockId block, TypedValues values)
{
    Successor edge = {.block = block};
    size_t num_parts = 0;
    for (uint32_t i = 0; i < values.count; i++) {
        if (!tj_count_passed(l, values.at[i].type))
            return edge;
        num_parts += values.at[i].type->num_parts;
    }
    Value *args = num_parts ? TJ_NEW(&l->local, Value, num_parts) : NULL;
    for (const TypedValue *value = values.at; args && value < values.at + values.count; value++)
        for (uint32_t k = 0; k < value->type->num_parts; k++)
            if (!value->type->parts[k].is_fixed)
                args[edge.num_args++] = tj_parts(value)[k];
    edge.args = args;
    return edge;
}

static void copy_boxes(Lowerer *l, TypedValue *params, uint32_t count)
{
    for (TypedValue *param = params; param < params + count; param++)
        if (param->type->is_boxed)
            *param = tj_load(l, param->type, param->one, 0, 0);
}

bool tj_begin_block(Lowerer *l, BlockId block, TypedValue *params, uint32_t count)
{
    uint32_t num_boxed = 0;
    bool has_fixed = false, has_tensors = false;
    tj_ir_begin_block(&l->ir, block);
    for (TypedValue *param = params; param < params + count; param++) {
        TypeRef type = param->type;
        Value *parts = tj_new_typed(l, param, type);
        if (!parts || !tj_count_passed(l, type))
            return false;
        for (uint32_t k = 0; k < type->num_parts; k++) {
            has_fixed |= type->parts[k].is_fixed;
            if (!type->parts[k].is_fixed)
                parts[k] = tj_ir_param(&l->ir, type->parts[k].type);
        }
        num_boxed += type->is_boxed;
        has_tensors |= tj_is_tensor(type);
    }
    /* Constants may not lie among the parameters. */
    for (uint32_t i = 0; has_fixed && i < count; i++)
        tj_fix_parts(l, &params[i]);
    if (has_tensors)
        tj_receive_tensors(l, (TypedValues){params, count});
    /* The memory that an edge passes may be written again while the parameter lives, so the block
     * takes a copy. It may also be the copy of another of its parameters, so several take two. */
    for (uint32_t round = 0; round < num_boxed && round < 2; round++)
        copy_boxes(l, params, count);
    return true;
}

Successor tj_successor_edge(Lowerer *l, const Operation *op, uint32_t index, TypedValues values)
{
    if (index >= op->successors.count) {
        tj_op_error(l, "needs at least %u successor%s", index + 1, index ? "s" : "");
        return (Successor){0};
    }
    uint32_t label = op->successors.at[index].label;
    BlockId block = tj_label(l, label)->block;
    if (!block)
        tj_op_error(l, "cannot branch to the entry block of its region");
    tj_check_label_types(l, label, values, op->start);
    return tj_edge(l, block, values);
}

static bool same_types(TypedValues a, TypedValues b)
{
    for (uint32_t i = 0; i < a.count && i < b.count; i++)
        if (a.at[i].type != b.at[i].type)
            return false;
    return a.count == b.count;
}

static void jump_to_exit(Lowerer *l, TypedValues values)
{
    RegionCall *call = l->region;
    if (!call->exit)
        call->exit = tj_ir_new_block(&l->ir);
    tj_ir_jump(&l->ir, tj_edge(l, call->exit, values));
}

void tj_next_block(Lowerer *l)
{
    RegionCall *call = l->region;
    if (call->has_yielded && !call->has_labels && call->may_have_blocks)
        jump_to_exit(l, call->yielded);
    call->has_labels = true;
    call->is_block_ended = false;
}

bool tj_yield(Lowerer *l, TypedValues values)
{
    RegionCall *call = l->region;
    if (!call ||
        (call->terminator && l->op->def && strcmp(call->terminator, l->op->def->name) != 0))
        return tj_op_error(l, "cannot end this region; use '%s'", call ? call->terminator : "}");
    if (call->has_yielded && !same_types(call->yielded, values))
        return tj_op_error(l, "yields other types than an earlier yield of its region");
    if (!call->has_yielded)
        call->yielded = (TypedValues){
            tj_arena_copy(&l->local, values.at, values.count * sizeof(TypedValue)), values.count};
    call->has_yielded = call->is_block_ended = true;
    if (call->may_have_blocks && call->has_labels)
        jump_to_exit(l, values);
    return call->yielded.at != NULL;
}

bool tj_lower_yield(Lowerer *l, Operation *op)
{
    return tj_yield(l, tj_operands_from(op, 0));
}

/* Where the yields meet. If there are none, nothing gets there, and the results are undefined. */
static bool begin_exit(Lowerer *l, RegionCall *call)
{
    const Operation *op = call->owner;
    if (call->exit)
        return tj_begin_block(l, call->exit, (TypedValue *)call->yielded.at, call->yielded.count);
    if (l->ir.block || !call->parent)
        return true;
    if (!call->may_have_blocks)
        return tj_op_error(l, "needs its region to end with '%s'",
                           call->terminator ? call->terminator : "yield");
    TypedValue *values = TJ_NEW(&l->local, TypedValue, op->result_types.count);
    tj_ir_begin_block(&l->ir, tj_ir_new_block(&l->ir));
    for (uint32_t i = 0; values && i < op->result_types.count; i++)
        values[i] = tj_undef(l, op->result_types.at[i]);
    call->yielded = (TypedValues){values, op->result_types.count};
    return values != NULL;
}

/* For the rules of affine_inputs.c. A foreign op's region counts as a function's. */
static bool note_nesting(Lowerer *l, RegionCall *call, const Region *region)
{
    if (!call->parent && l->verifier)
        l->verifier->affine_inputs.count = 0;
    if (!call->parent || !region->first_value)
        call->first_nested = UINT32_MAX;
    else if (call->parent->first_nested == UINT32_MAX)
        call->first_nested = region->first_value;
    else
        call->first_nested = call->parent->first_nested;
    for (uint32_t i = 0; i < call->num_dimensions; i++)
        if (!tj_note_affine_input(l, call->args.at[i].one, false))
            return false;
    return true;
}

bool tj_read_region(Lowerer *l, Operation *op, uint32_t index, RegionCall *call)
{
    if (index >= op->regions.count)
        return tj_op_error(l, "needs %u region%s", index + 1, index ? "s" : "");
    const Region *region = &op->regions.at[index];
    uint32_t source = l->ir.source;
    if (tj_failed(l->diag) || !tj_descend(l, region->at))
        return false;
    call->owner = op;
    call->parent = l->region;
    call->yielded = (TypedValues){op->operands.at, 0};
    call->exit = 0;
    call->has_yielded = call->has_labels = call->is_block_ended = false;
    l->region = call;
    bool is_read = note_nesting(l, call, region) && region->read(l, op, region, call);
    l->region = call->parent;
    l->ir.source = source;
    l->depth--;
    if (!is_read || (l->function_type && !tj_only_evaluates(call) && !begin_exit(l, call)))
        return false;
    if (TJ_UNLIKELY(l->tensors)) {
        tj_end_loans(l, call, true);
        tj_forget_loads(l, call);
    }
    return true;
}

bool tj_read_module_region(Lowerer *l, const Operation *op)
{
    const Region *region = op->regions.at;
    uint32_t source = l->ir.source;
    if (!tj_descend(l, region->at) || !region->read(l, op, region, NULL))
        return false;
    l->ir.source = source;
    l->depth--;
    return true;
}

bool tj_lack_terminator(Lowerer *l, const void *at)
{
    const char *terminator = l->region->terminator;
    return tj_error_at(l, at, "the block before this needs a terminator, such as '%s'",
                       terminator ? terminator : "cf.br");
}

bool tj_check_region_args(Lowerer *l, uint32_t count)
{
    uint32_t wanted = l->region->args.count;
    return count == wanted || tj_op_error(l, "needs %u argument%s on its region, not %u", wanted,
                                          wanted == 1 ? "" : "s", count);
}

bool tj_check_region_arg(Lowerer *l, const void *at, uint32_t index, TypeRef type)
{
    TypeRef wanted = l->region->args.at[index].type;
    return type == wanted || tj_error_at(l, at, "this argument must be %s, not %s",
                                         tj_type_text(l, wanted), tj_type_text(l, type));
}
