/* Symbols by scope and name. The outermost module's are found through the Module's own table. */
#include "mlir/symbol.h"
#include "mlir/type_table.h"
#include "mlir/verify.h"

typedef struct Symbols {
    TJ_ARRAY(SymbolInfo) infos; /* by SymbolId */
    NameMap nested;
    uint32_t scope, num_scopes;
    Hindsight *hindsight;
} Symbols;

bool tj_symbols_init(Lowerer *l, Hindsight *hindsight)
{
    l->symbols = TJ_NEW_ZEROED(l->scratch, Symbols, 1);
    if (!l->symbols)
        return false;
    l->symbols->hindsight = hindsight;
    return TJ_PUSH(l->scratch, l->symbols->infos, (SymbolInfo){0});
}

Hindsight *tj_hindsight(Lowerer *l)
{
    return l->symbols->hindsight;
}

uint32_t tj_enter_module(Lowerer *l)
{
    uint32_t outer = l->symbols->scope;
    l->symbols->scope = ++l->symbols->num_scopes;
    return outer;
}

void tj_leave_module(Lowerer *l, uint32_t outer)
{
    l->symbols->scope = outer;
}

bool tj_has_nested_modules(const Lowerer *l)
{
    return l->symbols->num_scopes != 0;
}

uint32_t tj_symbol_scope(const Lowerer *l)
{
    return l->symbols->scope;
}

SymbolInfo *tj_symbol_info(Lowerer *l, SymbolId symbol)
{
    Symbols *symbols = l->symbols;
    while (symbols->infos.count <= symbol)
        if (!TJ_PUSH(l->scratch, symbols->infos, (SymbolInfo){0}))
            return symbols->infos.at;
    return &symbols->infos.at[symbol];
}

SymbolId tj_symbol_named(Lowerer *l, Text name, uint32_t source)
{
    Symbols *symbols = l->symbols;
    if (!symbols->scope)
        return tj_module_symbol(l->module, name.at, name.length, source);
    SymbolId symbol = tj_map_find(&symbols->nested, symbols->scope, name);
    if (symbol)
        return symbol;
    symbol = tj_module_add_symbol(l->module, name.at, name.length, source);
    name.at = l->module->symbols.at[symbol].name;
    tj_symbol_info(l, symbol)->scope = symbols->scope;
    return symbol && tj_map_add(&symbols->nested, l->scratch, symbols->scope, name, symbol) ? symbol
                                                                                            : 0;
}

static SymbolId find_or_add(Lowerer *l, Attr attr)
{
    Text name;
    return tj_attr_name(l, attr, &name, NULL) ? tj_symbol_named(l, name, tj_source(l, attr)) : 0;
}

static bool wrong_type(Lowerer *l, uint32_t source, SymbolId symbol, TypeRef used, const char *how,
                       TypeRef other)
{
    return tj_fail(l->diag, TJIT_ERR_INPUT, source, "@%s is used as %s, but %s %s",
                   l->module->symbols.at[symbol].name, tj_type_text(l, used), how,
                   tj_type_text(l, other));
}

bool tj_expect_symbol_type(Lowerer *l, SymbolId symbol, TypeRef type)
{
    SymbolInfo *info = tj_symbol_info(l, symbol);
    if (!info->type && !info->is_declared) {
        info->type = type;
        info->first_use = l->ir.source;
    }
    return (info->type && tj_same_signature(info->type, type)) ||
           wrong_type(l, l->ir.source, symbol, type,
                      info->is_declared ? "declared as" : "earlier as", info->type);
}

SymbolId tj_use_symbol(Lowerer *l, Attr name, TypeRef type)
{
    SymbolId symbol = find_or_add(l, name);
    if (!symbol)
        return 0;
    SymbolInfo *info = tj_symbol_info(l, symbol);
    if (!info->is_used)
        info->first_use = tj_source(l, name);
    info->is_used = true;
    if (tj_checks_types_at(l, name) && l->op->def)
        info->uses |= tj_is_llvm_op(l->op->def) ? USED_IN_LLVM : USED_OUTSIDE_LLVM;
    return !type || tj_expect_symbol_type(l, symbol, type) ? symbol : 0;
}

SymbolId tj_declare_symbol(Lowerer *l, Attr name, TypeRef type)
{
    SymbolId symbol = find_or_add(l, name);
    if (!symbol)
        return 0;
    SymbolInfo *info = tj_symbol_info(l, symbol);
    if (info->is_declared)
        return tj_error_at(l, name, "@%s is already declared", l->module->symbols.at[symbol].name);
    if (info->type && !(type && tj_same_signature(info->type, type)))
        return wrong_type(l, info->first_use, symbol, info->type, "declared as", type);
    info->type = type;
    info->is_declared = true;
    info->is_llvm = l->op && l->op->def && tj_is_llvm_op(l->op->def);
    l->module->symbols.at[symbol].source = l->ir.source;
    return tj_failed(l->diag) ? 0 : symbol;
}

Value tj_runtime_symbol(Lowerer *l, const char *name)
{
    SymbolId symbol = tj_module_symbol(l->module, name, strlen(name), l->ir.source);
    return tj_ir_symbol(&l->ir, symbol, 0);
}

SymbolId tj_find_function(const Module *module, const char *name, size_t length)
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

uint32_t tj_num_symbol_infos(const Lowerer *l)
{
    return l->symbols->infos.count;
}
