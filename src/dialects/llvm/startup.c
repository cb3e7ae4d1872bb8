/* What runs before a program starts and after it ends. */
#include "dialects/llvm/llvm.h"

#include <stdlib.h>

static const char *const structor_attrs[] = {"ctors", "dtors"};

static bool parse_named_attr(Parser *p, Operation *op, const char *name)
{
    return tj_expect_word(p, name) && tj_expect(p, '=') && tj_llvm_parse_attr(p, op, name);
}

static bool parse_structors(Parser *p, Operation *op)
{
    return parse_named_attr(p, op, structor_attrs[op->def->code]) && tj_expect(p, ',') &&
           parse_named_attr(p, op, "priorities") && tj_expect(p, ',') &&
           parse_named_attr(p, op, "data") && tj_parse_attr_dict(p, op);
}

bool tj_llvm_add_structor(Lowerer *l, Structors *list, SymbolId function, SymbolId data,
                          int64_t priority)
{
    Structor structor = {function, data, priority, (int64_t)l->ir.source << 28 | list->count};
    return function && TJ_PUSH(l->scratch, *list, structor);
}

static bool lower_structors(Lowerer *l, Operation *op)
{
    LlvmState *state = tj_llvm_state(l);
    Attr names = tj_require_attr(l, op, structor_attrs[op->def->code]);
    if (!state || !names)
        return false;
    Attr numbers = tj_find_attr(op, "priorities");
    if (!tj_verify_named(l, "priorities", numbers) || !tj_verify_named(l, "ctors", names) ||
        !tj_verify_named(l, "data", tj_find_attr(op, "data")))
        return false;
    Structors *list = op->def->code ? &state->destructors : &state->constructors;
    AttrWalk priorities = tj_attr_walk(l, numbers);
    Attr keys = tj_find_attr(op, "data");
    AttrWalk data = tj_attr_walk(l, keys);
    for (AttrWalk walk = tj_attr_walk(l, names); tj_attr_next(l, &walk);) {
        int64_t priority;
        if (!tj_attr_next(l, &priorities) || (keys && !tj_attr_next(l, &data)))
            return tj_op_error(l, "needs a priority and data for each function");
        SymbolId key = data.value && tj_attr_kind(data.value) == ATTR_SYMBOL
                           ? tj_use_symbol(l, data.value, NULL)
                           : 0;
        if (!tj_attr_int(l, priorities.value, &priority) ||
            !tj_llvm_add_structor(l, list, tj_use_symbol(l, walk.value, NULL), key,
                                  (uint32_t)priority))
            return false;
    }
    if (tj_attr_next(l, &priorities) || tj_attr_next(l, &data))
        return tj_op_error(l, "has more priorities or data than functions");
    return !tj_failed(l->diag);
}

static int compare_structors(const void *left, const void *right)
{
    const Structor *a = left;
    const Structor *b = right;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

/* Leaves those that are to be called, in order. Returns how many those are. */
static uint32_t settle_structors(Module *module, Structors *list)
{
    uint32_t count = 0;
    for (const Structor *structor = list->at; structor < list->at + list->count; structor++) {
        Symbol *data = &module->symbols.at[structor->data];
        if (data->flags & SYMBOL_STAND_IN)
            continue;
        /* Its code must not write to what has replaced the global. */
        if (structor->priority == PRIORITY_INITIALIZER) {
            data->flags &= ~(SYMBOL_WEAK | SYMBOL_BORROWED);
            module->num_initializers++;
        }
        list->at[count++] = *structor;
    }
    if (count)
        qsort(list->at, count, sizeof *list->at, compare_structors);
    return count;
}

static StartupCall call_of(const Structor *structor)
{
    return (StartupCall){structor->function,
                         structor->priority < INT32_MAX ? (int32_t)structor->priority : INT32_MAX};
}

static bool list_structors(Module *module, LlvmState *state)
{
    uint32_t count = settle_structors(module, &state->constructors);
    for (uint32_t i = 0; i < count; i++)
        if (!TJ_PUSH(module->arena, module->constructors, call_of(&state->constructors.at[i])))
            return false;
    for (uint32_t i = settle_structors(module, &state->destructors); i--;)
        if (!TJ_PUSH(module->arena, module->destructors, call_of(&state->destructors.at[i])))
            return false;
    return true;
}

/* A C library has these in its static part, since each names its caller's module, whose handlers
 * must not outlive it. */
typedef struct HandlerTaker {
    const char *name, *inner;
    uint8_t num_handlers;
    bool takes_argument; /* for the handler */
} HandlerTaker;

static const HandlerTaker handler_takers[] = {{"atexit", "__cxa_atexit", 1, true},
                                              {"at_quick_exit", "__cxa_at_quick_exit", 1, false},
                                              {"pthread_atfork", "__register_atfork", 3, false}};

static bool define_handler_taker(Lowerer *l, SymbolId id, const HandlerTaker *taker)
{
    IrBuilder *builder = &l->ir;
    AbiValue params[] = {{.type = TY_I64}, {.type = TY_I64}, {.type = TY_I64}};
    Signature signature = {params, &(AbiValue){.type = TY_I32}, taker->num_handlers,
                           .num_results = 1};
    builder->source = l->module->symbols.at[id].source;
    tj_ir_begin(builder, tj_module_add_signature(l->module, &signature));
    Value args[4];
    uint32_t count = 0;
    while (count < taker->num_handlers)
        args[count++] = tj_ir_param(builder, TY_I64);
    if (taker->takes_argument)
        args[count++] = tj_i64(l, 0);
    args[count++] = tj_runtime_symbol(l, MODULE_HANDLE);
    tj_ir_return(builder, (Value[]){tj_call_runtime(l, taker->inner, TY_I32, args, count)}, 1);
    Function *function = tj_failed(l->diag) ? NULL : tj_ir_finish(builder, l->module->arena);
    Symbol *symbol = &l->module->symbols.at[id];
    symbol->kind = SYMBOL_FUNCTION;
    symbol->flags = SYMBOL_PRIVATE;
    symbol->function = function;
    return function != NULL;
}

static bool define_handler_takers(Lowerer *l)
{
    for (SymbolId id = 1; id < l->module->symbols.count; id++) {
        const Symbol *symbol = &l->module->symbols.at[id];
        if (symbol->kind != SYMBOL_EXTERNAL || (*symbol->name != 'a' && *symbol->name != 'p'))
            continue;
        for (size_t i = 0; i < sizeof handler_takers / sizeof *handler_takers; i++)
            if (strcmp(symbol->name, handler_takers[i].name) == 0) {
                if (!define_handler_taker(l, id, &handler_takers[i]))
                    return false;
                break;
            }
    }
    return true;
}

bool tj_llvm_finish_module(Lowerer *l)
{
    LlvmState *state = l->llvm;
    if (!define_handler_takers(l))
        return false;
    return !state || ((!state->has_thread_locals || tj_llvm_finish_thread_locals(l)) &&
                      tj_llvm_finish_sections(l, state) && list_structors(l->module, state));
}

const OpDef tj_llvm_startup_ops[] = {
    {"llvm.mlir.global_ctors", parse_structors, lower_structors, 0, TRAIT_IN_MODULE | TRAIT_LLVM,
     0},
    {"llvm.mlir.global_dtors", parse_structors, lower_structors, 0, TRAIT_IN_MODULE | TRAIT_LLVM,
     1},
    {0},
};
