/* Terminators and traps. A block's address is a number made from its tag, so that an indirect
 * branch is a switch; that is built when the function ends and every tag's block is known. */
#include "dialects/llvm/llvm.h"

static bool lower_unreachable(Lowerer *l, Operation *op)
{
    (void)op;
    tj_ir_trap(&l->ir);
    return true;
}

/* Not a terminator in MLIR, so what follows gets a block that nothing reaches. */
static bool lower_trap(Lowerer *l, Operation *op)
{
    (void)op;
    tj_ir_trap(&l->ir);
    tj_ir_begin_block(&l->ir, tj_ir_new_block(&l->ir));
    return true;
}

static bool parse_sanitizer_trap(Parser *p, Operation *op)
{
    return (*p->at != '<' || tj_skip_brackets(p)) && tj_parse_attr_dict(p, op);
}

/* Tags are numbered as they are met, so that one table serves a function's. None is null, which
 * programs test for. */
static bool tag_address(Lowerer *l, Attr tag, int64_t *address)
{
    LlvmState *state = tj_llvm_state(l);
    Attr id = tag ? tj_attr_member(l, tag, "id") : NULL;
    int64_t number;
    if (!id)
        return tj_op_error(l, "needs a tag such as '<id = 1>'");
    if (!state || !tj_attr_int(l, id, &number))
        return false;
    if (number != (uint32_t)number)
        return tj_error_at(l, id, "a tag has 32 bits");
    const Text nameless = {"", 0};
    *address = tj_map_find(&state->addresses, (uint32_t)number, nameless);
    if (*address)
        return true;
    *address = state->addresses.count + 1;
    return tj_map_add(&state->addresses, l->scratch, (uint32_t)number, nameless,
                      (uint32_t)*address);
}

static bool parse_block_address(Parser *p, Operation *op)
{
    return tj_llvm_parse_metadata(p, op, "block_addr", "llvm.blockaddress") &&
           tj_parse_result_only(p, op);
}

static bool lower_block_address(Lowerer *l, Operation *op)
{
    int64_t address = 0;
    Attr attr = tj_require_attr(l, op, "block_addr");
    if (!attr || !tag_address(l, tj_attr_member(l, attr, "tag"), &address))
        return false;
    SymbolId function = tj_use_symbol(l, tj_attr_member(l, attr, "function"), NULL);
    return function && tj_refer(l, (Reference){TO_TAG, function, (uint32_t)address, attr, 0}) &&
           tj_llvm_pointer_result(l, op, tj_i64(l, address));
}

static bool parse_block_tag(Parser *p, Operation *op)
{
    return tj_llvm_parse_metadata(p, op, "tag", "llvm.blocktag") && tj_parse_attr_dict(p, op);
}

static bool lower_block_tag(Lowerer *l, Operation *op)
{
    LlvmState *state = tj_llvm_state(l);
    BlockTag tag = {.block = l->ir.block};
    return state && tag_address(l, tj_find_attr(op, "tag"), &tag.address) &&
           tj_declare_tag(l, (uint32_t)tag.address) && TJ_PUSH(l->scratch, state->tags, tag);
}

static bool parse_indirect_branch(Parser *p, Operation *op)
{
    if (!tj_parse_operand(p, op) || !tj_resolve(p, op, 0, tj_parse_colon_type(p)) ||
        !tj_expect(p, ',') || !tj_expect(p, '['))
        return false;
    while (!tj_eat(p, ']'))
        if ((op->successors.count && !tj_expect(p, ',')) || !tj_parse_successor(p, op) ||
            !TJ_PUSH(p->l->scratch, op->numbers,
                     op->successors.at[op->successors.count - 1].num_operands))
            return false;
    return tj_parse_attr_dict(p, op);
}

static bool lower_indirect_branch(Lowerer *l, Operation *op)
{
    LlvmState *state = tj_llvm_state(l);
    uint32_t count = op->successors.count;
    Successor *successors = TJ_NEW(&l->local, Successor, count + 1);
    if (!state || !successors || !tj_llvm_check_operands(l, op, "p") ||
        !tj_llvm_find_numbers(l, op, "indbr_operand_segments"))
        return false;
    uint32_t first = 1;
    for (uint32_t i = 0; i < count; i++) {
        TypedValues args = tj_operands_from(op, first);
        if (i >= op->numbers.count || (uint64_t)op->numbers.at[i] > args.count)
            return tj_op_error(l, "has operand segments that do not match its operands");
        args.count = (uint32_t)op->numbers.at[i];
        first += args.count;
        successors[i + 1] = tj_successor_edge(l, op, i, args);
    }
    IndirectBranch branch = {.block = tj_ir_new_block(&l->ir),
                             .address = op->operands.at[0].one,
                             .successors = successors,
                             .num_successors = count + 1,
                             .source = l->ir.source};
    tj_ir_jump(&l->ir, (Successor){.block = branch.block});
    return TJ_PUSH(l->scratch, state->indirect_branches, branch);
}

/* `addresses` is by block; 0 for one with no tag, which no address leads to. */
static bool build_dispatch(Lowerer *l, const IndirectBranch *branch, const int64_t *addresses)
{
    IrBuilder *builder = &l->ir;
    SwitchCase *cases = TJ_NEW(&l->local, SwitchCase, branch->num_successors);
    if (!cases)
        return false;
    uint32_t num_cases = 0;
    for (uint32_t i = 1; i < branch->num_successors; i++)
        if (addresses[branch->successors[i].block])
            cases[num_cases++] = (SwitchCase){addresses[branch->successors[i].block], i};
    builder->source = branch->source;
    branch->successors[0] = (Successor){.block = tj_ir_new_block(builder)};
    tj_ir_begin_block(builder, branch->block);
    tj_ir_switch(builder, branch->address, cases, num_cases, branch->successors,
                 branch->num_successors);
    tj_ir_begin_block(builder, branch->successors[0].block);
    tj_ir_trap(builder);
    return true;
}

bool tj_llvm_finish_function(Lowerer *l)
{
    LlvmState *state = l->llvm;
    if (!state)
        return true;
    if (state->indirect_branches.count) {
        int64_t *addresses = TJ_NEW_ZEROED(&l->local, int64_t, l->ir.function.num_blocks);
        if (!addresses)
            return false;
        for (uint32_t i = 0; i < state->tags.count; i++)
            addresses[state->tags.at[i].block] = state->tags.at[i].address;
        for (uint32_t i = 0; i < state->indirect_branches.count; i++)
            if (!build_dispatch(l, &state->indirect_branches.at[i], addresses))
                return false;
    }
    state->tags.count = state->indirect_branches.count = 0;
    return tj_llvm_finish_landings(l, &state->catching);
}

enum { BRANCHES = TRAIT_ENDS_BLOCK | TRAIT_SUCCESSORS };

const OpDef tj_llvm_branch_ops[] = {
    {"llvm.br", tj_parse_br, tj_lower_br, VARIADIC, BRANCHES | TRAIT_LLVM, 0},
    {"llvm.cond_br", tj_parse_cond_br, tj_lower_cond_br, VARIADIC, BRANCHES | TRAIT_LLVM, 0},
    {"llvm.switch", tj_parse_switch, tj_lower_switch, VARIADIC, BRANCHES | TRAIT_LLVM, 0},
    {"llvm.indirectbr", parse_indirect_branch, lower_indirect_branch, VARIADIC,
     BRANCHES | TRAIT_LLVM, 0},
    {"llvm.unreachable", tj_llvm_parse_nothing, lower_unreachable, 0, TRAIT_ENDS_BLOCK | TRAIT_LLVM,
     0},
    {"llvm.blockaddress", parse_block_address, lower_block_address, 0, TRAIT_LLVM, 0},
    {"llvm.blocktag", parse_block_tag, lower_block_tag, 0, TRAIT_LLVM, 0},
    {"llvm.intr.trap", tj_llvm_parse_nothing, lower_trap, 0, TRAIT_LLVM, 0},
    {"llvm.intr.ubsantrap", parse_sanitizer_trap, lower_trap, 0, TRAIT_LLVM, 0},
    {0},
};
