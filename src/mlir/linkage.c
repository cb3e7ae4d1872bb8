/* Links the modules of one file. A declaration stands for a public definition in any other, and so
 * does a definition that gives way. Each that does not give way stays its own module's. */
#include "mlir/symbol.h"

typedef enum Strength { DECLARED, BORROWED, WEAK, COMMON, STRONG } Strength;

static Strength strength_of(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_EXTERNAL   ? DECLARED
           : symbol->flags & SYMBOL_BORROWED ? BORROWED
           : symbol->flags & SYMBOL_COMMON   ? COMMON
           : symbol->flags & SYMBOL_WEAK     ? WEAK
                                             : STRONG;
}

static bool takes_part(Lowerer *l, SymbolId id)
{
    const SymbolInfo *info = tj_symbol_info(l, id);
    unsigned flags = l->module->symbols.at[id].flags;
    return (info->is_declared || info->type) &&
           (flags & (SYMBOL_PRIVATE | SYMBOL_BORROWED)) != SYMBOL_PRIVATE;
}

static bool beats(const Symbol *symbol, const Symbol *earlier)
{
    Strength strength = strength_of(symbol);
    if (strength == COMMON && strength_of(earlier) == COMMON)
        return symbol->data->size_bytes > earlier->data->size_bytes;
    return strength > strength_of(earlier);
}

static void give_way(Symbol *symbol, Symbol *winner, SymbolId winner_id)
{
    if (strength_of(symbol) == COMMON && winner->kind == SYMBOL_DATA &&
        winner->data->align_bytes < symbol->data->align_bytes)
        winner->data->align_bytes = symbol->data->align_bytes;
    winner->flags |= symbol->flags & SYMBOL_HIDDEN;
    symbol->kind = SYMBOL_ALIAS;
    symbol->flags = SYMBOL_PRIVATE | SYMBOL_STAND_IN;
    symbol->alias.symbol = winner_id;
    symbol->alias.offset = 0;
}

static Text name_of(const Symbol *symbol)
{
    return (Text){symbol->name, symbol->name_length};
}

bool tj_link_modules(Lowerer *l)
{
    if (!tj_has_nested_modules(l))
        return true;
    Symbol *symbols = l->module->symbols.at;
    NameMap winners = {0};
    for (SymbolId id = 1; id < l->module->symbols.count; id++) {
        if (!takes_part(l, id) || symbols[id].kind == SYMBOL_EXTERNAL)
            continue;
        uint32_t *winner = tj_map_entry(&winners, l->scratch, 0, name_of(&symbols[id]));
        if (!winner)
            return false;
        if (!*winner || beats(&symbols[id], &symbols[*winner]))
            *winner = id;
    }
    for (SymbolId id = 1; id < l->module->symbols.count; id++) {
        SymbolId winner = takes_part(l, id) ? tj_map_find(&winners, 0, name_of(&symbols[id])) : 0;
        if (winner && winner != id && strength_of(&symbols[id]) != STRONG)
            give_way(&symbols[id], &symbols[winner], winner);
    }
    for (SymbolId id = 1; id < l->module->symbols.count; id++)
        if (symbols[id].kind == SYMBOL_ALIAS &&
            tj_module_aliasee(l->module, id, &(int64_t){0}) == 0)
            return tj_fail(l->diag, TJIT_ERR_INPUT, symbols[id].source,
                           "the alias '%s' leads back to itself", symbols[id].name);
    return !tj_failed(l->diag);
}
