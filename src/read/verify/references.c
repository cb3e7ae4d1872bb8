/* What a use requires of a symbol, a comdat or a block's tag. Each may be defined after its use, so
 * uses are checked at the end of the text. */
#include "read/verify/verify.h"

/* `@name`, `@"name"` or `"name"`, in memory that lasts. `*rest` is what follows it. */
static bool read_name(Reader *r, Attr attr, Text *name, const char **rest)
{
    if (!tj_attr_is_present(r, attr))
        return false;
    const char *saved = tj_enter_attr(r, attr + (*attr == '@'));
    bool is_read = tj_parse_attr_name(r, name);
    *rest = r->at;
    r->at = saved;
    if (is_read && !tj_needs_verifying(r, name->at))
        name->at = tj_arena_string(r->scratch, name->at, name->length);
    return is_read && name->at;
}

/* Returns its number, or 0 after an error. */
static uint32_t declare_in(Reader *r, NameMap *map, uint32_t scope, Attr attr)
{
    Text name;
    const char *rest;
    if (!read_name(r, attr, &name, &rest))
        return 0;
    if (tj_map_find(map, scope, name))
        return tj_error_at(r, attr, "@%.*s is already declared", (int)name.length, name.at);
    return tj_map_add(map, r->scratch, scope, name, map->count + 1) ? map->count : 0;
}

uint32_t tj_declare_table(Reader *r, Attr name)
{
    Verifier *verifier = tj_verifier(r);
    return verifier ? declare_in(r, &verifier->tables, tj_symbol_scope(r), name) : 0;
}

bool tj_declare_selector(Reader *r, Attr name)
{
    return declare_in(r, &r->verifier->selectors, r->verifier->open_comdat, name);
}

static Text name_of(const Reader *r, SymbolId function)
{
    const Symbol *symbol = &r->module->symbols.at[function];
    return (Text){symbol->name, symbol->name_length};
}

/* Functions of one name in different modules have tags of their own. */
static uint32_t tag_scope(Reader *r, SymbolId function, uint32_t tag)
{
    return tag ^ tj_symbol_info(r, function)->scope << 24;
}

bool tj_declare_tag(Reader *r, uint32_t tag)
{
    if (!tj_needs_verifying(r, r->op->start) || !r->function_type)
        return true;
    Verifier *verifier = tj_verifier(r);
    uint32_t scope = tag_scope(r, r->function, tag);
    if (verifier && tj_map_find(&verifier->tags, scope, name_of(r, r->function)))
        return tj_op_error(r, "repeats a tag of its function");
    return verifier && tj_map_add(&verifier->tags, r->scratch, scope, name_of(r, r->function), 1);
}

bool tj_refer(Reader *r, Reference reference)
{
    if (!tj_needs_verifying(r, reference.at))
        return true;
    Verifier *verifier = tj_verifier(r);
    return verifier && TJ_PUSH(r->scratch, verifier->references, reference);
}

bool tj_refer_to_comdat(Reader *r, Attr selector)
{
    return tj_refer(r, (Reference){TO_SELECTOR, 0, tj_symbol_scope(r), selector});
}

static bool names_selector(Reader *r, const Reference *reference)
{
    Text comdat, selector;
    const char *rest;
    if (!read_name(r, reference->at, &comdat, &rest) || memcmp(rest, "::", 2) != 0 ||
        !read_name(r, tj_skip_space(rest + 2), &selector, &rest))
        return false;
    uint32_t table = tj_map_find(&r->verifier->tables, reference->number, comdat);
    return table && tj_map_find(&r->verifier->selectors, table, selector);
}

/* NULL if it is met. */
static const char *unmet(Reader *r, const Reference *reference)
{
    const Symbol *symbol = &r->module->symbols.at[reference->symbol];
    const SymbolInfo *info = tj_symbol_info(r, reference->symbol);
    switch (reference->kind) {
    case TO_SELECTOR: return names_selector(r, reference) ? NULL : "the selector of a comdat";
    case TO_DEFINITION: return symbol->kind == SYMBOL_FUNCTION ? NULL : "a function with a body";
    case TO_ADDRESS_SPACE:
        return info->type->kind == TYPE_FUNCTION || info->address_space == reference->number
                   ? NULL
                   : "a global in the address space of the result";
    default:
        return tj_map_find(&r->verifier->tags, tag_scope(r, reference->symbol, reference->number),
                           name_of(r, reference->symbol))
                   ? NULL
                   : "a function that has this tag";
    }
}

bool tj_verify_symbol(Reader *r, SymbolId id)
{
    const SymbolInfo *info = tj_symbol_info(r, id);
    const Symbol *symbol = &r->module->symbols.at[id];
    unsigned wrong = (info->is_llvm ? USED_OUTSIDE_LLVM : USED_IN_LLVM) |
                     (info->address_space ? USED_IN_FIRST_SPACE : 0);
    if (info->uses & wrong & USED_IN_FIRST_SPACE)
        return tj_fail(r->diag, TJIT_ERR_INPUT, info->first_use, "@%s is in address space %u",
                       symbol->name, info->address_space);
    if (info->uses & wrong)
        return tj_fail(r->diag, TJIT_ERR_INPUT, info->first_use,
                       "@%s is declared %s the llvm dialect, but used %s it", symbol->name,
                       info->is_llvm ? "in" : "outside", info->is_llvm ? "outside" : "in");
    return !r->verifier || !tj_map_find(&r->verifier->tables, info->scope, name_of(r, id)) ||
           tj_fail(r->diag, TJIT_ERR_INPUT, symbol->source, "@%s is already declared",
                   symbol->name);
}

bool tj_verify_references(Reader *r)
{
    for (uint32_t i = 0; r->verifier && i < r->verifier->references.count; i++) {
        const Reference *reference = &r->verifier->references.at[i];
        const char *wanted = unmet(r, reference);
        if (wanted)
            return tj_error_at(r, reference->at, "expected %s", wanted);
    }
    return true;
}
