/* Thread-local globals. A global's symbol holds the initial value, and an accessor gives the
 * calling thread's copy; see runtime/thread_local.h.
 *
 * A global may be declared after its uses, so this runs once the whole module is read. It gives
 * each function that names one a new entry block, which calls the accessor. */
#include "runtime/thread_local.h"
#include "dialects/llvm/llvm.h"

typedef struct Redirection {
    uint32_t *numbers; /* by SymbolId: an index into Module.thread_locals, plus 1 */
    SignatureId signature;
} Redirection;

/* The number of the thread-local that `symbol` names through any aliases, or 0. */
static uint32_t number_of(const Module *module, const Redirection *redirection, SymbolId symbol,
                          int64_t *offset)
{
    return redirection->numbers[tj_module_aliasee(module, symbol, offset)];
}

/* Moves the entry block aside, and begins a new one. Returns the edge from new to old. */
static Successor begin_prologue(Lowerer *l, IrBuilder *builder)
{
    Block old = builder->function.blocks[ENTRY_BLOCK];
    uint32_t count = l->module->signatures.at[builder->function.signature].num_params;
    Value *params = TJ_NEW(&l->local, Value, count);
    BlockId body = tj_ir_new_block(builder);
    if (!params || !body)
        return (Successor){0};
    builder->function.blocks[body] = old;
    tj_ir_begin_block(builder, ENTRY_BLOCK);
    for (uint32_t i = 0; i < count; i++)
        params[i] = tj_ir_param(builder, tj_ir_type(builder, old.first + i));
    return (Successor){body, count, params};
}

static Value call_accessor(Lowerer *l, const Redirection *redirection, uint32_t index)
{
    IrBuilder *builder = &l->ir;
    Value descriptor = tj_ir_symbol(builder, l->module->thread_descriptors,
                                    (int32_t)(index * sizeof(ThreadLocal)));
    return tj_ir_call(builder,
                      tj_ir_symbol(builder, l->module->thread_locals.at[index].accessor, 0),
                      redirection->signature, &descriptor, EFFECT_ANY);
}

static Function *redirect(Lowerer *l, Function *function, const Redirection *redirection)
{
    IrBuilder *builder = &l->ir;
    Successor body = {0};
    for (Value value = 1; value < function->num_ops; value++) {
        const Op *op = &function->ops[value];
        int64_t offset = (int32_t)op->c;
        uint32_t number =
            op->code == OP_SYMBOL ? number_of(l->module, redirection, op->b, &offset) : 0;
        if (!number)
            continue;
        if (!body.block) {
            tj_ir_reopen(builder, function);
            body = begin_prologue(l, builder);
        }
        builder->source = function->sources[value];
        Value address = tj_offset_address(l, call_accessor(l, redirection, number - 1), offset);
        if (tj_failed(l->diag))
            return NULL;
        builder->function.ops[value] = (Op){.code = OP_ALIAS, .type = TY_I64, .a = address};
        builder->has_aliases = true;
    }
    if (!body.block)
        return function;
    tj_ir_jump(builder, body);
    return tj_ir_finish(builder, l->module->arena);
}

static bool define_descriptors(Lowerer *l)
{
    Module *module = l->module;
    uint32_t count = module->thread_locals.count;
    ThreadLocal *descriptors = TJ_NEW_ZEROED(module->arena, ThreadLocal, count);
    DataAddress *addresses = TJ_NEW(module->arena, DataAddress, 2 * (size_t)count);
    module->thread_descriptors = tj_llvm_private_symbol(l, THREAD_DESCRIPTORS);
    if (!descriptors || !addresses ||
        !tj_llvm_define_data(l, module->thread_descriptors, count * sizeof *descriptors,
                             sizeof(uint64_t)))
        return false;
    Data *data = module->symbols.at[module->thread_descriptors].data;
    data->bytes = (const uint8_t *)descriptors;
    data->addresses = addresses;
    for (uint32_t i = 0; i < count; i++) {
        SymbolId id = module->thread_locals.at[i].variable;
        Symbol variable = module->symbols.at[id];
        uint64_t at = i * sizeof *descriptors;
        bool is_own = variable.kind == SYMBOL_DATA;
        if (!is_own || variable.data->bytes || variable.data->num_addresses)
            addresses[data->num_addresses++] =
                (DataAddress){at + offsetof(ThreadLocal, image), id, 0};
        if (is_own)
            descriptors[i] = (ThreadLocal){.size_bytes = variable.data->size_bytes,
                                           .align_bytes = variable.data->align_bytes};
        else
            addresses[data->num_addresses++] = (DataAddress){
                at + offsetof(ThreadLocal, name),
                tj_module_add_constant(module, variable.name, variable.name_length + 1, 1), 0};
    }
    return !tj_failed(l->diag);
}

/* Threads do not share one copy, so no data can hold its address. */
static bool check_data(Lowerer *l, const Symbol *symbol, const Redirection *redirection)
{
    for (uint32_t i = 0; i < symbol->data->num_addresses; i++)
        if (number_of(l->module, redirection, symbol->data->addresses[i].symbol, &(int64_t){0}))
            return strncmp(symbol->name, "llvm.", strlen("llvm.")) == 0 ||
                   tj_fail(l->diag, TJIT_ERR_INPUT, symbol->source,
                           "@%s cannot start as the address of a thread-local", symbol->name);
    return true;
}

bool tj_llvm_finish_thread_locals(Lowerer *l)
{
    Module *module = l->module;
    uint32_t num_symbols = module->symbols.count;
    AbiValue address = {.type = TY_I64};
    Redirection redirection = {
        TJ_NEW_ZEROED(l->scratch, uint32_t, num_symbols),
        tj_module_add_signature(module, &(Signature){&address, &address, 1, .num_results = 1})};
    for (SymbolId id = 1; id < num_symbols && !tj_failed(l->diag); id++) {
        const Symbol *symbol = &module->symbols.at[id];
        if (!(symbol->flags & SYMBOL_THREAD_LOCAL) ||
            (symbol->kind == SYMBOL_EXTERNAL && !tj_symbol_info(l, id)->is_used))
            continue;
        ThreadLocalUse use = {id, tj_module_add_symbol(module, THREAD_ACCESSOR,
                                                       strlen(THREAD_ACCESSOR), symbol->source)};
        TJ_PUSH(module->arena, module->thread_locals, use);
        redirection.numbers[id] = module->thread_locals.count;
    }
    if (tj_failed(l->diag) || !module->thread_locals.count || !define_descriptors(l))
        return !tj_failed(l->diag);
    for (SymbolId id = 1; id < num_symbols && !tj_failed(l->diag); id++) {
        Symbol *symbol = &module->symbols.at[id];
        if (symbol->kind == SYMBOL_FUNCTION && symbol->function)
            symbol->function = redirect(l, symbol->function, &redirection);
        else if (symbol->kind == SYMBOL_DATA)
            check_data(l, symbol, &redirection);
    }
    return !tj_failed(l->diag);
}
