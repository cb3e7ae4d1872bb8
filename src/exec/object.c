/* The format is the System V gABI's. The file is position-independent, so it links into programs
 * and shared libraries alike. For that, what it exports is protected: the code assumes that no
 * other definition replaces its own. */
#include "exec/object.h"

#include "debug/unwind.h"
#include "exec/elf_file.h"
#include "store/cpu.h"

#include <string.h>

#define FEATURES_SYMBOL "tjit.needs"

/* Section numbers. Those with symbols are Layout's own, and RELA + n relocates section n. */
enum {
    INIT_ARRAY = NUM_SECTIONS,
    FINI_ARRAY,
    EH_FRAME,
    RELA = EH_FRAME,
    SYMTAB = RELA + EH_FRAME + 1,
    STRTAB,
    STACK_NOTE,
    CPU_NOTE, /* last, as it may be left out */
    NUM_HEADERS
};

typedef struct SectionKind {
    char name[20];
    uint32_t type, flags;
} SectionKind;

static const SectionKind section_kinds[NUM_HEADERS] = {
    [SECTION_CODE] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
    [SECTION_CONSTANTS] = {".data.rel.ro", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    [SECTION_DATA] = {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    [SECTION_ZEROS] = {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE},
    [INIT_ARRAY] = {".init_array", SHT_INIT_ARRAY, SHF_ALLOC | SHF_WRITE},
    [FINI_ARRAY] = {".fini_array", SHT_FINI_ARRAY, SHF_ALLOC | SHF_WRITE},
    [EH_FRAME] = {".eh_frame", SHT_PROGBITS, SHF_ALLOC},
    [RELA + SECTION_CODE] = {".rela.text", SHT_RELA, SHF_INFO_LINK},
    [RELA + SECTION_CONSTANTS] = {".rela.data.rel.ro", SHT_RELA, SHF_INFO_LINK},
    [RELA + SECTION_DATA] = {".rela.data", SHT_RELA, SHF_INFO_LINK},
    [RELA + INIT_ARRAY] = {".rela.init_array", SHT_RELA, SHF_INFO_LINK},
    [RELA + FINI_ARRAY] = {".rela.fini_array", SHT_RELA, SHF_INFO_LINK},
    [RELA + EH_FRAME] = {".rela.eh_frame", SHT_RELA, SHF_INFO_LINK},
    [SYMTAB] = {".symtab", SHT_SYMTAB, 0},
    [STRTAB] = {".strtab", SHT_STRTAB, 0},
    [STACK_NOTE] = {".note.GNU-stack", SHT_PROGBITS, 0},
    [CPU_NOTE] = {".note.gnu.property", SHT_NOTE, SHF_ALLOC},
};

typedef struct Writer {
    const Module *module;
    const Layout *layout;
    Arena *scratch;
    Bytes sections[NUM_HEADERS];
    uint32_t *elf_symbols; /* by SymbolId */
    uint32_t first_global;
} Writer;

static uint32_t add_string(Writer *writer, const char *text)
{
    return tj_bytes_string(writer->scratch, &writer->sections[STRTAB], text);
}

static uint32_t num_elf_symbols(const Writer *writer)
{
    return writer->sections[SYMTAB].count / sizeof(Elf64_Sym);
}

static bool is_global(const Writer *writer, SymbolId id)
{
    const Symbol *symbol = &writer->module->symbols.at[id];
    return writer->layout->places[id].section == SECTION_NONE ||
           (tj_symbol_is_exported(symbol) && !(symbol->flags & SYMBOL_PRIVATE));
}

static void add_symbol(Writer *writer, SymbolId id)
{
    const Placement *place = &writer->layout->places[id];
    const Symbol *symbol = &writer->module->symbols.at[place->section ? id : place->base];
    unsigned binding = !is_global(writer, id)            ? STB_LOCAL
                       : symbol->flags & SYMBOL_OPTIONAL ? STB_WEAK
                                                         : STB_GLOBAL;
    unsigned type = place->section == SECTION_CODE ? STT_FUNC : STT_OBJECT;
    Elf64_Sym entry = {
        .st_name = add_string(writer, symbol->name),
        .st_info = ELF64_ST_INFO(binding, place->section ? type : STT_NOTYPE),
        .st_other = place->section && binding != STB_LOCAL ? STV_PROTECTED : STV_DEFAULT,
        .st_shndx = place->section,
        .st_value = place->offset,
        .st_size = symbol->kind == SYMBOL_DATA ? symbol->data->size_bytes : symbol->code_bytes,
    };
    /* Binding it lazily would lose scalable arguments, or run NEON code in streaming mode. */
    if (symbol->mode && writer->module->target->elf_machine == EM_AARCH64)
        entry.st_other |= STO_AARCH64_VARIANT_PCS;
    writer->elf_symbols[id] = num_elf_symbols(writer);
    tj_bytes_append(writer->scratch, &writer->sections[SYMTAB], &entry, sizeof entry);
}

/* A symbol such as "tjit.needs+sve+sme" tells a linker what the code needs beyond its CPU level. */
static void add_features(Writer *writer)
{
    if (!writer->module->features)
        return;
    char name[sizeof FEATURES_SYMBOL + MAX_FEATURES_TEXT];
    tj_spell_features(stpcpy(name, FEATURES_SYMBOL), writer->module->features);
    Elf64_Sym entry = {.st_name = add_string(writer, name), .st_shndx = SHN_ABS};
    tj_bytes_append(writer->scratch, &writer->sections[SYMTAB], &entry, sizeof entry);
}

static void add_symbols(Writer *writer, bool global)
{
    for (uint32_t i = 0; i < writer->layout->num_needed; i++)
        if (is_global(writer, writer->layout->needed[i]) == global)
            add_symbol(writer, writer->layout->needed[i]);
}

static void relocate(Writer *writer, unsigned section, uint64_t offset, uint32_t type, SymbolId id,
                     int64_t addend)
{
    Elf64_Rela entry = {offset, ELF64_R_INFO(writer->elf_symbols[id], type), addend};
    tj_bytes_append(writer->scratch, &writer->sections[RELA + section], &entry, sizeof entry);
}

static uint32_t relocation_type(const Writer *writer, const Relocation *relocation)
{
    const Target *target = writer->module->target;
    const HoleKind *kind = &target->hole_kinds[relocation->kind];
    if (relocation->through_slot)
        return kind->elf_slot_relocation;
    bool is_external = writer->layout->places[relocation->symbol].section == SECTION_NONE;
    return is_external && target->elf_stub_relocation ? target->elf_stub_relocation
                                                      : kind->elf_relocation;
}

static void add_code(Writer *writer, const Image *image)
{
    const Module *module = writer->module;
    tj_bytes_append(writer->scratch, &writer->sections[SECTION_CODE], image->code,
                    image->code_bytes);
    for (uint32_t i = 0; i < image->relocations.count; i++) {
        const Relocation *relocation = &image->relocations.at[i];
        uint32_t type = relocation_type(writer, relocation);
        if (!type)
            tj_fail(module->diag, TJIT_ERR_INTERNAL, TJ_NO_SOURCE,
                    "ELF cannot express a relocation");
        relocate(writer, SECTION_CODE, relocation->at, type, relocation->symbol,
                 relocation->addend);
    }
}

static void add_data(Writer *writer)
{
    const Layout *layout = writer->layout;
    for (unsigned section = SECTION_CONSTANTS; section <= SECTION_DATA; section++)
        tj_bytes_append(writer->scratch, &writer->sections[section], NULL,
                        layout->size_bytes[section]);
    for (uint32_t i = 0; i < layout->num_needed && !tj_failed(writer->module->diag); i++) {
        const Symbol *symbol = &writer->module->symbols.at[layout->needed[i]];
        if (symbol->kind != SYMBOL_DATA)
            continue;
        const Placement *place = &layout->places[layout->needed[i]];
        const Data *data = symbol->data;
        if (data->bytes && data->size_bytes)
            memcpy(writer->sections[place->section].at + place->offset, data->bytes,
                   data->size_bytes);
        for (uint32_t k = 0; k < data->num_addresses; k++)
            relocate(writer, place->section, place->offset + data->addresses[k].offset,
                     writer->module->target->elf_address_relocation, data->addresses[k].symbol,
                     data->addresses[k].addend);
    }
}

static void add_call(Writer *writer, unsigned section, SymbolId function)
{
    uint32_t offset =
        tj_bytes_append(writer->scratch, &writer->sections[section], NULL, sizeof(Elf64_Addr));
    relocate(writer, section, offset, writer->module->target->elf_address_relocation, function, 0);
}

/* Relative to the section, since a function that nothing needs has no symbol. */
static void add_frames(Writer *writer, const Image *image)
{
    const Module *module = writer->module;
    uint32_t *fields = TJ_NEW(writer->scratch, uint32_t, image->frames.count);
    if (!fields)
        return;
    writer->sections[EH_FRAME] = tj_unwind_relative_table(module, image, fields, writer->scratch);
    for (uint32_t i = 0; i < image->frames.count; i++)
        relocate(writer, EH_FRAME, fields[i], module->target->elf_distance_relocation, 0,
                 module->symbols.at[image->frames.at[i].symbol].code_offset);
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
    if (strcmp(tj_store_cpu(writer->module->store), "x86-64-v3") == 0)
        tj_bytes_append(writer->scratch, &writer->sections[CPU_NOTE], &note, sizeof note);
}

static Elf64_Shdr section_header(Writer *writer, unsigned section)
{
    const SectionKind *kind = &section_kinds[section];
    Elf64_Shdr header = {.sh_name = add_string(writer, kind->name),
                         .sh_type = kind->type,
                         .sh_flags = kind->flags,
                         .sh_addralign = section < NUM_SECTIONS ? writer->layout->align_bytes : 8};
    if (kind->type == SHT_RELA) {
        header.sh_link = SYMTAB;
        header.sh_info = section - RELA;
        header.sh_entsize = sizeof(Elf64_Rela);
    } else if (kind->type == SHT_SYMTAB) {
        header.sh_link = STRTAB;
        header.sh_info = writer->first_global;
        header.sh_entsize = sizeof(Elf64_Sym);
    }
    return header;
}

static Bytes join_sections(Writer *writer)
{
    Elf64_Shdr headers[NUM_HEADERS] = {0};
    for (unsigned section = 0; section < NUM_HEADERS; section++)
        if (section_kinds[section].type)
            headers[section] = section_header(writer, section);
    headers[SECTION_ZEROS].sh_size = writer->layout->size_bytes[SECTION_ZEROS];
    unsigned count = writer->sections[CPU_NOTE].count ? NUM_HEADERS : CPU_NOTE;
    ElfFile elf = {ET_REL,          writer->module->target->elf_machine, count, STRTAB, headers,
                   writer->sections};
    return tj_elf_join(&elf, writer->scratch);
}

const uint8_t *tj_write_object(const Module *module, const Image *image, const Layout *layout,
                               Arena *scratch, size_t *size_bytes)
{
    Writer writer = {.module = module,
                     .layout = layout,
                     .scratch = scratch,
                     .elf_symbols = TJ_NEW_ZEROED(scratch, uint32_t, module->symbols.count)};
    if (!writer.elf_symbols)
        return NULL;
    add_string(&writer, "");
    tj_bytes_append(scratch, &writer.sections[SYMTAB], NULL, sizeof(Elf64_Sym));
    writer.elf_symbols[0] = num_elf_symbols(&writer); /* no SymbolId is 0: it stands for the code */
    Elf64_Sym code = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = SECTION_CODE};
    tj_bytes_append(scratch, &writer.sections[SYMTAB], &code, sizeof code);
    add_features(&writer);
    add_symbols(&writer, false);
    writer.first_global = num_elf_symbols(&writer);
    add_symbols(&writer, true);
    add_code(&writer, image);
    add_data(&writer);
    add_frames(&writer, image);
    add_cpu_note(&writer);
    for (uint32_t i = 0; i < module->constructors.count; i++)
        add_call(&writer, INIT_ARRAY, module->constructors.at[i]);
    for (uint32_t i = module->destructors.count; i--;) /* the loader calls these backwards */
        add_call(&writer, FINI_ARRAY, module->destructors.at[i]);
    Bytes file = join_sections(&writer);
    *size_bytes = file.count;
    return tj_failed(module->diag) ? NULL : file.at;
}
