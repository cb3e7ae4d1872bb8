/* Views of the ELF files that the library and the build make. */
#ifndef TJ_OBJECT_ELF_VIEW_H
#define TJ_OBJECT_ELF_VIEW_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Elf {
    char *bytes;
    size_t size_bytes;
    Elf64_Ehdr *header;
    Elf64_Shdr *sections;
} Elf;

/* False unless it is an ELF file whose tables and sections lie within its bytes. */
bool tj_elf_open(Elf *elf, char *bytes, size_t size_bytes);
/* The number of the section with that name, or 0. */
unsigned tj_elf_find_section(const Elf *elf, const char *name);

static inline void *tj_elf_section_bytes(const Elf *elf, unsigned section)
{
    return elf->bytes + elf->sections[section].sh_offset;
}

typedef struct ElfSymbols {
    const Elf64_Sym *at;
    size_t count;
    const char *names;
} ElfSymbols;

ElfSymbols tj_elf_symbols(const Elf *elf, const char *section);

#endif
