/* What a use requires of a symbol, a comdat or a block's tag. Each may be defined after its use, so
 * uses are checked at the end of the text. */
#include "mlir/verify.h"

/* Returns its number, or 0 after an error. */
static uint32_t declare_in(Lowerer *l, NameMap *map, uint32_t scope, Attr attr)
{
    Text name;
    if (!tj_attr_name(l, attr, &name, NULL) ||
        !(name.at = tj_arena_string(l->scratch, name.at, name.length)))
        return 0;
    if (tj_map_find(map, scope, name))
        return tj_error_at(l, attr, "@%.*s is already declared", (int)name.length, name.at);
    return tj_map_add(map, l->scratch, scope, name, map->count + 1) ? map->count : 0;
}

uint32_t tj_declare_table(Lowerer *l, Attr name)
{
    Verifier *verifier = tj_verifier(l);
    return verifier ? declare_in(l, &verifier->tables, tj_symbol_scope(l), name) : 0;
}

bool tj_declare_selector(Lowerer *l, Attr name)
{
    return declare_in(l, &l->verifier->selectors, l->verifier->open_comdat, name);
}

static Text name_of(const Lowerer *l, SymbolId function)
{
    const Symbol *symbol = &l->module->symbols.at[function];
    return (Text){symbol->name, symbol->name_length};
}

/* Functions of one name in different modules have tags of their own. */
static uint32_t tag_scope(Lowerer *l, SymbolId function, uint32_t tag)
{
    return tag ^ tj_symbol_info(l, function)->scope << 24;
}

bool tj_declare_tag(Lowerer *l, uint32_t tag)
{
    if (!tj_needs_verifying(l, l->op->start) || !l->function_type)
        return true;
    Verifier *verifier = tj_verifier(l);
    uint32_t scope = tag_scope(l, l->function, tag);
    if (verifier && tj_map_find(&verifier->tags, scope, name_of(l, l->function)))
        return tj_op_error(l, "repeats a tag of its function");
    return verifier && tj_map_add(&verifier->tags, l->scratch, scope, name_of(l, l->function), 1);
}

bool tj_refer(Lowerer *l, Reference reference)
{
    if (!tj_needs_verifying(l, reference.at))
        return true;
    reference.source = l->ir.source;
    Verifier *verifier = tj_verifier(l);
    return verifier && TJ_PUSH(l->scratch, verifier->references, reference);
}

bool tj_refer_to_comdat(Lowerer *l, Attr selector)
{
    return tj_refer(l, (Reference){TO_SELECTOR, 0, tj_symbol_scope(l), selector, 0});
}

static bool names_selector(Lowerer *l, const Reference *reference)
{
    Text comdat, selector;
    if (!tj_attr_name(l, reference->at, &comdat, &selector))
        return false;
    uint32_t table = tj_map_find(&l->verifier->tables, reference->number, comdat);
    return table && tj_map_find(&l->verifier->selectors, table, selector);
}

/* NULL if it is met. */
static const char *unmet(Lowerer *l, const Reference *reference)
{
    const Symbol *symbol = &l->module->symbols.at[reference->symbol];
    const SymbolInfo *info = tj_symbol_info(l, reference->symbol);
    switch (reference->kind) {
    case TO_SELECTOR: return names_selector(l, reference) ? NULL : "the selector of a comdat";
    case TO_DEFINITION: return symbol->kind == SYMBOL_FUNCTION ? NULL : "a function with a body";
    case TO_ADDRESS_SPACE:
        return !info->type || info->type->kind == TYPE_FUNCTION ||
                       info->address_space == reference->number
                   ? NULL
                   : "a global in the address space of the result";
    default:
        return tj_map_find(&l->verifier->tags, tag_scope(l, reference->symbol, reference->number),
                           name_of(l, reference->symbol))
                   ? NULL
                   : "a function that has this tag";
    }
}

bool tj_verify_symbol(Lowerer *l, SymbolId id)
{
    const SymbolInfo *info = tj_symbol_info(l, id);
    const Symbol *symbol = &l->module->symbols.at[id];
    unsigned wrong = (info->is_llvm ? USED_OUTSIDE_LLVM : USED_IN_LLVM) |
                     (info->address_space ? USED_IN_FIRST_SPACE : 0);
    if (info->is_hosts)
        return true;
    if (info->uses & wrong & USED_IN_FIRST_SPACE)
        return tj_fail(l->diag, TJIT_ERR_INPUT, info->first_use, "@%s is in address space %u",
                       symbol->name, info->address_space);
    if (info->uses & wrong)
        return tj_fail(l->diag, TJIT_ERR_INPUT, info->first_use,
                       "@%s is declared %s the llvm dialect, but used %s it", symbol->name,
                       info->is_llvm ? "in" : "outside", info->is_llvm ? "outside" : "in");
    return !l->verifier || !tj_map_find(&l->verifier->tables, info->scope, name_of(l, id)) ||
           tj_fail(l->diag, TJIT_ERR_INPUT, symbol->source, "@%s is already declared",
                   symbol->name);
}

bool tj_verify_references(Lowerer *l)
{
    for (uint32_t i = 0; l->verifier && i < l->verifier->references.count; i++) {
        const Reference *reference = &l->verifier->references.at[i];
        const char *wanted = unmet(l, reference);
        l->ir.source = reference->source;
        if (wanted)
            return tj_error_at(l, reference->at, "expected %s", wanted);
    }
    return true;
}
