/* Landing pads. Several invokes may share one, with their own block arguments, so each throws to a
 * block of its own, which leaves the exception in two slots and goes on to the pad's. */
#include "read/llvm/llvm.h"

static const Text nameless = {"", 0};

/* The pad of the `llvm.landingpad` in `block`, which may be still to come. 0 after an error. */
static PadId pad_of(Reader *r, Catching *catching, BlockId block)
{
    Module *module = r->module;
    while (catching->pads.count <= block)
        if (!TJ_PUSH(r->scratch, catching->pads, 0))
            return 0;
    while (!catching->pads.at[block]) {
        catching->pads.at[block] = module->exceptions.pads.count;
        if (!TJ_PUSH(module->arena, module->exceptions.pads, (LandingPad){0}))
            return 0;
    }
    if (!catching->exception) {
        catching->exception = tj_frame_memory(r, sizeof(uint64_t), sizeof(uint64_t));
        catching->selector = tj_frame_memory(r, sizeof(uint32_t), sizeof(uint32_t));
    }
    return catching->pads.at[block];
}

bool tj_llvm_build_landing(Reader *r, const Manner *manner, Successor edge)
{
    LlvmState *state = tj_llvm_state(r);
    Builder *builder = &r->builder;
    PadId pad = state ? pad_of(r, &state->catching, edge.block) : 0;
    if (!pad)
        return false;
    Value exception = tj_build_landing(builder, manner->unwind, manner->signature, pad);
    if (tj_failed(r->diag))
        return false;
    tj_store(r, tj_val(r->ptr, exception), state->catching.exception, 0, 0);
    tj_build_store(builder, exception + 1, state->catching.selector, 0, 0);
    tj_build_jump(builder, edge);
    return true;
}

bool tj_llvm_finish_landings(Reader *r, Catching *catching)
{
    for (uint32_t block = 0; block < catching->pads.count; block++) {
        PadId pad = catching->pads.at[block];
        if (pad && !r->module->exceptions.pads.at[pad].personality)
            return tj_op_error(
                r, "has an 'llvm.invoke' that unwinds to a block with no 'llvm.landingpad'");
    }
    catching->pads.count = catching->exception = 0;
    return true;
}

/* The number, from 1, by which clauses and selectors name a type. 0 after an error. */
static uint32_t type_number(Reader *r, Catching *catching, Value address)
{
    const Op *op = tj_build_op(&r->builder, address);
    bool is_null = op->code == OP_CONST && !tj_const_bits(op);
    if (!is_null && (op->code != OP_SYMBOL || op->c))
        return tj_refuse(r, "needs the address of a global, or null, for an exception's type");
    SymbolId symbol = is_null ? 0 : op->b;
    Exceptions *exceptions = &r->module->exceptions;
    uint32_t *number = tj_map_entry(&catching->types, r->scratch, symbol, nameless);
    if (number && !*number && TJ_PUSH(r->module->arena, exceptions->types, symbol))
        *number = exceptions->types.count;
    return number ? *number : 0;
}

/* A filter is named by where its list starts. 0 after an error. */
static int32_t filter_number(Reader *r, Catching *catching, Val types)
{
    if (types.type->is_boxed || types.type->element->kind != TYPE_POINTER)
        return tj_refuse(r, "takes up to %d pointers in a filter", MAX_PARTS);
    Bytes *filters = &r->module->exceptions.filters;
    int32_t number = -1 - (int32_t)filters->count;
    for (uint32_t i = 0; i < types.type->num_parts; i++)
        tj_bytes_uleb(r->module->arena, filters, type_number(r, catching, tj_parts(&types)[i]));
    tj_bytes_uleb(r->module->arena, filters, 0);
    return number;
}

static SymbolId personality_slot(Reader *r, LlvmState *state)
{
    if (state->function != r->function || !state->personality)
        return tj_op_error(r, "needs to be in an 'llvm.func' with a personality");
    SymbolId function = tj_use_symbol(r, state->personality, NULL);
    uint32_t *slot =
        function ? tj_map_entry(&state->catching.personalities, r->scratch, function, nameless)
                 : NULL;
    if (slot && !*slot)
        *slot = tj_module_add_addresses(r->module, sizeof(uint64_t),
                                        &(DataAddress){.symbol = function}, 1);
    return slot ? *slot : 0;
}

static bool check_thrown_type(Reader *r, TypeRef type)
{
    return (type->kind == TYPE_STRUCT && type->num_members == 2 &&
            type->members[0].type->kind == TYPE_POINTER && type->members[1].type == r->i32) ||
           tj_refuse(r, "needs an exception as '!llvm.struct<(ptr, i32)>', not %s",
                     tj_type_text(r, type));
}

/* `cleanup (catch %a : T) (filter %b : U) : V`, where a clause's type tells its kind. */
static bool parse_landing_pad(Reader *r, Operation *op)
{
    if (!tj_llvm_parse_flag(r, op, "cleanup", "cleanup"))
        return false;
    while (tj_eat(r, '(')) {
        if (tj_eat_one_of(r, "catch filter") < 0)
            return tj_expected(r, "'catch' or 'filter'");
        if (!tj_parse_operand(r, op) ||
            !tj_resolve(r, op, op->operands.count - 1, tj_parse_colon_type(r)) ||
            !tj_expect(r, ')'))
            return false;
    }
    return tj_parse_result_only(r, op);
}

static bool read_clauses(Reader *r, const Operation *op, Catching *catching, LandingPad *pad)
{
    int32_t *clauses = TJ_NEW_ZEROED(r->module->arena, int32_t, op->operands.count + 1);
    for (uint32_t i = 0; clauses && i < op->operands.count; i++) {
        Val clause = op->operands.at[i];
        if (clause.type->kind == TYPE_ARRAY)
            clauses[i] = filter_number(r, catching, clause);
        else if (tj_llvm_check_pointer(r, clause))
            clauses[i] = (int32_t)type_number(r, catching, clause.one);
    }
    pad->clauses = clauses;
    pad->num_clauses = op->operands.count + (tj_find_attr(op, "cleanup") != NULL);
    return !tj_failed(r->diag) &&
           (pad->num_clauses || tj_op_error(r, "needs a clause or 'cleanup'"));
}

static bool lower_landing_pad(Reader *r, Operation *op)
{
    LlvmState *state = tj_llvm_state(r);
    TypeRef type = tj_result_type(r, op);
    if (!state || !check_thrown_type(r, type))
        return false;
    Catching *catching = &state->catching;
    LandingPad pad = {.personality = personality_slot(r, state)};
    PadId id = pad.personality && read_clauses(r, op, catching, &pad)
                   ? pad_of(r, catching, r->builder.block)
                   : 0;
    if (!id)
        return false;
    r->module->exceptions.pads.at[id] = pad;
    Value parts[] = {tj_load(r, r->ptr, catching->exception, 0, 0).one,
                     tj_build_load(&r->builder, TY_I32, catching->selector, 0, 0)};
    return tj_result(r, op, tj_val_of_parts(r, type, parts));
}

static bool lower_resume(Reader *r, Operation *op)
{
    if (!check_thrown_type(r, op->operands.at[0].type))
        return false;
    tj_call_runtime(r, "_Unwind_Resume", TY_VOID, op->operands.at[0].many, 1);
    tj_build_trap(&r->builder);
    return true;
}

static bool lower_type_number(Reader *r, Operation *op)
{
    LlvmState *state = tj_llvm_state(r);
    uint32_t number = state && tj_llvm_check_operands(r, op, "p")
                          ? type_number(r, &state->catching, op->operands.at[0].one)
                          : 0;
    return number && tj_result(r, op, tj_val(r->i32, tj_build_const(&r->builder, TY_I32, number)));
}

const OpDef tj_llvm_exception_ops[] = {
    {"llvm.landingpad", parse_landing_pad, lower_landing_pad, VARIADIC, 0, 0},
    {"llvm.resume", tj_parse_typed_operands, lower_resume, 1, OP_ENDS_BLOCK, 0},
    {"llvm.intr.eh.typeid.for", tj_parse_functional, lower_type_number, 1, 0, 0},
    {0},
};
