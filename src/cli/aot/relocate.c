/* Applies the object's relocations. A distance is filled in now; an address is left to the runner,
 * as a Binding. Code reaches an external through a slot, or a stub that jumps through the slot. */
#include "cli/aot/link.h"

#include <stdlib.h>
#include <string.h>

typedef struct Route {
    Address slot, stub;
    bool has_slot, has_stub;
} Route;

static const Part *part_from(const Linker *linker, unsigned section)
{
    for (const Part *part = linker->parts; section && part < linker->parts + NUM_PARTS; part++)
        if (part->in_object == section)
            return part;
    return NULL;
}

Elf64_Sym place_symbol(const Linker *linker, size_t index)
{
    Elf64_Sym symbol = linker->symbols.at[index];
    const Part *part = part_from(linker, symbol.st_shndx);
    symbol.st_shndx = part ? part->number : SHN_UNDEF;
    symbol.st_value += part ? part->header.sh_addr : 0;
    return symbol;
}

/* Whether it is found when the file is loaded. Nothing comes before an executable's definitions. */
static bool is_sought(const Linker *linker, const Elf64_Sym *symbol)
{
    unsigned binding = ELF64_ST_BIND(symbol->st_info);
    return symbol->st_shndx == SHN_UNDEF || binding == STB_GNU_UNIQUE ||
           (binding == STB_WEAK && ELF64_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT &&
            !linker->program->entry);
}

static void bind_later(Linker *linker, Address at, size_t index, int64_t addend)
{
    Elf64_Sym symbol = place_symbol(linker, index);
    const char *name = linker->symbols.names + symbol.st_name;
    Binding binding = {.at = at,
                       .addend = addend,
                       .own = symbol.st_shndx ? symbol.st_value : 0,
                       .is_weak = ELF64_ST_BIND(symbol.st_info) == STB_WEAK};
    if (is_sought(linker, &linker->symbols.at[index]))
        binding.name = put_in_part(linker, PART_STRINGS, name, strlen(name) + 1);
    put_in_part(linker, PART_BINDINGS, &binding, sizeof binding);
}

static void check_reach(const Linker *linker, bool reaches, size_t index)
{
    if (!reaches && linker->is_placed)
        fail("the code cannot reach '%s': the module's code and globals are too large; allocate "
             "large arrays at run time",
             linker->symbols.names + linker->symbols.at[index].st_name);
}

static Address slot_for(Linker *linker, Route *route, size_t index)
{
    if (!route->has_slot) {
        route->has_slot = true;
        route->slot = put_in_part(linker, PART_SLOTS, NULL, sizeof(Address));
        bind_later(linker, route->slot, index, 0);
    }
    return route->slot;
}

static Address stub_for(Linker *linker, Route *route, size_t index)
{
    if (!route->has_stub) {
        const Buffer *stubs = &linker->parts[PART_STUBS].bytes;
        Address slot = slot_for(linker, route, index);
        route->has_stub = true;
        route->stub = put_in_part(linker, PART_STUBS, NULL, STUB_BYTES);
        char *at = stubs->at + stubs->count - STUB_BYTES;
        check_reach(linker, linker->program->target->linking->write_stub(at, slot, route->stub),
                    index);
    }
    return route->stub;
}

/* `distance` is that of the entry before, which this one may complete. */
static void relocate(Linker *linker, const Part *part, const Elf64_Rela *entry, Route *routes,
                     Address *distance)
{
    const Target *target = linker->program->target;
    size_t index = ELF64_R_SYM(entry->r_info);
    uint32_t type = ELF64_R_TYPE(entry->r_info);
    Address place = part->header.sh_addr + entry->r_offset;
    if (type == target->elf_address_relocation) {
        bind_later(linker, place, index, entry->r_addend);
        return;
    }
    Elf64_Sym symbol = place_symbol(linker, index);
    Address value = target->linking->needs_slot(type) ? slot_for(linker, &routes[index], index)
                    : is_sought(linker, &linker->symbols.at[index])
                        ? stub_for(linker, &routes[index], index)
                        : symbol.st_value;
    value += (uint64_t)entry->r_addend;
    if (tj_kind_completes(target, tj_kind_of_relocation(target, type)))
        value = place + *distance;
    *distance = value - place;
    check_reach(linker,
                target->linking->relocate(part->bytes.at + entry->r_offset, type, value, place),
                index);
}

void relocate_object(Linker *linker)
{
    const Elf *object = &linker->program->object;
    Buffer routes = {0};
    put_bytes(&routes, NULL, linker->symbols.count * sizeof(Route));
    for (Part *part = linker->parts; part < linker->parts + NUM_PARTS; part++)
        if (part->in_object && part->header.sh_type != SHT_NOBITS)
            put_bytes(&part->bytes, tj_elf_section_bytes(object, part->in_object),
                      object->sections[part->in_object].sh_size);
    for (unsigned section = 1; section < object->header->e_shnum; section++) {
        const Elf64_Shdr *header = &object->sections[section];
        const Elf64_Rela *entries = tj_elf_section_bytes(object, section);
        size_t count = header->sh_type == SHT_RELA ? header->sh_size / sizeof *entries : 0;
        Address distance = 0;
        for (size_t i = 0; i < count; i++)
            relocate(linker, part_from(linker, header->sh_info), &entries[i], (Route *)routes.at,
                     &distance);
    }
    free(routes.at);
}
