/* Landing pads. Several invokes may share one, with their own block arguments, so each throws to a
 * block of its own, which leaves the exception in two slots and goes on to the pad's. */
#include "dialects/llvm/llvm.h"

static const Text nameless = {"", 0};

/* The pad of the `llvm.landingpad` in `block`, which may be still to come. 0 after an error. */
static PadId pad_of(Lowerer *l, Catching *catching, BlockId block)
{
    Module *module = l->module;
    while (catching->pads.count <= block)
        if (!TJ_PUSH(l->scratch, catching->pads, 0))
            return 0;
    while (!catching->pads.at[block]) {
        catching->pads.at[block] = module->exceptions.pads.count;
        if (!TJ_PUSH(module->arena, module->exceptions.pads, (LandingPad){0}))
            return 0;
    }
    if (!catching->exception) {
        catching->exception = tj_frame_memory(l, sizeof(uint64_t), sizeof(uint64_t));
        catching->selector = tj_frame_memory(l, sizeof(uint32_t), sizeof(uint32_t));
    }
    return catching->pads.at[block];
}

bool tj_llvm_build_landing(Lowerer *l, const Manner *manner, Successor edge)
{
    LlvmState *state = tj_llvm_state(l);
    IrBuilder *builder = &l->ir;
    PadId pad = state ? pad_of(l, &state->catching, edge.block) : 0;
    if (!pad)
        return false;
    Value exception = tj_ir_landing(builder, manner->unwind, manner->signature, pad);
    if (tj_failed(l->diag))
        return false;
    tj_store(l, tj_typed(l->ptr, exception), state->catching.exception, 0, 0);
    tj_ir_store(builder, exception + 1, state->catching.selector, 0, 0);
    tj_ir_jump(builder, edge);
    return true;
}

bool tj_llvm_finish_landings(Lowerer *l, Catching *catching)
{
    for (uint32_t block = 0; block < catching->pads.count; block++) {
        PadId pad = catching->pads.at[block];
        if (pad && !l->module->exceptions.pads.at[pad].personality)
            return tj_op_error(
                l, "has an 'llvm.invoke' that unwinds to a block with no 'llvm.landingpad'");
    }
    catching->pads.count = catching->exception = 0;
    return true;
}

/* The number, from 1, by which clauses and selectors name a type. 0 after an error. */
static uint32_t type_number(Lowerer *l, Catching *catching, Value address)
{
    const Op *op = tj_ir_op(&l->ir, address);
    bool is_null = op->code == OP_CONST && !tj_const_bits(op);
    if (!is_null && (op->code != OP_SYMBOL || op->c))
        return tj_refuse(l, "needs the address of a global, or null, for an exception's type");
    SymbolId symbol = is_null ? 0 : op->b;
    Exceptions *exceptions = &l->module->exceptions;
    uint32_t *number = tj_map_entry(&catching->types, l->scratch, symbol, nameless);
    if (number && !*number && TJ_PUSH(l->module->arena, exceptions->types, symbol))
        *number = exceptions->types.count;
    return number ? *number : 0;
}

/* A filter is named by where its list starts. 0 after an error. */
static int32_t filter_number(Lowerer *l, Catching *catching, TypedValue types)
{
    if (types.type->is_boxed || types.type->element->kind != TYPE_POINTER)
        return tj_refuse(l, "takes up to %d pointers in a filter", MAX_PARTS);
    Bytes *filters = &l->module->exceptions.filters;
    int32_t number = -1 - (int32_t)filters->count;
    for (uint32_t i = 0; i < types.type->num_parts; i++)
        tj_bytes_uleb(l->module->arena, filters, type_number(l, catching, tj_parts(&types)[i]));
    tj_bytes_uleb(l->module->arena, filters, 0);
    return number;
}

static SymbolId personality_slot(Lowerer *l, LlvmState *state)
{
    if (state->function != l->function || !state->personality)
        return tj_op_error(l, "needs to be in an 'llvm.func' with a personality");
    SymbolId function = tj_use_symbol(l, state->personality, NULL);
    uint32_t *slot =
        function ? tj_map_entry(&state->catching.personalities, l->scratch, function, nameless)
                 : NULL;
    if (slot && !*slot)
        *slot = tj_module_add_addresses(l->module, sizeof(uint64_t),
                                        &(DataAddress){.symbol = function}, 1);
    return slot ? *slot : 0;
}

static bool check_thrown_type(Lowerer *l, TypeRef type)
{
    return (type->kind == TYPE_STRUCT && type->num_members == 2 &&
            type->members[0].type->kind == TYPE_POINTER && type->members[1].type == l->i32) ||
           tj_refuse(l, "needs an exception as '!llvm.struct<(ptr, i32)>', not %s",
                     tj_type_text(l, type));
}

/* `cleanup (catch %a : T) (filter %b : U) : V`, where a clause's type tells its kind. */
static bool parse_landing_pad(Parser *p, Operation *op)
{
    if (!tj_llvm_parse_flag(p, op, "cleanup", "cleanup"))
        return false;
    while (tj_eat(p, '(')) {
        if (tj_eat_one_of(p, "catch filter") < 0)
            return tj_expected(p, "'catch' or 'filter'");
        if (!tj_parse_operand(p, op) ||
            !tj_resolve(p, op, op->operands.count - 1, tj_parse_colon_type(p)) ||
            !tj_expect(p, ')'))
            return false;
    }
    return tj_parse_result_only(p, op);
}

static bool read_clauses(Lowerer *l, const Operation *op, Catching *catching, LandingPad *pad)
{
    int32_t *clauses = TJ_NEW_ZEROED(l->module->arena, int32_t, op->operands.count + 1);
    for (uint32_t i = 0; clauses && i < op->operands.count; i++) {
        TypedValue clause = op->operands.at[i];
        if (clause.type->kind == TYPE_ARRAY)
            clauses[i] = filter_number(l, catching, clause);
        else if (tj_llvm_check_pointer(l, clause))
            clauses[i] = (int32_t)type_number(l, catching, clause.one);
    }
    pad->clauses = clauses;
    pad->num_clauses = op->operands.count + (tj_find_attr(op, "cleanup") != NULL);
    return !tj_failed(l->diag) &&
           (pad->num_clauses || tj_op_error(l, "needs a clause or 'cleanup'"));
}

static bool lower_landing_pad(Lowerer *l, Operation *op)
{
    LlvmState *state = tj_llvm_state(l);
    TypeRef type = tj_result_type(l, op);
    if (!state || !check_thrown_type(l, type))
        return false;
    Catching *catching = &state->catching;
    LandingPad pad = {.personality = personality_slot(l, state)};
    PadId id = pad.personality && read_clauses(l, op, catching, &pad)
                   ? pad_of(l, catching, l->ir.block)
                   : 0;
    if (!id)
        return false;
    l->module->exceptions.pads.at[id] = pad;
    Value parts[] = {tj_load(l, l->ptr, catching->exception, 0, 0).one,
                     tj_ir_load(&l->ir, TY_I32, catching->selector, 0, 0)};
    return tj_result(l, op, tj_typed_of_parts(l, type, parts));
}

static bool lower_resume(Lowerer *l, Operation *op)
{
    if (!check_thrown_type(l, op->operands.at[0].type))
        return false;
    tj_call_runtime(l, "_Unwind_Resume", TY_VOID, op->operands.at[0].many, 1);
    tj_ir_trap(&l->ir);
    return true;
}

static bool lower_type_number(Lowerer *l, Operation *op)
{
    LlvmState *state = tj_llvm_state(l);
    uint32_t number = state && tj_llvm_check_operands(l, op, "p")
                          ? type_number(l, &state->catching, op->operands.at[0].one)
                          : 0;
    return number && tj_result(l, op, tj_typed(l->i32, tj_ir_const(&l->ir, TY_I32, number)));
}

const OpDef tj_llvm_exception_ops[] = {
    {"llvm.landingpad", parse_landing_pad, lower_landing_pad, VARIADIC, TRAIT_LLVM, 0},
    {"llvm.resume", tj_parse_typed_operands, lower_resume, 1, TRAIT_ENDS_BLOCK | TRAIT_LLVM, 0},
    {"llvm.intr.eh.typeid.for", tj_parse_functional, lower_type_number, 1, TRAIT_LLVM, 0},
    {0},
};
