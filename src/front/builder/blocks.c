/* Blocks, their arguments, and the terminators that lead from one to another. */
#include "front/builder/transcript.h"

static BuiltBlock *find_block(tjit_builder *b, tjit_block block)
{
    uintptr_t index = tj_handle_index(block, b->function_serial);
    if (TJ_LIKELY(index < b->blocks.count))
        return &b->blocks.at[index];
    TJ_MISUSE(b, block ? "a block belongs to another function" : "a block is NULL");
    return NULL;
}

static tjit_block add_block(tjit_builder *b, BuiltBlock block)
{
    if (tj_failed(&b->diag) || !TJ_PUSH(&b->scratch, b->blocks, block))
        return NULL;
    return tj_handle(b->function_serial, b->blocks.count - 1);
}

static void define_arguments(tjit_builder *b, BuiltBlock *block, const TypedValue *args)
{
    block->is_entered = true;
    block->first_arg = b->values.count;
    for (uint32_t i = 0; i < block->num_args; i++)
        tj_builder_define(b, args[i]);
}

tjit_block tj_builder_name_block(tjit_builder *b, TypedValues args)
{
    BuiltBlock block = {.num_args = args.count};
    define_arguments(b, &block, args.at);
    return add_block(b, block);
}

tjit_block tjit_build_block(tjit_builder *builder, uint32_t flags, const tjit_type *types,
                            size_t count)
{
    if (!tj_in_function(builder) || !tj_builder_has_array(builder, types, count))
        return NULL;
    Lowerer *l = tj_lowerer_of(builder);
    if (flags & ~(uint32_t)TJIT_BLOCK_COLD)
        TJ_MISUSE(builder, "unknown block flag");
    BuiltBlock block = {.id = tj_ir_new_block(&l->ir),
                        .num_args = (uint32_t)count,
                        .region = builder->open_region,
                        .args = TJ_NEW(&l->local, TypedValue, count),
                        .is_cold = flags & TJIT_BLOCK_COLD};
    for (size_t i = 0; block.args && i < count; i++)
        block.args[i].type = tj_builder_type(builder, types[i]);
    return add_block(builder, block);
}

void tjit_build_enter(tjit_builder *builder, tjit_block block)
{
    BuiltBlock *found = tj_in_function(builder) ? find_block(builder, block) : NULL;
    if (!found)
        return;
    Lowerer *l = tj_lowerer_of(builder);
    if (l->region->is_block_ended)
        tj_next_block(l);
    l->region->has_labels = true;
    if (l->ir.block)
        TJ_INVALID(builder, "the block before needs a terminator, such as tjit_build_jump()");
    else if (found->is_entered)
        TJ_INVALID(builder, "a block is entered twice");
    else if (tj_begin_block(l, found->id, found->args, found->num_args))
        define_arguments(builder, found, found->args);
    if (tj_is_recording(builder))
        tj_record_enter(builder, block);
}

tjit_value tjit_build_argument(tjit_builder *builder, tjit_block block, size_t index)
{
    const BuiltBlock *found = tj_in_function(builder) ? find_block(builder, block) : NULL;
    if (!found)
        return NULL;
    if (!found->is_entered)
        TJ_MISUSE(builder, "a block has no arguments until it is entered");
    else if (index >= found->num_args)
        TJ_MISUSE(builder, "the block has no argument %zu, only %u", index, found->num_args);
    else
        return tj_handle(builder->function_serial, found->first_arg + (uint32_t)index);
    return NULL;
}

/* The edge's target, or NULL after an error. */
static const BuiltBlock *follow(tjit_builder *b, const tjit_edge *edge, Successor *out)
{
    BuiltBlock *target = find_block(b, edge->block);
    if (!target)
        return NULL;
    if (!target->id) {
        TJ_INVALID(b, "an edge must lead to a block from tjit_build_block()");
        return NULL;
    }
    if (!target->first_use)
        target->first_use = b->op_number;
    *out = (Successor){.block = target->id};
    if (!edge->num_arguments && !target->num_args)
        return target;
    TypedValues args;
    if (!tj_builder_use_all(b, edge->arguments, edge->num_arguments, &args) ||
        !tj_builder_check_types(b, args, (TypedValues){target->args, target->num_args},
                                "block arguments"))
        return NULL;
    *out = tj_edge(tj_lowerer_of(b), target->id, args);
    return target;
}

uint32_t tj_builder_label(tjit_builder *b, tjit_block block)
{
    Lowerer *l = tj_lowerer_of(b);
    BuiltBlock *target = find_block(b, block);
    if (!target)
        return 0;
    if (!target->id || target->region != b->open_region || !l->region->may_have_blocks)
        return tj_op_error(
            l, "must branch to a later block of its own region, which may have several");
    if (target->label)
        return target->label;
    Label label = {.block = target->id};
    if (!TJ_PUSH(&b->scratch, l->labels, label) ||
        !tj_check_label_types(l, l->labels.count - 1, (TypedValues){target->args, target->num_args},
                              NULL))
        return 0;
    target->first_use = target->first_use ? target->first_use : b->op_number;
    return target->label = l->labels.count - 1;
}

void tjit_build_jump(tjit_builder *builder, tjit_edge edge)
{
    Successor successor;
    if (!tj_in_block(builder) || !follow(builder, &edge, &successor))
        return;
    if (tj_is_recording(builder))
        TJ_WRITE_OP(builder, "cf.br $e", edge);
    tj_ir_jump(&tj_lowerer_of(builder)->ir, successor);
}

void tjit_build_branch(tjit_builder *builder, tjit_value condition, tjit_edge if_true,
                       tjit_edge if_false)
{
    TypedValue test;
    if (!tj_in_block(builder) ||
        !tj_builder_use_as(builder, condition, tj_lowerer_of(builder)->i1, "a condition", &test))
        return;
    Successor successors[2];
    const BuiltBlock *taken = follow(builder, &if_true, &successors[0]);
    const BuiltBlock *other = follow(builder, &if_false, &successors[1]);
    if (!taken || !other)
        return;
    Op branch = {.code = OP_BRANCH, .a = test.one};
    if (taken->is_cold != other->is_cold)
        branch.aux = taken->is_cold ? BRANCH_UNLIKELY : BRANCH_LIKELY;
    if (tj_is_recording(builder))
        tj_record_branch(builder, condition, if_true, if_false, branch.aux);
    tj_ir_terminator(&tj_lowerer_of(builder)->ir, branch, successors, 2);
}

static bool use_selector(tjit_builder *b, tjit_value selector, TypedValue *out)
{
    return tj_builder_use(b, selector, out) &&
           ((tj_is_integer(out->type) && out->type->bits && out->type->bits <= 64) ||
            TJ_INVALID(b, "a selector must be an integer of up to 64 bits, not %s",
                       tj_type_text(tj_lowerer_of(b), out->type)));
}

void tjit_build_switch(tjit_builder *builder, tjit_value selector, tjit_edge otherwise,
                       const tjit_case *cases, size_t count)
{
    TypedValue value;
    if (!tj_in_block(builder) || !tj_builder_has_array(builder, cases, count) ||
        !use_selector(builder, selector, &value))
        return;
    Lowerer *l = tj_lowerer_of(builder);
    Successor *successors = TJ_NEW(&l->local, Successor, count + 1);
    SwitchCase *table = TJ_NEW(&l->local, SwitchCase, count);
    if (!successors || !table || !follow(builder, &otherwise, successors))
        return;
    unsigned unused = 64 - value.type->bits;
    for (uint32_t i = 0; i < count; i++) {
        table[i] = (SwitchCase){(int64_t)((uint64_t)cases[i].value << unused) >> unused, i + 1};
        if (!follow(builder, &cases[i].edge, &successors[i + 1]))
            return;
    }
    if (tj_is_recording(builder))
        tj_record_switch(builder, selector, otherwise, cases, count);
    if (value.type->bits == 1 || value.type->bits != tj_type_bits(value.type->machine))
        value = tj_int_cast(l, value, l->i64, true);
    if (!tj_failed(&builder->diag))
        tj_ir_switch(&l->ir, value.one, table, (uint32_t)count, successors, (uint32_t)count + 1);
}

void tjit_build_return(tjit_builder *builder, tjit_value value)
{
    if (!tj_in_block(builder))
        return;
    Lowerer *l = tj_lowerer_of(builder);
    uint32_t count = tj_num_results(l->function_type);
    TypedValue result = {0};
    if (count != (value != NULL))
        TJ_INVALID(builder, "this function must return %s", count ? "a value" : "nothing");
    else if (!count || tj_builder_use_as(builder, value, tj_function_result(l->function_type, 0),
                                         "the returned value", &result))
        tj_return(l, (TypedValues){&result, count});
    if (tj_is_recording(builder))
        TJ_WRITE_OP(builder, "llvm.return$s$V$s$T", count ? " " : "", (tjit_value[]){value},
                    (size_t)count, count ? " : " : "", (tjit_value[]){value}, (size_t)count);
}

void tjit_build_unreachable(tjit_builder *builder)
{
    if (!tj_in_block(builder))
        return;
    if (tj_is_recording(builder))
        TJ_WRITE_OP(builder, "llvm.unreachable");
    tj_ir_trap(&tj_lowerer_of(builder)->ir);
}
