/* Puts sections together into an ELF file with no program headers. */
#ifndef TJ_OBJECT_ELF_FILE_H
#define TJ_OBJECT_ELF_FILE_H

#include "base/bytes.h"
#include "target/target.h"

#include <elf.h>

typedef struct ElfFile {
    uint16_t type;
    const Target *target;
    uint16_t num_sections;
    uint16_t names;      /* the section that holds the sections' names */
    Elf64_Shdr *headers; /* offsets are filled in, and the sizes of those with contents */
    const Bytes *contents;
} ElfFile;

Bytes tj_elf_join(const ElfFile *elf, Arena *arena);

#endif
