/* The format is the System V gABI's. The file is position-independent, so it links into programs
 * and shared libraries alike. For that, what it exports is protected unless it is weak: the code
 * assumes that no other definition replaces its own. */
#include "exec/object.h"

#include "debug/unwind.h"
#include "exec/elf_file.h"
#include "store/cpu.h"

#include <stdio.h>
#include <string.h>

#define FEATURES_SYMBOL "tjit.needs"

/* The sections that every file has. Those with symbols are Layout's own. */
enum { EH_FRAME = NUM_SECTIONS, SYMTAB, STRTAB, STACK_NOTE, NUM_FIXED_SECTIONS };
enum { WRITABLE = SHF_ALLOC | SHF_WRITE };

typedef struct ObjectSection {
    const char *name;
    uint32_t type, flags;
    Bytes bytes, relocations;
    uint64_t size_bytes;  /* of the globals in it */
    uint32_t align_bytes; /* the most that those moved to it need */
} ObjectSection;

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

/* Where a symbol is in the file. */
typedef struct Spot {
    uint64_t offset;
    uint32_t section; /* or SHN_UNDEF */
    uint32_t elf_symbol;
} Spot;

typedef struct Writer {
    const Module *module;
    const Layout *layout;
    bool is_plain;
    Arena *scratch;
    TJ_ARRAY(ObjectSection) sections;
    Spot *spots; /* by SymbolId; no symbol is 0, so that stands for the code */
    uint32_t first_global;
} Writer;

static Bytes *bytes_of(const Writer *writer, uint32_t section)
{
    return &writer->sections.at[section].bytes;
}

/* Returns its number; 0, which is safe to write to, after an error. */
static uint32_t add_section(Writer *writer, const char *name, uint32_t type, uint32_t flags)
{
    ObjectSection section = {tj_arena_string(writer->scratch, name, strlen(name)), type,
                             .flags = flags};
    return section.name && TJ_PUSH(writer->scratch, writer->sections, section)
               ? writer->sections.count - 1
               : 0;
}

static void move_to_section(Writer *writer, SymbolId id, uint32_t number)
{
    const Data *data = writer->module->symbols.at[id].data;
    ObjectSection *section = &writer->sections.at[number];
    writer->spots[id] = (Spot){tj_align_up(section->size_bytes, data->align_bytes), number, 0};
    section->size_bytes = writer->spots[id].offset + data->size_bytes;
    if (data->align_bytes > section->align_bytes)
        section->align_bytes = data->align_bytes;
}

/* Gives thread-locals, and the globals of named sections, the homes that a linker expects. */
static void move_special_data(Writer *writer)
{
    const Module *module = writer->module;
    for (uint32_t i = 0; i < module->sections.count; i++) {
        SymbolId id = module->sections.at[i];
        move_to_section(writer, id,
                        add_section(writer, module->symbols.at[id].name, SHT_PROGBITS,
                                    WRITABLE | SHF_GNU_RETAIN));
    }
    if (!module->thread_locals.count)
        return;
    uint32_t values = add_section(writer, ".tdata", SHT_PROGBITS, WRITABLE | SHF_TLS);
    uint32_t zeros = add_section(writer, ".tbss", SHT_NOBITS, WRITABLE | SHF_TLS);
    for (uint32_t i = 0; i < module->thread_locals.count; i++) {
        const ThreadLocalUse *use = &module->thread_locals.at[i];
        const Symbol *variable = &module->symbols.at[use->variable];
        if (variable->kind == SYMBOL_DATA)
            move_to_section(writer, use->variable,
                            variable->data->bytes || variable->data->num_addresses ? values
                                                                                   : zeros);
        Bytes *code = bytes_of(writer, SECTION_CODE);
        const ThreadAccessor *accessor = &module->target->thread_accessor;
        tj_bytes_append(writer->scratch, code, NULL, (0 - code->count) % STUB_BYTES);
        writer->spots[use->accessor] =
            (Spot){tj_bytes_append(writer->scratch, code, accessor->code, accessor->code_bytes),
                   SECTION_CODE, 0};
    }
}

static void find_spots(Writer *writer)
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

static uint32_t add_string(Writer *writer, const char *text)
{
    return tj_bytes_string(writer->scratch, bytes_of(writer, STRTAB), text);
}

static uint32_t add_elf_symbol(Writer *writer, Elf64_Sym entry)
{
    return tj_bytes_append(writer->scratch, bytes_of(writer, SYMTAB), &entry, sizeof entry) /
           sizeof entry;
}

static bool is_thread_local(const Writer *writer, SymbolId id)
{
    return writer->module->symbols.at[writer->layout->places[id].base].flags & SYMBOL_THREAD_LOCAL;
}

/* A plain object is a whole program. It keeps to itself what only the system's linker could share,
 * and STB_GNU_UNIQUE marks what a library's copy must replace even in an executable. */
static unsigned binding_of(const Writer *writer, SymbolId id)
{
    const Symbol *symbol = &writer->module->symbols.at[id];
    if (writer->spots[id].section == SHN_UNDEF)
        return symbol->flags & SYMBOL_OPTIONAL ? STB_WEAK : STB_GLOBAL;
    if (writer->is_plain && tj_symbol_is_unique(symbol))
        return STB_GNU_UNIQUE;
    if (!tj_symbol_is_exported(symbol) || symbol->flags & SYMBOL_PRIVATE ||
        (writer->is_plain && (symbol->flags & SYMBOL_HIDDEN || is_thread_local(writer, id))))
        return STB_LOCAL;
    return symbol->flags & SYMBOL_WEAK ? STB_WEAK : STB_GLOBAL;
}

static unsigned visibility_of(const Symbol *symbol, unsigned binding, bool is_defined)
{
    if (binding == STB_LOCAL)
        return STV_DEFAULT;
    if (symbol->flags & (SYMBOL_HIDDEN | SYMBOL_SECTION_END) || tj_is_module_handle(symbol))
        return STV_HIDDEN;
    return is_defined && (binding == STB_GLOBAL || symbol->flags & SYMBOL_PROTECTED) ? STV_PROTECTED
                                                                                     : STV_DEFAULT;
}

static unsigned type_of(const Writer *writer, SymbolId id)
{
    uint32_t section = writer->spots[id].section;
    if (!writer->is_plain && is_thread_local(writer, id))
        return STT_TLS;
    return section == SHN_UNDEF ? STT_NOTYPE : section == SECTION_CODE ? STT_FUNC : STT_OBJECT;
}

static void add_symbol(Writer *writer, SymbolId id)
{
    const Placement *place = &writer->layout->places[id];
    const Symbol *symbol = &writer->module->symbols.at[place->section ? id : place->base];
    Spot *spot = &writer->spots[id];
    unsigned binding = binding_of(writer, id);
    Elf64_Sym entry = {
        .st_name = add_string(writer, symbol->name),
        .st_info = ELF64_ST_INFO(binding, type_of(writer, id)),
        .st_other = visibility_of(symbol, binding, spot->section != SHN_UNDEF),
        .st_shndx = spot->section,
        .st_value = spot->offset,
        .st_size = symbol->kind == SYMBOL_DATA ? symbol->data->size_bytes : symbol->code_bytes,
    };
    if (symbol->flags & SYMBOL_COMMON && spot->section == SECTION_ZEROS &&
        symbol->kind == SYMBOL_DATA && !writer->is_plain) {
        entry.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT);
        entry.st_shndx = SHN_COMMON;
        entry.st_value = symbol->data->align_bytes;
    }
    /* Binding it lazily would lose scalable arguments, or run NEON code in streaming mode. */
    if (symbol->mode && writer->module->target->elf_machine == EM_AARCH64)
        entry.st_other |= STO_AARCH64_VARIANT_PCS;
    spot->elf_symbol = add_elf_symbol(writer, entry);
}

/* A symbol such as "tjit.needs+sve+sme" tells a linker what the code needs beyond its CPU level. */
static void add_features(Writer *writer)
{
    if (!writer->module->features)
        return;
    char name[sizeof FEATURES_SYMBOL + MAX_FEATURES_TEXT];
    tj_spell_features(stpcpy(name, FEATURES_SYMBOL), writer->module->features);
    add_elf_symbol(writer, (Elf64_Sym){.st_name = add_string(writer, name), .st_shndx = SHN_ABS});
}

static void add_symbols(Writer *writer)
{
    const Layout *layout = writer->layout;
    add_string(writer, "");
    add_elf_symbol(writer, (Elf64_Sym){0});
    writer->spots[0].elf_symbol =
        add_elf_symbol(writer, (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                                           .st_shndx = SECTION_CODE});
    add_features(writer);
    for (int is_global = 0; is_global < 2; is_global++) {
        writer->first_global = bytes_of(writer, SYMTAB)->count / sizeof(Elf64_Sym);
        for (uint32_t i = 0; i < layout->num_needed; i++)
            if ((binding_of(writer, layout->needed[i]) != STB_LOCAL) == is_global)
                add_symbol(writer, layout->needed[i]);
    }
}

static void add_relocation(Writer *writer, uint32_t section, Elf64_Rela entry)
{
    tj_bytes_append(writer->scratch, &writer->sections.at[section].relocations, &entry,
                    sizeof entry);
}

static void relocate(Writer *writer, uint32_t section, uint32_t type, DataAddress field)
{
    field = tj_final_address(writer->module, field);
    add_relocation(writer, section,
                   (Elf64_Rela){field.offset,
                                ELF64_R_INFO(writer->spots[field.symbol].elf_symbol, type),
                                field.addend});
}

static uint32_t relocation_type(const Writer *writer, const Relocation *relocation)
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

static void relocate_code(Writer *writer, const Image *image)
{
    for (uint32_t i = 0; i < image->relocations.count; i++) {
        const Relocation *relocation = &image->relocations.at[i];
        uint32_t type = relocation_type(writer, relocation);
        if (!type)
            tj_fail(writer->module->diag, TJIT_ERR_INTERNAL, TJ_NO_SOURCE,
                    "ELF cannot express a relocation");
        relocate(writer, SECTION_CODE, type,
                 (DataAddress){relocation->at, relocation->symbol, relocation->addend});
    }
}

static void relocate_accessors(Writer *writer)
{
    const Module *module = writer->module;
    const ThreadAccessor *accessor = &module->target->thread_accessor;
    uint32_t helper =
        !accessor->helper
            ? 0
            : add_elf_symbol(writer, (Elf64_Sym){.st_name = add_string(writer, accessor->helper),
                                                 .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)});
    for (uint32_t i = 0; i < module->thread_locals.count; i++) {
        const ThreadLocalUse *use = &module->thread_locals.at[i];
        for (const struct AccessorRelocation *hole = accessor->relocations; hole->type; hole++) {
            uint32_t symbol = hole->is_of_helper ? helper : writer->spots[use->variable].elf_symbol;
            add_relocation(writer, SECTION_CODE,
                           (Elf64_Rela){writer->spots[use->accessor].offset + hole->at,
                                        ELF64_R_INFO(symbol, hole->type), hole->addend});
        }
    }
}

static void add_data(Writer *writer)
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
            memcpy(bytes_of(writer, spot.section)->at + spot.offset, data->bytes, data->size_bytes);
        for (uint32_t k = 0; k < data->num_addresses; k++) {
            DataAddress field = data->addresses[k];
            field.offset += spot.offset;
            relocate(writer, spot.section, writer->module->target->elf_address_relocation, field);
        }
    }
}

/* A linker sorts the lists of all objects by the number in their names. */
static uint32_t add_call_list(Writer *writer, bool is_at_end, int32_t priority)
{
    char name[32];
    (void)snprintf(name, sizeof name, priority == DEFAULT_PRIORITY ? "%s" : "%s.%05d",
                   is_at_end ? ".fini_array" : ".init_array", priority);
    return add_section(writer, name, is_at_end ? SHT_FINI_ARRAY : SHT_INIT_ARRAY, WRITABLE);
}

/* The loader calls those at the end backwards. */
static void add_calls(Writer *writer, const StartupCall *calls, uint32_t count, bool is_at_end)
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
        uint32_t offset =
            tj_bytes_append(writer->scratch, bytes_of(writer, section), NULL, sizeof(Elf64_Addr));
        relocate(writer, section, writer->module->target->elf_address_relocation,
                 (DataAddress){offset, call.function, 0});
    }
}

/* Relative to the section, since a function that nothing needs has no symbol. */
static void add_frames(Writer *writer, const Image *image)
{
    UnwindFields fields = {0};
    *bytes_of(writer, EH_FRAME) =
        tj_unwind_relative_table(writer->module, image, &fields, writer->scratch);
    for (uint32_t i = 0; i < fields.count; i++)
        relocate(writer, EH_FRAME, writer->module->target->elf_distance_relocation, fields.at[i]);
}

/* Linkers keep the note, and the C library then refuses a CPU below the level (System V AMD64 ABI,
 * section 5.3). No other level has such a mark. */
static void add_cpu_note(Writer *writer)
{
    static const struct {
        Elf64_Nhdr header;
        char owner[4];
        uint32_t type, size_bytes, levels, padding;
    } note = {{4, 16, NT_GNU_PROPERTY_TYPE_0}, "GNU", GNU_PROPERTY_X86_ISA_1_NEEDED, 4,
              GNU_PROPERTY_X86_ISA_1_V3,       0};
    if (strcmp(tj_store_cpu(writer->module->store), "x86-64-v3") != 0)
        return;
    uint32_t section = add_section(writer, ".note.gnu.property", SHT_NOTE, SHF_ALLOC);
    tj_bytes_append(writer->scratch, bytes_of(writer, section), &note, sizeof note);
}

static Elf64_Shdr section_header(Writer *writer, uint32_t number)
{
    const ObjectSection *section = &writer->sections.at[number];
    Elf64_Shdr header = {.sh_name = add_string(writer, section->name),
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

static Elf64_Shdr relocations_header(Writer *writer, uint32_t number)
{
    uint32_t name =
        tj_bytes_append(writer->scratch, bytes_of(writer, STRTAB), ".rela", strlen(".rela"));
    add_string(writer, writer->sections.at[number].name);
    return (Elf64_Shdr){.sh_name = name,
                        .sh_type = SHT_RELA,
                        .sh_flags = SHF_INFO_LINK,
                        .sh_link = SYMTAB,
                        .sh_info = number,
                        .sh_addralign = 8,
                        .sh_entsize = sizeof(Elf64_Rela)};
}

static Bytes join_sections(Writer *writer)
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
        contents[number] = *bytes_of(writer, number);
    ElfFile elf = {ET_REL,  writer->module->target->elf_machine, (uint16_t)count, STRTAB, headers,
                   contents};
    return tj_elf_join(&elf, writer->scratch);
}

const uint8_t *tj_write_object(const Module *module, const Image *image, const Layout *layout,
                               bool is_plain, Arena *scratch, size_t *size_bytes)
{
    Writer writer = {module, layout, is_plain, scratch,
                     .spots = TJ_NEW_ZEROED(scratch, Spot, module->symbols.count)};
    for (size_t i = 0; i < NUM_FIXED_SECTIONS; i++)
        TJ_PUSH(scratch, writer.sections, fixed_sections[i]);
    if (tj_failed(module->diag))
        return NULL;
    tj_bytes_append(scratch, bytes_of(&writer, SECTION_CODE), image->code, image->code_bytes);
    find_spots(&writer);
    add_symbols(&writer);
    relocate_code(&writer, image);
    if (module->thread_locals.count && !is_plain)
        relocate_accessors(&writer);
    add_data(&writer);
    add_frames(&writer, image);
    add_cpu_note(&writer);
    add_calls(&writer, module->constructors.at, module->constructors.count, false);
    add_calls(&writer, module->destructors.at, module->destructors.count, true);
    Bytes file = join_sections(&writer);
    *size_bytes = file.count;
    return tj_failed(module->diag) ? NULL : file.at;
}
