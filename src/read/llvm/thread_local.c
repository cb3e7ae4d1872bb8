/* Thread-local globals, on POSIX thread keys: code that is not loaded by the dynamic linker gets no
 * room in a thread's own block. The global's symbol holds the initial value, and an accessor gives
 * the calling thread's copy, which it makes on first use.
 *
 * A global may be declared after its uses, so this runs once the whole module is read. It gives
 * each function that names one a new entry block, which calls the accessor. */
#include "read/llvm/llvm.h"

enum { MIN_ALIGN_BYTES = 16 };

static Value key_address(Reader *r, SymbolId key)
{
    return tj_build_symbol(&r->builder, key, 0);
}

static Value load_key(Reader *r, SymbolId key)
{
    return tj_build_load(&r->builder, TY_I32, key_address(r, key), 0, 0);
}

static Value current_copy(Reader *r, SymbolId key)
{
    return tj_call_runtime(r, "pthread_getspecific", TY_I64, (Value[]){load_key(r, key)}, 1);
}

/* Returns `address` from the helper unless it is null. */
static void return_if_set(Reader *r, Value address)
{
    Builder *builder = &r->builder;
    Successor set = {.block = tj_build_new_block(builder)};
    Successor null = {.block = tj_build_new_block(builder)};
    tj_build_branch(builder, tj_build_compare(builder, OP_ICMP, ICMP_NE, address, tj_i64(r, 0)),
                    set, null);
    tj_build_begin_block(builder, set.block);
    tj_build_return(builder, &address, 1);
    tj_build_begin_block(builder, null.block);
}

static bool manage_key(Reader *r, LlvmState *state, SymbolId key)
{
    if (!tj_llvm_define_data(r, key, sizeof(uint32_t), sizeof(uint32_t)) ||
        !tj_llvm_begin_helper(r, false))
        return false;
    tj_call_runtime(r, "pthread_key_create", TY_VOID,
                    (Value[]){key_address(r, key), tj_runtime_symbol(r, "free")}, 2);
    SymbolId create = tj_llvm_finish_helper(r, "thread_local.create", 0);
    if (!tj_llvm_add_structor(r, &state->constructors, create, PRIORITY_THREAD_LOCAL) ||
        !tj_llvm_begin_helper(r, false))
        return false;
    tj_call_runtime(r, "free", TY_VOID, (Value[]){current_copy(r, key)}, 1);
    tj_call_runtime(r, "pthread_key_delete", TY_VOID, (Value[]){load_key(r, key)}, 1);
    SymbolId destroy = tj_llvm_finish_helper(r, "thread_local.destroy", 0);
    return tj_llvm_add_structor(r, &state->destructors, destroy, PRIORITY_THREAD_LOCAL);
}

static SymbolId defined_accessor(Reader *r, LlvmState *state, SymbolId global)
{
    Data data = *r->module->symbols.at[global].data;
    SymbolId key = tj_llvm_private_symbol(r, "thread_local.key");
    if (!manage_key(r, state, key) || !tj_llvm_begin_helper(r, true))
        return 0;
    return_if_set(r, current_copy(r, key));
    uint64_t align = data.align_bytes > MIN_ALIGN_BYTES ? data.align_bytes : MIN_ALIGN_BYTES;
    Value request[] = {tj_i64(r, (int64_t)align),
                       tj_i64(r, (int64_t)((data.size_bytes + align) & ~(align - 1)))};
    Value copy = tj_call_runtime(r, "aligned_alloc", TY_I64, request, 2);
    tj_copy_bytes(r, copy, tj_build_symbol(&r->builder, global, 0), data.size_bytes);
    tj_call_runtime(r, "pthread_setspecific", TY_VOID, (Value[]){load_key(r, key), copy}, 2);
    return tj_llvm_finish_helper(r, "thread_local.address", copy);
}

/* For a library's thread-local, `dlsym` gives the calling thread's copy. The symbol itself is the
 * fallback, so that the linker reports one that no library has. */
static SymbolId external_accessor(Reader *r, SymbolId global)
{
    const Symbol *symbol = &r->module->symbols.at[global];
    SymbolId name = tj_module_add_constant(r->module, symbol->name, symbol->name_length + 1, 1);
    if (!tj_llvm_begin_helper(r, true))
        return 0;
    Value args[] = {tj_i64(r, 0), tj_build_symbol(&r->builder, name, 0)};
    return_if_set(r, tj_call_runtime(r, "dlsym", TY_I64, args, 2));
    return tj_llvm_finish_helper(r, "thread_local.address",
                                 tj_build_symbol(&r->builder, global, 0));
}

/* The accessor for what `op` names, through any aliases, or 0. */
static SymbolId find_accessor(const Module *module, const SymbolId *accessors, const Op *op,
                              int64_t *offset)
{
    if (op->code != OP_SYMBOL)
        return 0;
    SymbolId symbol = op->b;
    *offset = (int32_t)op->c;
    for (; module->symbols.at[symbol].kind == SYMBOL_ALIAS;
         symbol = module->symbols.at[symbol].alias.symbol)
        *offset += module->symbols.at[symbol].alias.offset;
    return accessors[symbol];
}

/* Moves the entry block aside, and begins a new one. Returns the edge from new to old. */
static Successor begin_prologue(Reader *r, Builder *builder)
{
    Block old = builder->function.blocks[ENTRY_BLOCK];
    uint32_t count = r->module->signatures.at[builder->function.signature].num_params;
    Value *params = TJ_NEW(&r->local, Value, count);
    BlockId body = tj_build_new_block(builder);
    if (!params || !body)
        return (Successor){0};
    builder->function.blocks[body] = old;
    tj_build_begin_block(builder, ENTRY_BLOCK);
    for (uint32_t i = 0; i < count; i++)
        params[i] = tj_build_param(builder, tj_build_type(builder, old.first + i));
    return (Successor){body, count, params};
}

static Function *redirect(Reader *r, Function *function, const SymbolId *accessors)
{
    const LlvmState *state = r->llvm;
    Builder *builder = &r->builder;
    Successor body = {0};
    for (Value value = 1; value < function->num_ops; value++) {
        int64_t offset;
        SymbolId accessor = find_accessor(r->module, accessors, &function->ops[value], &offset);
        if (!accessor)
            continue;
        if (!body.block) {
            tj_build_reopen(builder, function);
            body = begin_prologue(r, builder);
        }
        builder->source = function->sources[value];
        Value copy = tj_build_call(builder, tj_build_symbol(builder, accessor, 0),
                                   state->helper_signatures[1], NULL, EFFECT_ANY);
        Value address = tj_offset_address(r, copy, offset);
        if (tj_failed(r->diag))
            return NULL;
        builder->function.ops[value] = (Op){.code = OP_ALIAS, .type = TY_I64, .a = address};
        builder->has_aliases = true;
    }
    if (!body.block)
        return function;
    tj_build_jump(builder, body);
    return tj_build_finish(builder, r->module->arena);
}

bool tj_llvm_finish_thread_locals(Reader *r, LlvmState *state)
{
    Module *module = r->module;
    uint32_t num_symbols = module->symbols.count;
    SymbolId *accessors = TJ_NEW_ZEROED(r->scratch, SymbolId, num_symbols);
    for (uint32_t i = 0; accessors && i < state->thread_locals.count; i++) {
        SymbolId global = state->thread_locals.at[i];
        r->builder.source = module->symbols.at[global].source;
        accessors[global] = module->symbols.at[global].kind == SYMBOL_DATA
                                ? defined_accessor(r, state, global)
                                : external_accessor(r, global);
    }
    for (SymbolId id = 1; id < num_symbols && !tj_failed(r->diag); id++) {
        Symbol *symbol = &module->symbols.at[id];
        /* An initializer's code writes the initial value, not a thread's copy. */
        if (symbol->kind == SYMBOL_FUNCTION && symbol->function &&
            symbol->function->signature != state->helper_signatures[0])
            symbol->function = redirect(r, symbol->function, accessors);
    }
    return !tj_failed(r->diag);
}
