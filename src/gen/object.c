/* Reads the ELF object of a batch of trials (System V ABI, chapter 4). */
#include "gen/object.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

typedef struct Object {
    const Arch *arch;
    const char *bytes;
    const Elf64_Shdr *sections;
    unsigned num_sections;
    const Elf64_Sym *symbols;
    size_t num_symbols;
    const char *names;
    Buffer relocations; /* Elf64_Rela: of the trials' section, by offset */
} Object;

/* Read-only bytes of the object that a draft has copied. */
typedef struct Constant {
    const char *source;
    size_t at;
} Constant;

static const Elf64_Shdr *relocations_of(const Object *o, unsigned section)
{
    for (unsigned i = 0; i < o->num_sections; i++)
        if (o->sections[i].sh_type == SHT_RELA && o->sections[i].sh_info == section)
            return &o->sections[i];
    return NULL;
}

static bool set_kind(const Arch *arch, uint32_t type, Hole *hole)
{
    if (arch->plain_relocation)
        type = arch->plain_relocation(type);
    const HoleKind *kind = tj_kind_of_relocation(arch->target, type);
    if (kind) {
        hole->kind = (uint8_t)(kind - arch->target->hole_kinds);
        hole->source = kind->elf_relocation == type ? HOLE_SYMBOL : HOLE_SYMBOL_SLOT;
    }
    return kind != NULL;
}

static uint32_t add_name(Draft *draft, const char *name)
{
    size_t at = 0;
    while (at < draft->names.size && strcmp(draft->names.at + at, name) != 0)
        at += strlen(draft->names.at + at) + 1;
    if (at == draft->names.size)
        tj_buffer_add(&draft->names, name, strlen(name) + 1);
    return (uint32_t)at;
}

static size_t add_constant(Draft *draft, Buffer *copied, const char *source, size_t size_bytes,
                           size_t align_bytes)
{
    for (size_t i = 0; i < BUFFER_COUNT(*copied, Constant); i++)
        if (BUFFER_ITEMS(*copied, Constant)[i].source == source)
            return BUFFER_ITEMS(*copied, Constant)[i].at;
    while ((size_t)1 << draft->data_align_log2 < align_bytes)
        draft->data_align_log2++;
    tj_buffer_align(&draft->data, align_bytes ? align_bytes : 1);
    Constant constant = {source, draft->data.size};
    tj_buffer_add(copied, &constant, sizeof constant);
    tj_buffer_add(&draft->data, source, size_bytes);
    return constant.at;
}

/* A pool of equal-sized constants is shared by the whole batch, so only one entry is taken. */
static void refer_to_data(const Object *o, const Elf64_Sym *symbol, Draft *draft, Buffer *copied,
                          Hole *hole)
{
    const Elf64_Shdr *section = &o->sections[symbol->st_shndx];
    if (section->sh_flags & (SHF_WRITE | SHF_EXECINSTR) || hole->source == HOLE_SYMBOL_SLOT ||
        relocations_of(o, symbol->st_shndx)) {
        draft->error = "it needs a variable, a table of addresses or a recursive function";
        return;
    }
    size_t start = 0;
    size_t size_bytes = section->sh_size;
    if ((section->sh_flags & (SHF_MERGE | SHF_STRINGS)) == SHF_MERGE) {
        bool is_named = ELF64_ST_TYPE(symbol->st_info) != STT_SECTION;
        size_bytes = section->sh_entsize;
        start = (is_named ? symbol->st_value : (size_t)hole->addend) / size_bytes * size_bytes;
    }
    size_t align_bytes = section->sh_entsize > 1 ? section->sh_entsize : section->sh_addralign;
    size_t at =
        add_constant(draft, copied, o->bytes + section->sh_offset + start, size_bytes, align_bytes);
    hole->source = HOLE_DATA;
    hole->addend += (int32_t)(at + symbol->st_value - start);
}

static size_t first_relocation_from(const Object *o, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = BUFFER_COUNT(o->relocations, Elf64_Rela); low < high;) {
        size_t middle = (low + high) / 2;
        if (BUFFER_ITEMS(o->relocations, Elf64_Rela)[middle].r_offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool completes(const Object *o, const Elf64_Rela *relocation)
{
    const Target *target = o->arch->target;
    return tj_kind_completes(target,
                             tj_kind_of_relocation(target, ELF64_R_TYPE(relocation->r_info)));
}

/* LLVM may put these anywhere in the function, and share one `high` among them. */
static void add_completing_holes(const Object *o, const Elf64_Sym *function, Hole high,
                                 Draft *draft)
{
    uint64_t start = function->st_value;
    size_t end = first_relocation_from(o, start + function->st_size);
    for (size_t i = first_relocation_from(o, start); i < end; i++) {
        const Elf64_Rela *relocation = &BUFFER_ITEMS(o->relocations, Elf64_Rela)[i];
        if (o->symbols[ELF64_R_SYM(relocation->r_info)].st_value != start + high.at ||
            !completes(o, relocation))
            continue;
        Hole low = high;
        set_kind(o->arch, ELF64_R_TYPE(relocation->r_info), &low);
        low.source = high.source;
        low.at = (uint32_t)(relocation->r_offset - start);
        low.addend += (int32_t)(low.at - high.at);
        tj_buffer_add(&draft->holes, &low, sizeof low);
    }
}

static void read_function(const Object *o, const Elf64_Sym *function, Draft *draft)
{
    uint64_t start = function->st_value;
    tj_buffer_add(&draft->code, o->bytes + o->sections[function->st_shndx].sh_offset + start,
                  function->st_size);
    Buffer copied = {0};
    size_t end = first_relocation_from(o, start + function->st_size);
    for (size_t i = first_relocation_from(o, start); i < end; i++) {
        const Elf64_Rela *relocation = &BUFFER_ITEMS(o->relocations, Elf64_Rela)[i];
        const Elf64_Sym *symbol = &o->symbols[ELF64_R_SYM(relocation->r_info)];
        Hole hole = {.at = (uint32_t)(relocation->r_offset - start),
                     .addend = (int32_t)relocation->r_addend};
        if (ELF64_R_TYPE(relocation->r_info) == 0) {
            draft->starts_early = hole.at != 0;
            continue;
        }
        if (completes(o, relocation))
            continue;
        if (!set_kind(o->arch, ELF64_R_TYPE(relocation->r_info), &hole))
            draft->error = "it needs a kind of relocation that templates lack";
        else if (symbol->st_shndx == SHN_UNDEF)
            hole.name = add_name(draft, o->names + symbol->st_name);
        else
            refer_to_data(o, symbol, draft, &copied, &hole);
        tj_buffer_add(&draft->holes, &hole, sizeof hole);
        if (o->arch->target->completing_kinds)
            add_completing_holes(o, function, hole, draft);
    }
    if (BUFFER_COUNT(draft->holes, Hole) > UINT16_MAX)
        draft->error = "it has more than 65535 holes";
    tj_buffer_free(&copied);
}

static int compare_offsets(const void *left, const void *right)
{
    const Elf64_Rela *a = left;
    const Elf64_Rela *b = right;
    return (a->r_offset > b->r_offset) - (a->r_offset < b->r_offset);
}

static void sort_relocations(Object *o, unsigned section)
{
    const Elf64_Shdr *table = relocations_of(o, section);
    tj_buffer_add(&o->relocations, table ? o->bytes + table->sh_offset : NULL,
                  table ? table->sh_size : 0);
    qsort(o->relocations.at, BUFFER_COUNT(o->relocations, Elf64_Rela), sizeof(Elf64_Rela),
          compare_offsets);
}

void tj_gen_read_object(const Arch *arch, const void *object, Trial **trials)
{
    const Elf64_Ehdr *header = object;
    Object o = {.arch = arch, .bytes = object, .num_sections = header->e_shnum};
    o.sections = (const void *)(o.bytes + header->e_shoff);
    for (unsigned i = 0; i < o.num_sections; i++) {
        if (o.sections[i].sh_type != SHT_SYMTAB)
            continue;
        o.symbols = (const void *)(o.bytes + o.sections[i].sh_offset);
        o.num_symbols = o.sections[i].sh_size / sizeof(Elf64_Sym);
        o.names = o.bytes + o.sections[o.sections[i].sh_link].sh_offset;
    }
    for (size_t i = 0; i < o.num_symbols; i++) {
        const char *name = o.names + o.symbols[i].st_name;
        if (strncmp(name, TRIAL_PREFIX, strlen(TRIAL_PREFIX)) != 0)
            continue;
        if (!o.relocations.at)
            sort_relocations(&o, o.symbols[i].st_shndx);
        size_t index = strtoul(name + strlen(TRIAL_PREFIX), NULL, 10);
        read_function(&o, &o.symbols[i], &trials[index]->draft);
    }
    tj_buffer_free(&o.relocations);
}
