/* Symbols by scope and name. The outermost module's are found through the Module's own table. */
#include "read/coerce.h"
#include "read/core.h"
#include "read/verify/verify.h"

typedef struct Symbols {
    TJ_ARRAY(SymbolInfo) infos; /* by SymbolId */
    NameMap nested;
    uint32_t scope, num_scopes;
    Hindsight *hindsight;
} Symbols;

bool tj_symbols_init(Reader *r, Hindsight *hindsight)
{
    r->symbols = TJ_NEW_ZEROED(r->scratch, Symbols, 1);
    if (!r->symbols)
        return false;
    r->symbols->hindsight = hindsight;
    return TJ_PUSH(r->scratch, r->symbols->infos, (SymbolInfo){0});
}

Hindsight *tj_hindsight(Reader *r)
{
    return r->symbols->hindsight;
}

uint32_t tj_enter_module(Reader *r)
{
    uint32_t outer = r->symbols->scope;
    r->symbols->scope = ++r->symbols->num_scopes;
    return outer;
}

void tj_leave_module(Reader *r, uint32_t outer)
{
    r->symbols->scope = outer;
}

bool tj_has_nested_modules(const Reader *r)
{
    return r->symbols->num_scopes != 0;
}

uint32_t tj_symbol_scope(const Reader *r)
{
    return r->symbols->scope;
}

SymbolInfo *tj_symbol_info(Reader *r, SymbolId symbol)
{
    Symbols *symbols = r->symbols;
    while (symbols->infos.count <= symbol)
        if (!TJ_PUSH(r->scratch, symbols->infos, (SymbolInfo){0}))
            return symbols->infos.at;
    return &symbols->infos.at[symbol];
}

SymbolId tj_symbol_named(Reader *r, Text name, uint32_t source)
{
    Symbols *symbols = r->symbols;
    if (!symbols->scope)
        return tj_module_symbol(r->module, name.at, name.length, source);
    SymbolId symbol = tj_map_find(&symbols->nested, symbols->scope, name);
    if (symbol)
        return symbol;
    symbol = tj_module_add_symbol(r->module, name.at, name.length, source);
    name.at = r->module->symbols.at[symbol].name;
    tj_symbol_info(r, symbol)->scope = symbols->scope;
    return symbol && tj_map_add(&symbols->nested, r->scratch, symbols->scope, name, symbol) ? symbol
                                                                                            : 0;
}

static SymbolId find_or_add(Reader *r, Attr attr)
{
    if (!tj_attr_is_present(r, attr))
        return 0;
    const char *at = attr + (*attr == '@');
    Text name = at != attr ? tj_word_at(at) : (Text){0};
    if (!name.length && !tj_attr_string(r, at, &name))
        return 0;
    return tj_symbol_named(r, name, tj_source(r, attr));
}

static bool wrong_type(Reader *r, uint32_t source, SymbolId symbol, TypeRef used, const char *how,
                       TypeRef other)
{
    return tj_fail(r->diag, TJIT_ERR_INPUT, source, "@%s is used as %s, but %s %s",
                   r->module->symbols.at[symbol].name, tj_type_text(r, used), how,
                   tj_type_text(r, other));
}

bool tj_expect_symbol_type(Reader *r, SymbolId symbol, TypeRef type)
{
    SymbolInfo *info = tj_symbol_info(r, symbol);
    if (!info->type && !info->is_declared) {
        info->type = type;
        info->first_use = r->builder.source;
    }
    return (info->type && tj_same_signature(info->type, type)) ||
           wrong_type(r, r->builder.source, symbol, type,
                      info->is_declared ? "declared as" : "earlier as", info->type);
}

SymbolId tj_use_symbol(Reader *r, Attr name, TypeRef type)
{
    SymbolId symbol = find_or_add(r, name);
    if (!symbol)
        return 0;
    SymbolInfo *info = tj_symbol_info(r, symbol);
    if (!info->is_used)
        info->first_use = tj_source(r, name);
    info->is_used = true;
    if (tj_needs_verifying(r, name) && r->op->def)
        info->uses |= tj_is_llvm_op(r->op->def) ? USED_IN_LLVM : USED_OUTSIDE_LLVM;
    return !type || tj_expect_symbol_type(r, symbol, type) ? symbol : 0;
}

SymbolId tj_declare_symbol(Reader *r, Attr name, TypeRef type)
{
    SymbolId symbol = find_or_add(r, name);
    if (!symbol)
        return 0;
    SymbolInfo *info = tj_symbol_info(r, symbol);
    if (info->is_declared)
        return tj_error_at(r, name, "@%s is already declared", r->module->symbols.at[symbol].name);
    if (info->type && !(type && tj_same_signature(info->type, type)))
        return wrong_type(r, info->first_use, symbol, info->type, "declared as", type);
    info->type = type;
    info->is_declared = true;
    info->is_llvm = r->op && r->op->def && tj_is_llvm_op(r->op->def);
    r->module->symbols.at[symbol].source = r->builder.source;
    return tj_failed(r->diag) ? 0 : symbol;
}

Value tj_runtime_symbol(Reader *r, const char *name)
{
    SymbolId symbol = tj_module_symbol(r->module, name, strlen(name), r->builder.source);
    return tj_build_symbol(&r->builder, symbol, 0);
}

/* The type by which a host knows the function. */
static TypeRef exported_type(Reader *r, SymbolId id, const SymbolInfo *info)
{
    if (TJ_LIKELY(!info->passing) ||
        !tj_passing_has(info->passing, info->type, PASS_COERCED | PASS_VARIADIC))
        return info->type;
    if (info->uses & USED_AS_VALUE)
        tj_fail(r->diag, TJIT_ERR_UNSUPPORTED, info->first_use,
                "@%s cannot be a value, since its type does not show its convention",
                r->module->symbols.at[id].name);
    r->builder.source = r->module->symbols.at[id].source;
    return tj_coerced_function(r, info->type, info->passing);
}

bool tj_finish_symbols(Reader *r)
{
    const Symbols *symbols = r->symbols;
    TypeRef *types = TJ_NEW(r->module->arena, TypeRef, symbols->infos.count);
    if (!types)
        return false;
    for (SymbolId id = 0; id < symbols->infos.count; id++) {
        const SymbolInfo *info = &symbols->infos.at[id];
        if (info->is_used && !info->is_declared)
            return tj_fail(r->diag, TJIT_ERR_INPUT, info->first_use,
                           "@%s is not declared in this module", r->module->symbols.at[id].name);
        if (info->is_declared && r->unverified_bytes && !tj_verify_symbol(r, id))
            return false;
        types[id] =
            info->type && info->type->kind == TYPE_FUNCTION ? exported_type(r, id, info) : NULL;
    }
    r->result->symbol_types = types;
    r->result->num_symbol_types = symbols->infos.count;
    return !tj_failed(r->diag);
}

SymbolId tj_read_find_function(const Module *module, const char *name, size_t length)
{
    SymbolId found = tj_module_find_symbol(module, name, length);
    if (found && module->symbols.at[found].kind == SYMBOL_FUNCTION)
        return found;
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        const Symbol *symbol = &module->symbols.at[id];
        if (symbol->kind == SYMBOL_FUNCTION && symbol->name_length == length &&
            memcmp(symbol->name, name, length) == 0)
            return id;
    }
    return 0;
}
