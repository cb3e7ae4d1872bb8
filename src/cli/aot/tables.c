/* The tables that dynamic linkers, debuggers and unwinders read: the runner's, with the program's
 * entries added. See the System V gABI, chapter 5, and the Linux Standard Base, section 10.6. */
#include "cli/aot/link.h"

#include <stdlib.h>
#include <string.h>

static void copy_from_runner(Linker *linker, PartId part)
{
    unsigned section = linker->parts[part].number;
    put_in_part(linker, part, tj_elf_section_bytes(&linker->runner, section),
                linker->runner.sections[section].sh_size);
}

static void put_symbol(Linker *linker, PartId table, PartId names, Elf64_Sym symbol)
{
    symbol.st_name =
        put_string(&linker->parts[names].bytes, linker->symbols.names + symbol.st_name);
    put_in_part(linker, table, &symbol, sizeof symbol);
}

/* The runner finds the externals. They are listed, as weak, so that a program that links with the
 * library exports those that it defines. */
static void add_dynamic_symbols(Linker *linker)
{
    for (size_t i = 1; i < linker->symbols.count; i++) {
        Elf64_Sym symbol = place_symbol(linker, i);
        if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL)
            continue;
        if (ELF64_ST_BIND(symbol.st_info) == STB_GNU_UNIQUE)
            symbol.st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol.st_info));
        if (symbol.st_shndx == SHN_UNDEF)
            symbol = (Elf64_Sym){.st_name = symbol.st_name,
                                 .st_info = ELF64_ST_INFO(STB_WEAK, STT_NOTYPE)};
        put_symbol(linker, PART_DYNAMIC_SYMBOLS, PART_DYNAMIC_NAMES, symbol);
        put_in_part(linker, PART_VERSIONS, &(Elf64_Versym){VER_NDX_GLOBAL}, sizeof(Elf64_Versym));
    }
}

static uint32_t hash_name(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (unsigned char)*name;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static void write_hash_table(Linker *linker)
{
    const Buffer *table = &linker->parts[PART_DYNAMIC_SYMBOLS].bytes;
    const Elf64_Sym *symbols = (const Elf64_Sym *)table->at;
    uint32_t count = table->count / sizeof *symbols;
    uint32_t num_buckets = count | 1;
    put_in_part(linker, PART_HASH, (uint32_t[]){num_buckets, count}, 2 * sizeof(uint32_t));
    put_in_part(linker, PART_HASH, NULL, ((size_t)num_buckets + count) * sizeof(uint32_t));
    uint32_t *buckets = (uint32_t *)linker->parts[PART_HASH].bytes.at + 2;
    uint32_t *chains = buckets + num_buckets;
    for (uint32_t i = 1; i < count; i++) {
        const char *name = linker->parts[PART_DYNAMIC_NAMES].bytes.at + symbols[i].st_name;
        uint32_t *bucket = &buckets[hash_name(name) % num_buckets];
        chains[i] = *bucket;
        *bucket = i;
    }
}

/* An executable exports nothing, so that its `free` or `main` replaces no other, as in the JIT. */
void write_symbol_tables(Linker *linker)
{
    copy_from_runner(linker, PART_DYNAMIC_SYMBOLS);
    copy_from_runner(linker, PART_DYNAMIC_NAMES);
    copy_from_runner(linker, PART_VERSIONS);
    if (!linker->program->entry)
        add_dynamic_symbols(linker);
    write_hash_table(linker);
    Elf64_Shdr *header = &linker->parts[PART_SYMBOLS].header;
    header->sh_link = linker->parts[PART_NAMES].number;
    header->sh_entsize = sizeof(Elf64_Sym);
    for (size_t i = 0; i < linker->symbols.count; i++) {
        put_symbol(linker, PART_SYMBOLS, PART_NAMES, place_symbol(linker, i));
        if (ELF64_ST_BIND(linker->symbols.at[i].st_info) == STB_LOCAL)
            header->sh_info = i + 1;
    }
}

/* How both a common entry and a function's begin. */
typedef struct FrameRecord {
    uint32_t length; /* after this field; 0 at the table's end */
    uint32_t common; /* 0 in a common entry */
    int32_t code;    /* from this field */
} FrameRecord;

typedef struct FrameIndex {
    uint8_t encodings[4];
    int32_t frames; /* from this field */
    uint32_t count;
} FrameIndex;

/* Both count from the index's start. */
typedef struct IndexEntry {
    int32_t code, frame;
} IndexEntry;

static int compare_entries(const void *left, const void *right)
{
    int32_t a = ((const IndexEntry *)left)->code;
    int32_t b = ((const IndexEntry *)right)->code;
    return (a > b) - (a < b);
}

/* The runner's records follow the program's, and its code is then at another distance. */
void write_frames(Linker *linker)
{
    const Elf *runner = &linker->runner;
    const Elf64_Shdr *old = &runner->sections[tj_elf_find_section(runner, ".eh_frame")];
    const Buffer *frames = &linker->parts[PART_FRAMES].bytes;
    const Buffer *table = &linker->parts[PART_FRAME_INDEX].bytes;
    size_t first_moved = frames->count;
    Address moved = put_in_part(linker, PART_FRAMES, runner->bytes + old->sh_offset, old->sh_size);
    Address start = part_address(linker, PART_FRAMES) - part_address(linker, PART_FRAME_INDEX);
    put_in_part(linker, PART_FRAME_INDEX,
                tj_elf_section_bytes(runner, linker->parts[PART_FRAME_INDEX].number),
                sizeof(FrameIndex));
    for (size_t at = 0; at + sizeof(FrameRecord) <= frames->count;) {
        FrameRecord *record = (FrameRecord *)(frames->at + at);
        if (record->length && record->common) {
            if (at >= first_moved)
                record->code = (int32_t)(record->code + old->sh_addr - moved);
            IndexEntry entry = {(int32_t)(start + at + offsetof(FrameRecord, code) + record->code),
                                (int32_t)(start + at)};
            put_in_part(linker, PART_FRAME_INDEX, &entry, sizeof entry);
        }
        at += sizeof record->length + record->length;
    }
    FrameIndex *index = (FrameIndex *)table->at;
    index->frames = (int32_t)(start - offsetof(FrameIndex, frames));
    index->count = (table->count - sizeof *index) / sizeof(IndexEntry);
    qsort(index + 1, index->count, sizeof(IndexEntry), compare_entries);
}
