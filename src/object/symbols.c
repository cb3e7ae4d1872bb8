/* An object file's symbol table. The file links into programs and shared libraries alike, so what
 * it exports is protected unless it is weak: the code assumes that no other definition replaces its
 * own. */
#include "object/writer.h"

#define FEATURES_SYMBOL "tjit.needs"

uint32_t tj_object_add_elf_symbol(ObjectWriter *writer, Elf64_Sym entry)
{
    return tj_bytes_append(writer->scratch, tj_object_bytes(writer, SYMTAB), &entry, sizeof entry) /
           sizeof entry;
}

static bool is_thread_local(const ObjectWriter *writer, SymbolId id)
{
    return writer->module->symbols.at[writer->layout->places[id].base].flags & SYMBOL_THREAD_LOCAL;
}

/* A plain object is a whole program. It keeps to itself what only the system's linker could share,
 * and STB_GNU_UNIQUE marks what a library's copy must replace even in an executable. */
static unsigned binding_of(const ObjectWriter *writer, SymbolId id)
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

static unsigned type_of(const ObjectWriter *writer, SymbolId id)
{
    uint32_t section = writer->spots[id].section;
    if (!writer->is_plain && is_thread_local(writer, id))
        return STT_TLS;
    return section == SHN_UNDEF ? STT_NOTYPE : section == SECTION_CODE ? STT_FUNC : STT_OBJECT;
}

static void add_symbol(ObjectWriter *writer, SymbolId id)
{
    const Placement *place = &writer->layout->places[id];
    const Symbol *symbol = &writer->module->symbols.at[place->section ? id : place->base];
    Spot *spot = &writer->spots[id];
    unsigned binding = binding_of(writer, id);
    Elf64_Sym entry = {
        .st_name = tj_object_add_string(writer, symbol->name),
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
    if (symbol->mode)
        entry.st_other |= writer->module->target->elf_mode_mark;
    spot->elf_symbol = tj_object_add_elf_symbol(writer, entry);
}

/* A symbol such as "tjit.needs+sve+sme" tells a linker what the code needs beyond its CPU level. */
static void add_features(ObjectWriter *writer)
{
    if (!writer->module->features)
        return;
    char name[sizeof FEATURES_SYMBOL + MAX_FEATURES_TEXT];
    tj_spell_features(writer->module->target->cpus, stpcpy(name, FEATURES_SYMBOL),
                      writer->module->features);
    tj_object_add_elf_symbol(
        writer, (Elf64_Sym){.st_name = tj_object_add_string(writer, name), .st_shndx = SHN_ABS});
}

static void add_labels(ObjectWriter *writer, const Image *image)
{
    const Target *target = writer->module->target;
    const Relocation *relocations = image->relocations.at;
    uint32_t name = tj_object_add_string(writer, ".Lhigh");
    writer->first_label = tj_object_bytes(writer, SYMTAB)->count / sizeof(Elf64_Sym);
    for (uint32_t i = 1; i < image->relocations.count; i++)
        if (tj_kind_completes(target, &target->hole_kinds[relocations[i].kind]) &&
            !tj_kind_completes(target, &target->hole_kinds[relocations[i - 1].kind]))
            tj_object_add_elf_symbol(writer, (Elf64_Sym){.st_name = name,
                                                         .st_shndx = SECTION_CODE,
                                                         .st_value = relocations[i - 1].at});
}

void tj_object_add_symbols(ObjectWriter *writer, const Image *image)
{
    const Layout *layout = writer->layout;
    tj_object_add_string(writer, "");
    tj_object_add_elf_symbol(writer, (Elf64_Sym){0});
    writer->spots[0].elf_symbol = tj_object_add_elf_symbol(
        writer,
        (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = SECTION_CODE});
    add_features(writer);
    if (writer->module->target->completing_kinds)
        add_labels(writer, image);
    for (int is_global = 0; is_global < 2; is_global++) {
        writer->first_global = tj_object_bytes(writer, SYMTAB)->count / sizeof(Elf64_Sym);
        for (uint32_t i = 0; i < layout->num_needed; i++)
            if ((binding_of(writer, layout->needed[i]) != STB_LOCAL) == is_global)
                add_symbol(writer, layout->needed[i]);
    }
}
