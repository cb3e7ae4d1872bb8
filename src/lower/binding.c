/* The interface of a module that MLIR has rewritten takes two readings. The first skips the bodies
 * of the original, and describes its functions. Once lowered they pass the same words,
 * so the second takes those lines over. */
#include "lower/binding.h"

#include "lower/coerce.h"
#include "lower/lower.h"
#include "lower/tensor/state.h"
#include "object/layout.h"

static bool is_callback(const Binding *binding, const Symbol *symbol)
{
    for (size_t i = 0; i < binding->num_callbacks; i++)
        if (strcmp(binding->callbacks[i], symbol->name) == 0)
            return true;
    return false;
}

static Value handle_of(Lowerer *l, SymbolId id)
{
    const Symbol *symbol = &l->module->symbols.at[id];
    Chars name = {0};
    tj_append_string(&l->local, &name, BINDING_HANDLE_PREFIX);
    tj_append(&l->local, &name, (Text){symbol->name, symbol->name_length + 1});
    return tj_failed(l->diag) ? 0 : tj_runtime_symbol(l, name.at);
}

static int64_t bytes_in_words(TypeRef type)
{
    return (int64_t)tj_align_up(type->size_bytes, sizeof(int64_t));
}

static bool call_back(Lowerer *l, SymbolId symbol, TypeRef type, const TypedValue *params)
{
    TypedValue *results = TJ_NEW(&l->local, TypedValue, tj_num_results(type));
    int64_t size_bytes = sizeof(int64_t), offset = 0;
    for (uint32_t i = 0; i < type->num_members; i++)
        size_bytes += bytes_in_words(type->members[i].type);
    Value args[] = {handle_of(l, symbol), tj_frame_memory(l, (uint64_t)size_bytes, 16)};
    for (uint32_t i = 0; i < type->num_inputs; offset += bytes_in_words(params[i++].type))
        tj_store(l, params[i], args[1], offset, 0);
    tj_call_runtime(l, BINDING_CALL, TY_VOID, args, 2);
    for (uint32_t i = 0; results && i < tj_num_results(type); i++) {
        results[i] = tj_load(l, tj_function_result(type, i), args[1], offset, 0);
        offset += bytes_in_words(tj_function_result(type, i));
    }
    return results && tj_return(l, (TypedValues){results, tj_num_results(type)});
}

bool tj_define_callback(Lowerer *l, SymbolId symbol)
{
    if (!is_callback(l->options->binding, &l->module->symbols.at[symbol]))
        return true;
    tj_symbol_info(l, symbol)->is_callback = true;
    const SymbolInfo info = *tj_symbol_info(l, symbol);
    enum { UNUSUAL = PASS_COERCED | PASS_VARIADIC | PASS_BY_VALUE | PASS_RESULT_ADDRESS };
    if (info.type->is_variadic || tj_passing_has(info.passing, info.type, UNUSUAL))
        return tj_refuse(
            l, "cannot be a callback: it is variadic, or passes structs or bare pointers");
    TypeRef type =
        info.type->passes_tensors ? tj_host_function_type(l, info.type, false) : info.type;
    if (!type || !tj_check_native(l, l->op, type))
        return false;
    l->module->symbols.at[symbol].flags = SYMBOL_PRIVATE;
    const TypedValue *params = tj_begin_function(l, symbol, type, info.passing, info.convention);
    return params && call_back(l, symbol, type, params) && tj_end_function(l);
}

static void add_entry(Lowerer *l, Chars *text, char role, const char *string)
{
    tj_append(l->scratch, text, (Text){&role, 1});
    tj_append(l->scratch, text, (Text){string, strlen(string) + 1});
}

static char role_of(const SymbolInfo *info, uint32_t index)
{
    if (index >= info->type->num_inputs)
        return ROLE_RESULT;
    unsigned flags = info->passing ? info->passing[index].flags : 0;
    if (tj_is_tensor(info->type->members[index].type))
        return flags & PASS_WRITABLE ? ROLE_WRITABLE_TENSOR : ROLE_TENSOR;
    return flags & PASS_READ_ONLY ? ROLE_READ_MEMREF : ROLE_PARAMETER;
}

static const char *next_line(const char *entry)
{
    do
        entry += strlen(entry) + 1;
    while (*entry && *entry != ROLE_FUNCTION && *entry != ROLE_CALLBACK);
    return entry;
}

static bool describe_as_declared(Lowerer *l, Chars *text, const char *name)
{
    for (const char *line = l->options->declared; line && *line; line = next_line(line))
        if (strcmp(line + 1, name) == 0)
            return tj_append(l->scratch, text, (Text){line, (size_t)(next_line(line) - line)});
    return false;
}

/* A spelling that is cut is of no type that a binding takes. */
static void describe(Lowerer *l, Chars *text, SymbolId id)
{
    const SymbolInfo *info = tj_symbol_info(l, id);
    TypeRef type = l->result->symbol_types[id];
    if (info->is_llvm && describe_as_declared(l, text, l->module->symbols.at[id].name))
        return;
    add_entry(l, text, info->is_callback ? ROLE_CALLBACK : ROLE_FUNCTION,
              l->module->symbols.at[id].name);
    bool is_coerced = tj_passing_has(info->passing, info->type, PASS_COERCED);
    for (uint32_t i = 0; i < info->type->num_members; i++) {
        char spelling[2048];
        tj_type_print((is_coerced ? info->type : type)->members[i].type, spelling, sizeof spelling);
        add_entry(l, text, role_of(info, i), is_coerced ? "a bare pointer or a struct" : spelling);
    }
}

static bool has_address(TypeRef type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_MEMREF || type->kind == TYPE_UNRANKED;
}

static bool may_keep_address(const SymbolInfo *info, const Symbol *symbol)
{
    if (!info->type || info->is_callback)
        return false;
    if (info->is_llvm)
        return true;
    if (info->type->kind != TYPE_FUNCTION)
        return info->type->element && has_address(info->type->element);
    for (uint32_t i = 0; symbol->kind == SYMBOL_EXTERNAL && i < info->type->num_members; i++)
        if (has_address(info->type->members[i].type))
            return true;
    return !info->has_body && info->type->passes_tensors;
}

static bool is_described(Lowerer *l, SymbolId id)
{
    const SymbolInfo *info = tj_symbol_info(l, id);
    const Symbol *symbol = &l->module->symbols.at[id];
    /* A lowered callback would return several results as a struct, and not a word apart. */
    if (l->options->skips_bodies)
        return !info->is_llvm && !info->type->passes_tensors &&
               (info->is_callback ? tj_num_results(info->type) <= 1 : info->has_body);
    return info->is_callback ||
           (symbol->kind == SYMBOL_FUNCTION && tj_symbol_is_exported(symbol) &&
            tj_find_function(l->module, symbol->name, symbol->name_length) == id);
}

bool tj_finish_for_binding(Lowerer *l)
{
    Module *module = l->module;
    Chars text = {0};
    for (SymbolId id = 1; id < l->result->num_symbol_types; id++) {
        const SymbolInfo *info = tj_symbol_info(l, id);
        const Symbol *symbol = &module->symbols.at[id];
        l->result->keeps_addresses |= may_keep_address(info, symbol);
        if (l->result->symbol_types[id] && is_described(l, id))
            describe(l, &text, id);
    }
    tj_append(l->scratch, &text, (Text){"", 1});
    Data *data = TJ_NEW(module->arena, Data, 1);
    SymbolId id =
        tj_module_symbol(module, BINDING_INTERFACE, strlen(BINDING_INTERFACE), TJ_NO_SOURCE);
    if (tj_failed(l->diag))
        return false;
    Symbol *symbol = &module->symbols.at[id];
    if (id < l->result->num_symbol_types)
        return tj_fail(l->diag, TJIT_ERR_SYMBOL, symbol->source,
                       "the name '" BINDING_INTERFACE "' is reserved; choose another");
    *data = (Data){tj_arena_copy(module->arena, text.at, text.count), text.count, .align_bytes = 1};
    l->result->interface = (const char *)data->bytes;
    symbol->kind = SYMBOL_DATA;
    symbol->flags = SYMBOL_READ_ONLY;
    symbol->data = data;
    return !tj_failed(l->diag);
}

void tj_allocate_through_binding(Module *module)
{
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        Symbol *symbol = &module->symbols.at[id];
        bool is_malloc = strcmp(symbol->name, "malloc") == 0;
        if (symbol->kind == SYMBOL_EXTERNAL && (is_malloc || strcmp(symbol->name, "free") == 0)) {
            symbol->name = is_malloc ? BINDING_MALLOC : BINDING_FREE;
            symbol->name_length = (uint32_t)strlen(symbol->name);
        }
    }
}
