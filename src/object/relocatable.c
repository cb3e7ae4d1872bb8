/* Fills an object file's sections with code, data and tables, and their relocations. The format is
 * the System V gABI's, and the file is position-independent. */
#include "object/relocatable.h"

#include "object/unwind.h"
#include "object/writer.h"

#include <stdio.h>
#include <string.h>

static void add_relocation(ObjectWriter *writer, uint32_t section, Elf64_Rela entry)
{
    tj_bytes_append(writer->scratch, &writer->sections.at[section].relocations, &entry,
                    sizeof entry);
}

static void relocate(ObjectWriter *writer, uint32_t section, uint32_t type, DataAddress field)
{
    field = tj_final_address(writer->module, field);
    add_relocation(writer, section,
                   (Elf64_Rela){field.offset,
                                ELF64_R_INFO(writer->spots[field.symbol].elf_symbol, type),
                                field.addend});
}

static uint32_t relocation_type(const ObjectWriter *writer, const Relocation *relocation)
{
    const Target *target = writer->module->target;
    const HoleKind *kind = &target->hole_kinds[relocation->kind];
    if (relocation->through_slot)
        return kind->elf_slot_relocation;
    bool may_be_outside = writer->spots[relocation->symbol].section == SHN_UNDEF ||
                          writer->module->symbols.at[relocation->symbol].flags & SYMBOL_WEAK;
    return may_be_outside && target->elf_stub_relocation ? target->elf_stub_relocation
                                                         : kind->elf_relocation;
}

static void relocate_code(ObjectWriter *writer, const Image *image)
{
    const Target *target = writer->module->target;
    uint32_t label = writer->first_label - 1;
    bool completes = false;
    for (uint32_t i = 0; i < image->relocations.count; i++) {
        const Relocation *relocation = &image->relocations.at[i];
        uint32_t type = relocation_type(writer, relocation);
        if (!type)
            tj_fail(writer->module->diag, TJIT_ERR_INTERNAL, TJ_NO_SOURCE,
                    "ELF cannot express a relocation");
        bool follows_high = !completes;
        completes = tj_kind_completes(target, &target->hole_kinds[relocation->kind]);
        label += completes && follows_high;
        if (completes)
            add_relocation(writer, SECTION_CODE,
                           (Elf64_Rela){relocation->at, ELF64_R_INFO(label, type), 0});
        else
            relocate(writer, SECTION_CODE, type,
                     (DataAddress){relocation->at, relocation->symbol, relocation->addend});
    }
}

static void relocate_accessors(ObjectWriter *writer)
{
    const Module *module = writer->module;
    const ThreadAccessor *accessor = &module->target->thread_accessor;
    uint32_t helper =
        !accessor->helper
            ? 0
            : tj_object_add_elf_symbol(
                  writer, (Elf64_Sym){.st_name = tj_object_add_string(writer, accessor->helper),
                                      .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)});
    for (uint32_t i = 0; i < module->thread_locals.count; i++) {
        const ThreadLocalUse *use = &module->thread_locals.at[i];
        for (const struct AccessorRelocation *hole = accessor->relocations; hole->type; hole++) {
            SymbolId own = hole->symbol == OF_ACCESSOR ? use->accessor : use->variable;
            uint32_t symbol = hole->symbol == OF_HELPER ? helper : writer->spots[own].elf_symbol;
            add_relocation(writer, SECTION_CODE,
                           (Elf64_Rela){writer->spots[use->accessor].offset + hole->at,
                                        ELF64_R_INFO(symbol, hole->type), hole->addend});
        }
    }
}

static void add_data(ObjectWriter *writer)
{
    const Layout *layout = writer->layout;
    for (ObjectSection *section = writer->sections.at;
         section < writer->sections.at + writer->sections.count; section++)
        if (section->type == SHT_PROGBITS)
            tj_bytes_append(writer->scratch, &section->bytes, NULL, section->size_bytes);
    for (uint32_t i = 0; i < layout->num_needed && !tj_failed(writer->module->diag); i++) {
        SymbolId id = layout->needed[i];
        const Symbol *symbol = &writer->module->symbols.at[id];
        Spot spot = writer->spots[id];
        bool is_unread = id == writer->module->thread_descriptors && !writer->is_plain;
        if (symbol->kind != SYMBOL_DATA || spot.section == SHN_UNDEF || is_unread)
            continue;
        const Data *data = symbol->data;
        if (data->bytes && data->size_bytes)
            memcpy(tj_object_bytes(writer, spot.section)->at + spot.offset, data->bytes,
                   data->size_bytes);
        for (uint32_t k = 0; k < data->num_addresses; k++) {
            DataAddress field = data->addresses[k];
            field.offset += spot.offset;
            relocate(writer, spot.section, writer->module->target->elf_address_relocation, field);
        }
    }
}

/* A linker sorts the lists of all objects by the number in their names. */
static uint32_t add_call_list(ObjectWriter *writer, bool is_at_end, int32_t priority)
{
    char name[32];
    (void)snprintf(name, sizeof name, priority == DEFAULT_PRIORITY ? "%s" : "%s.%05d",
                   is_at_end ? ".fini_array" : ".init_array", priority);
    return tj_object_add_section(writer, name, is_at_end ? SHT_FINI_ARRAY : SHT_INIT_ARRAY,
                                 WRITABLE);
}

/* The loader calls those at the end backwards. */
static void add_calls(ObjectWriter *writer, const StartupCall *calls, uint32_t count,
                      bool is_at_end)
{
    uint32_t section = 0;
    int32_t previous = 0;
    for (uint32_t i = 0; i < count; i++) {
        StartupCall call = calls[is_at_end ? count - 1 - i : i];
        int32_t priority = writer->is_plain || call.priority > DEFAULT_PRIORITY ? DEFAULT_PRIORITY
                           : call.priority < 0                                  ? 0
                                                                                : call.priority;
        if (!section || priority != previous)
            section = add_call_list(writer, is_at_end, priority);
        previous = priority;
        uint32_t offset = tj_bytes_append(writer->scratch, tj_object_bytes(writer, section), NULL,
                                          sizeof(Elf64_Addr));
        relocate(writer, section, writer->module->target->elf_address_relocation,
                 (DataAddress){offset, call.function, 0});
    }
}

/* Relative to the section, since a function that nothing needs has no symbol. */
static void add_frames(ObjectWriter *writer, const Image *image)
{
    UnwindFields fields = {0};
    *tj_object_bytes(writer, EH_FRAME) =
        tj_unwind_relative_table(writer->module, image, &fields, writer->scratch);
    for (uint32_t i = 0; i < fields.count; i++)
        relocate(writer, EH_FRAME, writer->module->target->elf_distance_relocation, fields.at[i]);
}

/* Linkers keep the note, and the C library then refuses a CPU below the level. */
static void add_cpu_note(ObjectWriter *writer)
{
    const Cpu *cpu = writer->module->cpu;
    if (!cpu->elf_property)
        return;
    const struct {
        Elf64_Nhdr header;
        char owner[4];
        uint32_t type, size_bytes, value, padding;
    } note = {{4, 16, NT_GNU_PROPERTY_TYPE_0}, "GNU", cpu->elf_property, 4,
              cpu->elf_property_value,         0};
    uint32_t section = tj_object_add_section(writer, ".note.gnu.property", SHT_NOTE, SHF_ALLOC);
    tj_bytes_append(writer->scratch, tj_object_bytes(writer, section), &note, sizeof note);
}

const uint8_t *tj_write_object(const Module *module, const Image *image, const Layout *layout,
                               bool is_plain, Arena *scratch, size_t *size_bytes)
{
    ObjectWriter writer = {module, layout, is_plain, scratch,
                           .spots = TJ_NEW_ZEROED(scratch, Spot, module->symbols.count)};
    if (layout->size_bytes[SECTION_CONSTANTS] + layout->size_bytes[SECTION_DATA] > INT32_MAX)
        tj_fail(module->diag, TJIT_ERR_RANGE, TJ_NO_SOURCE,
                "an object file holds at most 2 GiB of constants and globals; pass the largest as "
                "arguments");
    tj_object_add_fixed_sections(&writer);
    if (tj_failed(module->diag))
        return NULL;
    tj_bytes_append(scratch, tj_object_bytes(&writer, SECTION_CODE), image->code,
                    image->code_bytes);
    tj_object_find_spots(&writer);
    tj_object_add_symbols(&writer, image);
    relocate_code(&writer, image);
    if (module->thread_locals.count && !is_plain)
        relocate_accessors(&writer);
    add_data(&writer);
    add_frames(&writer, image);
    add_cpu_note(&writer);
    add_calls(&writer, module->constructors.at, module->constructors.count, false);
    add_calls(&writer, module->destructors.at, module->destructors.count, true);
    Bytes file = tj_object_join_sections(&writer);
    *size_bytes = file.count;
    return tj_failed(module->diag) ? NULL : file.at;
}
