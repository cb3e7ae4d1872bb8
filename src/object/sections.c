/* An object file's sections: which there are, which one holds each symbol, and their headers. */
#include "object/writer.h"

#include "base/system.h"

static const ObjectSection fixed_sections[NUM_FIXED_SECTIONS] = {
    [SECTION_CODE] = {".text", SHT_PROGBITS, .flags = SHF_ALLOC | SHF_EXECINSTR},
    [SECTION_CONSTANTS] = {".data.rel.ro", SHT_PROGBITS, .flags = WRITABLE},
    [SECTION_DATA] = {".data", SHT_PROGBITS, .flags = WRITABLE},
    [SECTION_ZEROS] = {".bss", SHT_NOBITS, .flags = WRITABLE},
    [EH_FRAME] = {".eh_frame", SHT_PROGBITS, .flags = SHF_ALLOC},
    [SYMTAB] = {".symtab", SHT_SYMTAB, .flags = 0},
    [STRTAB] = {".strtab", SHT_STRTAB, .flags = 0},
    [STACK_NOTE] = {".note.GNU-stack", SHT_PROGBITS, .flags = 0},
};

void tj_object_add_fixed_sections(ObjectWriter *writer)
{
    for (size_t i = 0; i < NUM_FIXED_SECTIONS; i++)
        TJ_PUSH(writer->scratch, writer->sections, fixed_sections[i]);
}

uint32_t tj_object_add_section(ObjectWriter *writer, const char *name, uint32_t type,
                               uint32_t flags)
{
    ObjectSection section = {tj_arena_string(writer->scratch, name, strlen(name)), type,
                             .flags = flags};
    return section.name && TJ_PUSH(writer->scratch, writer->sections, section)
               ? writer->sections.count - 1
               : 0;
}

static void move_to_section(ObjectWriter *writer, SymbolId id, uint32_t number)
{
    const Data *data = writer->module->symbols.at[id].data;
    ObjectSection *section = &writer->sections.at[number];
    writer->spots[id] = (Spot){tj_align_up(section->size_bytes, data->align_bytes), number, 0};
    section->size_bytes = writer->spots[id].offset + data->size_bytes;
    if (data->align_bytes > section->align_bytes)
        section->align_bytes = data->align_bytes;
}

/* Gives thread-locals, and the globals of named sections, the homes that a linker expects. */
static void move_special_data(ObjectWriter *writer)
{
    const Module *module = writer->module;
    for (uint32_t i = 0; i < module->sections.count; i++) {
        SymbolId id = module->sections.at[i];
        move_to_section(writer, id,
                        tj_object_add_section(writer, module->symbols.at[id].name, SHT_PROGBITS,
                                              WRITABLE | SHF_GNU_RETAIN));
    }
    if (!module->thread_locals.count)
        return;
    uint32_t values = tj_object_add_section(writer, ".tdata", SHT_PROGBITS, WRITABLE | SHF_TLS);
    uint32_t zeros = tj_object_add_section(writer, ".tbss", SHT_NOBITS, WRITABLE | SHF_TLS);
    for (uint32_t i = 0; i < module->thread_locals.count; i++) {
        const ThreadLocalUse *use = &module->thread_locals.at[i];
        const Symbol *variable = &module->symbols.at[use->variable];
        if (variable->kind == SYMBOL_DATA)
            move_to_section(writer, use->variable,
                            variable->data->bytes || variable->data->num_addresses ? values
                                                                                   : zeros);
        Bytes *code = tj_object_bytes(writer, SECTION_CODE);
        const ThreadAccessor *accessor = &module->target->thread_accessor;
        tj_bytes_append(writer->scratch, code, NULL, (0 - code->count) % STUB_BYTES);
        writer->spots[use->accessor] =
            (Spot){tj_bytes_append(writer->scratch, code, accessor->code, accessor->code_bytes),
                   SECTION_CODE, 0};
    }
}

void tj_object_find_spots(ObjectWriter *writer)
{
    const Layout *layout = writer->layout;
    for (unsigned section = SECTION_CONSTANTS; section < NUM_SECTIONS; section++)
        writer->sections.at[section].size_bytes = layout->size_bytes[section];
    for (uint32_t i = 0; i < layout->num_needed; i++) {
        const Placement *place = &layout->places[layout->needed[i]];
        writer->spots[layout->needed[i]] = (Spot){place->offset, place->section, 0};
    }
    if (writer->is_plain)
        return;
    move_special_data(writer);
    for (uint32_t i = 0; i < layout->num_needed; i++) {
        SymbolId id = layout->needed[i];
        const Placement *place = &layout->places[id];
        Spot base = writer->spots[place->base];
        base.offset += place->offset - layout->places[place->base].offset;
        bool is_linkers =
            writer->module->symbols.at[id].flags & (SYMBOL_BORROWED | SYMBOL_SECTION_END);
        writer->spots[id] = is_linkers ? (Spot){0} : base;
    }
}

static Elf64_Shdr section_header(ObjectWriter *writer, uint32_t number)
{
    const ObjectSection *section = &writer->sections.at[number];
    Elf64_Shdr header = {.sh_name = tj_object_add_string(writer, section->name),
                         .sh_type = section->type,
                         .sh_flags = section->flags,
                         .sh_size = section->size_bytes,
                         .sh_addralign = number < NUM_SECTIONS ? writer->layout->align_bytes : 8};
    if (section->align_bytes)
        header.sh_addralign = section->align_bytes;
    if (number == SYMTAB) {
        header.sh_link = STRTAB;
        header.sh_info = writer->first_global;
        header.sh_entsize = sizeof(Elf64_Sym);
    }
    return header;
}

static Elf64_Shdr relocations_header(ObjectWriter *writer, uint32_t number)
{
    uint32_t name =
        tj_bytes_append(writer->scratch, tj_object_bytes(writer, STRTAB), ".rela", strlen(".rela"));
    tj_object_add_string(writer, writer->sections.at[number].name);
    return (Elf64_Shdr){.sh_name = name,
                        .sh_type = SHT_RELA,
                        .sh_flags = SHF_INFO_LINK,
                        .sh_link = SYMTAB,
                        .sh_info = number,
                        .sh_addralign = 8,
                        .sh_entsize = sizeof(Elf64_Rela)};
}

Bytes tj_object_join_sections(ObjectWriter *writer)
{
    uint32_t count = writer->sections.count;
    Elf64_Shdr *headers = TJ_NEW_ZEROED(writer->scratch, Elf64_Shdr, 2 * (size_t)count);
    Bytes *contents = TJ_NEW_ZEROED(writer->scratch, Bytes, 2 * (size_t)count);
    if (2 * count >= SHN_LORESERVE)
        tj_fail(writer->module->diag, TJIT_ERR_RANGE, TJ_NO_SOURCE,
                "the module has too many sections for an object file");
    if (tj_failed(writer->module->diag))
        return (Bytes){0};
    for (uint32_t number = 1; number < writer->sections.count; number++) {
        headers[number] = section_header(writer, number);
        contents[count] = writer->sections.at[number].relocations;
        if (contents[count].count)
            headers[count++] = relocations_header(writer, number);
    }
    for (uint32_t number = 1; number < writer->sections.count; number++)
        contents[number] = *tj_object_bytes(writer, number);
    ElfFile elf = {ET_REL, writer->module->target, (uint16_t)count, STRTAB, headers, contents};
    return tj_elf_join(&elf, writer->scratch);
}
