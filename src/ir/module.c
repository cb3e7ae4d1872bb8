/* The module's tables of symbols, signatures and templates. */
#include "ir/module.h"

#include "base/hash.h"

#include <string.h>

typedef uint64_t (*HashOfId)(const Module *module, uint32_t id);

/* Keeps the table at most half full of `count` ids. */
static bool reserve_ids(Module *module, IdTable *table, uint32_t count, HashOfId hash)
{
    if (count < table->capacity / 2)
        return true;
    uint32_t capacity = 32;
    while (count >= capacity / 4)
        capacity *= 2;
    uint32_t *ids = TJ_NEW_ZEROED(module->arena, uint32_t, capacity);
    if (!ids)
        return false;
    for (uint32_t i = 0; i < table->capacity; i++) {
        if (!table->ids[i])
            continue;
        uint64_t at = hash(module, table->ids[i]);
        while (ids[at & (capacity - 1)])
            at++;
        ids[at & (capacity - 1)] = table->ids[i];
    }
    *table = (IdTable){ids, capacity};
    return true;
}

bool tj_module_reset(Module *module)
{
    Arena *arena = module->arena;
    *module = (Module){.arena = arena,
                       .diag = arena->diag,
                       .platform = module->platform,
                       .target = module->target,
                       .cpu = module->cpu,
                       .store = module->store};
    return TJ_PUSH(arena, module->symbols, (Symbol){.name = ""}) &&
           TJ_PUSH(arena, module->signatures, (Signature){0}) &&
           TJ_PUSH(arena, module->templates, (TemplateUse){.key = ""});
}

static uint64_t hash_of_symbol(const Module *module, SymbolId id)
{
    const Symbol *symbol = &module->symbols.at[id];
    return tj_hash_bytes(symbol->name, symbol->name_length);
}

/* The entry that holds the name, or the empty one where it belongs. */
static SymbolId *symbol_entry(const Module *module, const char *name, size_t length)
{
    const IdTable *table = &module->symbols_by_name;
    for (uint64_t at = tj_hash_bytes(name, length);; at++) {
        SymbolId *entry = &table->ids[at & (table->capacity - 1)];
        const Symbol *symbol = &module->symbols.at[*entry];
        if (!*entry || (symbol->name_length == length && !memcmp(symbol->name, name, length)))
            return entry;
    }
}

SymbolId tj_module_find_symbol(const Module *module, const char *name, size_t length)
{
    return module->symbols_by_name.capacity ? *symbol_entry(module, name, length) : 0;
}

SymbolId tj_module_symbol(Module *module, const char *name, size_t length, uint32_t source)
{
    if (!reserve_ids(module, &module->symbols_by_name, module->symbols.count, hash_of_symbol))
        return 0;
    SymbolId *entry = symbol_entry(module, name, length);
    if (!*entry)
        *entry = tj_module_add_symbol(module, name, length, source);
    return *entry;
}

SymbolId tj_module_add_symbol(Module *module, const char *name, size_t length, uint32_t source)
{
    Symbol symbol = {.name = tj_arena_string(module->arena, name, length),
                     .name_length = (uint32_t)length,
                     .source = source};
    return symbol.name && TJ_PUSH(module->arena, module->symbols, symbol)
               ? module->symbols.count - 1
               : 0;
}

SymbolId tj_module_add_data(Module *module, Data contents)
{
    Data *data = tj_arena_copy(module->arena, &contents, sizeof contents);
    SymbolId id = data ? tj_module_add_symbol(module, "", 0, TJ_NO_SOURCE) : 0;
    if (!id || tj_failed(module->diag))
        return 0;
    Symbol *symbol = &module->symbols.at[id];
    symbol->kind = SYMBOL_DATA;
    symbol->flags = SYMBOL_PRIVATE | SYMBOL_READ_ONLY;
    symbol->data = data;
    return id;
}

SymbolId tj_module_add_constant(Module *module, const void *bytes, size_t size_bytes,
                                uint32_t align_bytes)
{
    return tj_module_add_data(module,
                              (Data){.bytes = tj_arena_copy(module->arena, bytes, size_bytes),
                                     .size_bytes = size_bytes,
                                     .align_bytes = align_bytes});
}

SymbolId tj_module_add_addresses(Module *module, size_t size_bytes, const DataAddress *addresses,
                                 uint32_t count)
{
    return tj_module_add_data(
        module,
        (Data){.size_bytes = size_bytes,
               .align_bytes = sizeof(uint64_t),
               .num_addresses = count,
               .addresses = tj_arena_copy(module->arena, addresses, count * sizeof *addresses)});
}

SymbolId tj_module_aliasee(const Module *module, SymbolId symbol, int64_t *offset)
{
    const Symbol *symbols = module->symbols.at;
    for (uint32_t steps = module->symbols.count; symbols[symbol].kind == SYMBOL_ALIAS; steps--) {
        if (!steps)
            return 0;
        *offset += symbols[symbol].alias.offset;
        symbol = symbols[symbol].alias.symbol;
    }
    return symbol;
}

/* An alias of the program's own keeps to its module's definition, even if that gives way. */
static bool is_same_as_aliasee(const Symbol *symbols, const Symbol *alias)
{
    return alias->flags & SYMBOL_STAND_IN ||
           !((alias->flags | symbols[alias->alias.symbol].flags) & SYMBOL_WEAK);
}

SymbolId tj_module_final_symbol(const Module *module, SymbolId symbol, int32_t *offset)
{
    const Symbol *symbols = module->symbols.at;
    while (symbols[symbol].kind == SYMBOL_ALIAS && is_same_as_aliasee(symbols, &symbols[symbol])) {
        *offset += symbols[symbol].alias.offset;
        symbol = symbols[symbol].alias.symbol;
    }
    return symbol;
}

SignatureId tj_module_add_signature(Module *module, const Signature *signature)
{
    Signature copy = *signature;
    copy.params = tj_arena_copy(module->arena, copy.params, copy.num_params * sizeof(AbiValue));
    copy.results = tj_arena_copy(module->arena, copy.results, copy.num_results * sizeof(AbiValue));
    if (!copy.params || !copy.results || !module->platform.place(module, &copy))
        return 0;
    return TJ_PUSH(module->arena, module->signatures, copy) ? module->signatures.count - 1 : 0;
}

static SignatureId kernel_signature(Module *module, const Template *kernel)
{
    AbiValue values[2 * UINT8_MAX];
    for (unsigned i = 0; i < (unsigned)kernel->num_inputs + kernel->num_results; i++)
        values[i] = (AbiValue){.type = kernel->operands[i].type};
    return tj_module_add_signature(module, &(Signature){.params = values,
                                                        .results = values + kernel->num_inputs,
                                                        .num_params = kernel->num_inputs,
                                                        .num_results = kernel->num_results});
}

static bool add_kernel(Module *module, TemplateUse *use, size_t key_length)
{
    use->kernel = tj_module_add_symbol(module, use->key, key_length, TJ_NO_SOURCE);
    use->signature = kernel_signature(module, use->template);
    if (!use->kernel || !use->signature)
        return false;
    Symbol *symbol = &module->symbols.at[use->kernel];
    symbol->kind = SYMBOL_KERNEL;
    symbol->flags = SYMBOL_PRIVATE;
    symbol->kernel = use->template;
    return true;
}

static uint64_t hash_of_address(const Template *template)
{
    return tj_hash_mix(0, (uintptr_t)template);
}

static uint64_t hash_of_use(const Module *module, uint32_t use)
{
    return hash_of_address(module->templates.at[use].template);
}

uint32_t tj_module_use_template(Module *module, const Template *template, const char *key,
                                size_t key_length)
{
    IdTable *table = &module->templates_by_address;
    if (!reserve_ids(module, table, module->templates.count, hash_of_use))
        return 0;
    uint32_t *entry;
    for (uint64_t at = hash_of_address(template);
         *(entry = &table->ids[at & (table->capacity - 1)]); at++)
        if (module->templates.at[*entry].template == template)
            return *entry;
    TemplateUse use = {.template = template,
                       .key = tj_arena_string(module->arena, key, key_length)};
    if (!use.key || (template->kind == TEMPLATE_KERNEL && !add_kernel(module, &use, key_length)) ||
        !TJ_PUSH(module->arena, module->templates, use))
        return 0;
    *entry = module->templates.count - 1;
    return *entry;
}
