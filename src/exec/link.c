/* read and execute:  | code | stubs | slots | constants |      read and write:  | data | zeros |
 *
 * A host symbol may be at any distance. Code reaches it through a stub that jumps there, or a slot
 * that holds its address. The same goes for data that is apart, which stays where it is. */
#include "exec/link.h"

#include "base/options.h"

#include <string.h>

/* The shortest reach of a call among the targets. */
#define CALL_REACH_BYTES ((uint64_t)1 << 27)

typedef struct Linker {
    const Module *module;
    const Image *image;
    const Layout *layout;
    Memory *memory;
    uint64_t stubs_at, slots_at, constants_at, zeros_at;
    uintptr_t *addresses;      /* before they are assigned: 0 but for what is outside the module */
    uintptr_t *near_addresses; /* the symbol's own, or its stub's */
    uintptr_t *slots;
} Linker;

static bool needs_stub(const Linker *linker, SymbolId id)
{
    const Placement *place = &linker->layout->places[id];
    return place->needs & NEEDS_STUB && (place->section == SECTION_NONE || linker->addresses[id]);
}

static uintptr_t find_outside(const Symbol *symbol, Resolver *resolver)
{
    if (symbol->kind == SYMBOL_EXTERNAL)
        return tj_is_module_handle(symbol)
                   ? 0
                   : tj_resolver_find(resolver, symbol->name, symbol->name_length);
    bool gives_way = (symbol->flags & (SYMBOL_WEAK | SYMBOL_THREAD_LOCAL)) == SYMBOL_WEAK;
    return gives_way ? tj_resolver_find_stronger(resolver, symbol->name, symbol->name_length,
                                                 tj_symbol_is_unique(symbol))
                     : 0;
}

/* Reports the missing symbol that comes first in the text. */
static bool resolve_externals(Linker *linker, const LinkOptions *options)
{
    const Symbol *missing = NULL;
    for (uint32_t i = 0; i < linker->layout->num_needed; i++) {
        SymbolId id = linker->layout->needed[i];
        const Symbol *symbol = &linker->module->symbols.at[id];
        linker->addresses[id] = options->resolver ? find_outside(symbol, options->resolver) : 0;
        if (symbol->kind == SYMBOL_EXTERNAL && !linker->addresses[id] &&
            !(symbol->flags & SYMBOL_OPTIONAL) && !tj_is_module_handle(symbol) &&
            (!missing || symbol->source < missing->source))
            missing = symbol;
    }
    return !missing || options->allow_missing ||
           tj_fail(linker->module->diag, TJIT_ERR_SYMBOL, missing->source,
                   "unresolved symbol '%s'; %s", missing->name,
                   tj_option(linker->module->diag, OPTION_SYMBOLS));
}

static MemoryRequest plan_memory(Linker *linker)
{
    const Layout *layout = linker->layout;
    uint64_t num_stubs = 0;
    uint64_t num_slots = 0;
    for (uint32_t i = 0; i < layout->num_needed; i++) {
        const Placement *place = &layout->places[layout->needed[i]];
        num_stubs += needs_stub(linker, layout->needed[i]);
        num_slots += (place->needs & NEEDS_SLOT) != 0;
    }
    linker->stubs_at = tj_align_up(layout->loaded_bytes[SECTION_CODE], STUB_BYTES);
    linker->slots_at = linker->stubs_at + num_stubs * linker->module->target->stub_bytes;
    linker->constants_at =
        tj_align_up(linker->slots_at + num_slots * sizeof(uintptr_t), layout->align_bytes);
    linker->zeros_at = tj_align_up(layout->loaded_bytes[SECTION_DATA], layout->align_bytes);
    return (MemoryRequest){
        .code_bytes = linker->constants_at + layout->loaded_bytes[SECTION_CONSTANTS],
        .data_bytes = linker->zeros_at + layout->loaded_bytes[SECTION_ZEROS],
        .align_bytes = layout->align_bytes,
    };
}

static uintptr_t address_of(const Linker *linker, const Placement *place)
{
    uintptr_t code = (uintptr_t)linker->memory->code;
    uintptr_t data = (uintptr_t)linker->memory->data;
    const Symbol *base = &linker->module->symbols.at[place->base];
    if (tj_symbol_is_apart(base))
        return (uintptr_t)base->data->bytes + place->offset -
               linker->layout->places[place->base].offset;
    switch (place->section) {
    case SECTION_CODE: return code + place->offset;
    case SECTION_CONSTANTS: return code + linker->constants_at + place->offset;
    case SECTION_DATA: return data + place->offset;
    case SECTION_ZEROS: return data + linker->zeros_at + place->offset;
    default:
        if (linker->layout->needs_handle && tj_is_module_handle(base))
            return code;
        return linker->addresses[place->base] + place->offset;
    }
}

static bool all_code_reaches(const Linker *linker, uintptr_t address)
{
    uintptr_t start = (uintptr_t)linker->memory->code;
    uint64_t farthest = address < start ? start + linker->stubs_at - address : address - start;
    return farthest < CALL_REACH_BYTES - STUB_BYTES && linker->stubs_at < CALL_REACH_BYTES;
}

static void assign_addresses(Linker *linker)
{
    const Memory *memory = linker->memory;
    uint64_t stub = linker->stubs_at;
    uint64_t slot = linker->slots_at;
    for (uint32_t i = 0; i < linker->layout->num_needed; i++) {
        SymbolId id = linker->layout->needed[i];
        const Placement *place = &linker->layout->places[id];
        bool may_be_far = needs_stub(linker, id);
        uintptr_t address =
            linker->addresses[id] ? linker->addresses[id] : address_of(linker, place);
        linker->addresses[id] = linker->near_addresses[id] = address;
        if (may_be_far && !all_code_reaches(linker, address)) {
            linker->module->target->write_stub(memory->draft + stub, address);
            linker->near_addresses[id] = (uintptr_t)memory->code + stub;
            stub += linker->module->target->stub_bytes;
        }
        if (place->needs & NEEDS_SLOT) {
            memcpy(memory->draft + slot, &address, sizeof address);
            linker->slots[id] = (uintptr_t)memory->code + slot;
            slot += sizeof address;
        }
    }
}

static void write_data(const Linker *linker)
{
    for (uint32_t i = 0; i < linker->layout->num_needed; i++) {
        SymbolId id = linker->layout->needed[i];
        const Symbol *symbol = &linker->module->symbols.at[id];
        if (symbol->kind != SYMBOL_DATA || symbol->data->is_apart)
            continue;
        const Placement *place = &linker->layout->places[id];
        const Data *data = symbol->data;
        uint8_t *at = place->section == SECTION_CONSTANTS
                          ? linker->memory->draft + linker->constants_at + place->offset
                          : (uint8_t *)address_of(linker, place);
        if (data->bytes)
            memcpy(at, data->bytes, data->size_bytes);
        for (uint32_t k = 0; k < data->num_addresses; k++) {
            DataAddress field = tj_final_address(linker->module, data->addresses[k]);
            uintptr_t address = linker->addresses[field.symbol] + (uintptr_t)field.addend;
            memcpy(at + field.offset, &address, sizeof address);
        }
    }
}

static bool write_code(const Linker *linker)
{
    const Image *image = linker->image;
    const Memory *memory = linker->memory;
    const HoleKind *kinds = linker->module->target->hole_kinds;
    if (image->code_bytes)
        memcpy(memory->draft, image->code, image->code_bytes);
    for (uint32_t i = 0; i < image->relocations.count; i++) {
        const Relocation *relocation = &image->relocations.at[i];
        const uintptr_t *table = relocation->through_slot ? linker->slots : linker->near_addresses;
        uintptr_t address = table[relocation->symbol] + (uintptr_t)(int64_t)relocation->addend;
        if (kinds[relocation->kind].patch(memory->draft + relocation->at, (int64_t)address,
                                          (uintptr_t)memory->code + relocation->at))
            continue;
        const Symbol *symbol = &linker->module->symbols.at[relocation->symbol];
        return tj_fail(linker->module->diag, TJIT_ERR_RANGE, symbol->source,
                       "the code cannot reach '%s': the module's code and globals are too large; "
                       "allocate large arrays at run time",
                       symbol->name);
    }
    return true;
}

/* The caller may have named a better CPU than this one. */
static bool check_features(const Module *module)
{
    const CpuFamily *family = module->target->cpus;
    unsigned missing = module->features ? tj_missing_features(family, module->features) : 0;
    return !missing || tj_fail(module->diag, TJIT_ERR_UNSUPPORTED, TJ_NO_SOURCE,
                               "the program needs the CPU feature '%s', which this machine lacks, "
                               "so it can only be compiled here",
                               tj_chief_feature_name(family, missing));
}

const uintptr_t *tj_link(Memory *memory, const Module *module, const Image *image,
                         const Layout *layout, Arena *scratch, const LinkOptions *options)
{
    size_t count = module->symbols.count;
    uintptr_t *tables = TJ_NEW(scratch, uintptr_t, 3 * count);
    if (!tables || (!options->allow_missing && !check_features(module)))
        return NULL;
    Linker linker = {.module = module,
                     .image = image,
                     .layout = layout,
                     .memory = memory,
                     .addresses = tables,
                     .near_addresses = tables + count,
                     .slots = tables + 2 * count};
    if (!resolve_externals(&linker, options) || tj_failed(module->diag))
        return NULL;
    MemoryRequest request = plan_memory(&linker);
    if (!tj_memory_reserve(memory, options->pool, &request, scratch))
        return NULL;
    assign_addresses(&linker);
    write_data(&linker);
    if (write_code(&linker) && tj_memory_seal(memory, options->pool, &request, module->diag))
        return linker.addresses;
    tj_memory_release(memory);
    return NULL;
}
