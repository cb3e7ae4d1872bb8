/* Walks from the code and the exported symbols through the addresses in data. */
#include "object/layout.h"

/* Anything larger is kept out from between the code and the small data. */
#define MAX_NEAR_BYTES (1U << 20)
#define MAX_SECTION_BYTES ((uint64_t)1 << 46)

bool tj_symbol_is_exported(const Symbol *symbol)
{
    if (!symbol->name_length || (symbol->flags & (SYMBOL_PRIVATE | SYMBOL_KEEP)) == SYMBOL_PRIVATE)
        return false;
    return symbol->kind == SYMBOL_DATA || symbol->kind == SYMBOL_ALIAS ||
           (symbol->kind == SYMBOL_FUNCTION && (symbol->function || symbol->code_bytes));
}

static void need(Layout *layout, SymbolId id, unsigned needs)
{
    if (!layout->places[id].needs)
        layout->needed[layout->num_needed++] = id;
    layout->places[id].needs |= NEEDS_ADDRESS | needs;
}

static void find_needed(Layout *layout, const Module *module, const Image *image)
{
    const Symbol *symbols = module->symbols.at;
    for (uint32_t i = 0; i < image->relocations.count; i++) {
        const Relocation *relocation = &image->relocations.at[i];
        need(layout, relocation->symbol, relocation->through_slot ? NEEDS_SLOT : NEEDS_STUB);
    }
    for (SymbolId id = 1; id < module->symbols.count; id++)
        if (tj_symbol_is_exported(&symbols[id]))
            need(layout, id, 0);
    for (uint32_t i = 0; i < module->constructors.count; i++)
        need(layout, module->constructors.at[i].function, 0);
    for (uint32_t i = 0; i < module->destructors.count; i++)
        need(layout, module->destructors.at[i].function, 0);
    for (uint32_t i = 0; i < module->sections.count; i++)
        need(layout, module->sections.at[i], 0);
    for (uint32_t i = 0; i < module->thread_locals.count; i++)
        need(layout, module->thread_locals.at[i].variable, 0);
    if (module->thread_descriptors)
        need(layout, module->thread_descriptors, 0);
    for (uint32_t i = 0; i < image->call_sites.count; i++) {
        need(layout, image->catch_tables, 0);
        need(layout, module->exceptions.pads.at[image->call_sites.at[i].pad].personality, 0);
    }
    for (uint32_t i = 0; i < layout->num_needed; i++) {
        const Symbol *symbol = &symbols[layout->needed[i]];
        layout->needs_handle |= tj_is_module_handle(symbol);
        if (symbol->kind == SYMBOL_ALIAS)
            need(layout, symbol->alias.symbol, 0);
        if (symbol->kind == SYMBOL_DATA)
            for (uint32_t k = 0; k < symbol->data->num_addresses; k++)
                need(layout, symbol->data->addresses[k].symbol, 0);
    }
}

static Section section_of_data(const Symbol *symbol)
{
    const Data *data = symbol->data;
    bool is_zero = !data->bytes && !data->num_addresses;
    if (is_zero && data->size_bytes > MAX_NEAR_BYTES)
        return SECTION_ZEROS; /* where untouched pages cost nothing, even if it is constant */
    if (symbol->flags & SYMBOL_READ_ONLY)
        return SECTION_CONSTANTS;
    return is_zero ? SECTION_ZEROS : SECTION_DATA;
}

static bool place_data(Layout *layout, const Module *module, SymbolId id)
{
    const Symbol *symbol = &module->symbols.at[id];
    const Data *data = symbol->data;
    Section section = section_of_data(symbol);
    uint32_t align_bytes = data->align_bytes ? data->align_bytes : 1;
    uint64_t offset = tj_align_up(layout->size_bytes[section], align_bytes);
    if (data->size_bytes > MAX_SECTION_BYTES || offset > MAX_SECTION_BYTES)
        return tj_fail(module->diag, TJIT_ERR_RANGE, symbol->source,
                       "'%s' does not fit in the address space; make it smaller", symbol->name);
    layout->places[id].section = section;
    layout->places[id].offset = offset;
    layout->size_bytes[section] = offset + data->size_bytes;
    if (align_bytes > layout->align_bytes)
        layout->align_bytes = align_bytes;
    return true;
}

static bool place_code(Layout *layout, const Module *module, SymbolId id)
{
    const Symbol *symbol = &module->symbols.at[id];
    layout->places[id].section = SECTION_CODE;
    layout->places[id].offset = symbol->code_offset;
    return symbol->code_bytes || tj_fail(module->diag, TJIT_ERR_INTERNAL, symbol->source,
                                         "'%s' is used but was not compiled", symbol->name);
}

static void place_alias(Layout *layout, const Module *module, SymbolId id)
{
    Placement *place = &layout->places[id];
    int64_t offset = 0;
    place->base = tj_module_aliasee(module, id, &offset);
    place->section = layout->places[place->base].section;
    place->offset = layout->places[place->base].offset + (uint64_t)offset;
}

/* Large data goes last, so that as little as may be is beyond the reach of the code. */
typedef enum Round { ROUND_SMALL, ROUND_LARGE, ROUND_APART, ROUND_ALIASES, NUM_ROUNDS } Round;

static Round round_of(const Data *data)
{
    if (data->is_apart)
        return ROUND_APART;
    return data->size_bytes > MAX_NEAR_BYTES ? ROUND_LARGE : ROUND_SMALL;
}

static bool place_symbol(Layout *layout, const Module *module, SymbolId id, Round round)
{
    const Symbol *symbol = &module->symbols.at[id];
    layout->places[id].base = id;
    switch (symbol->kind) {
    case SYMBOL_FUNCTION:
    case SYMBOL_KERNEL: return round != ROUND_SMALL || place_code(layout, module, id);
    case SYMBOL_DATA: return round != round_of(symbol->data) || place_data(layout, module, id);
    case SYMBOL_ALIAS:
        if (round == ROUND_ALIASES)
            place_alias(layout, module, id);
        return true;
    default: return true;
    }
}

bool tj_lay_out(Layout *layout, const Module *module, const Image *image, Arena *scratch)
{
    *layout = (Layout){.places = TJ_NEW_ZEROED(scratch, Placement, module->symbols.count),
                       .needed = TJ_NEW(scratch, SymbolId, module->symbols.count),
                       .size_bytes[SECTION_CODE] = image->code_bytes,
                       .align_bytes = image->align_bytes > 64 ? image->align_bytes : 64};
    if (!layout->places || !layout->needed)
        return false;
    find_needed(layout, module, image);
    for (Round round = 0; round < NUM_ROUNDS; round++) {
        if (round == ROUND_APART)
            memcpy(layout->loaded_bytes, layout->size_bytes, sizeof layout->size_bytes);
        for (uint32_t i = 0; i < layout->num_needed; i++)
            if (!place_symbol(layout, module, layout->needed[i], round))
                return false;
    }
    return true;
}
