/* An object file in the making, shared by the files that write it. */
#ifndef TJ_OBJECT_WRITER_H
#define TJ_OBJECT_WRITER_H

#include "object/elf_file.h"
#include "object/layout.h"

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

/* Where a symbol is in the file. */
typedef struct Spot {
    uint64_t offset;
    uint32_t section; /* or SHN_UNDEF */
    uint32_t elf_symbol;
} Spot;

typedef struct ObjectWriter {
    const Module *module;
    const Layout *layout;
    bool is_plain;
    Arena *scratch;
    TJ_ARRAY(ObjectSection) sections;
    Spot *spots; /* by SymbolId; no symbol is 0, so that stands for the code */
    uint32_t first_global;
    uint32_t first_label; /* those that Target.completing_kinds need, in the order of the code */
} ObjectWriter;

static inline Bytes *tj_object_bytes(const ObjectWriter *writer, uint32_t section)
{
    return &writer->sections.at[section].bytes;
}

static inline uint32_t tj_object_add_string(ObjectWriter *writer, const char *text)
{
    return tj_bytes_string(writer->scratch, tj_object_bytes(writer, STRTAB), text);
}

/* sections.c */
void tj_object_add_fixed_sections(ObjectWriter *writer);
/* Returns its number; 0, which is safe to write to, after an error. */
uint32_t tj_object_add_section(ObjectWriter *writer, const char *name, uint32_t type,
                               uint32_t flags);
/* Fills in `spots`, but for their ELF symbols. */
void tj_object_find_spots(ObjectWriter *writer);
/* The whole file. */
Bytes tj_object_join_sections(ObjectWriter *writer);

/* symbols.c */
uint32_t tj_object_add_elf_symbol(ObjectWriter *writer, Elf64_Sym entry);
/* Those that the layout needs, locals first. */
void tj_object_add_symbols(ObjectWriter *writer, const Image *image);

#endif
