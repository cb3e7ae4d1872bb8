/* Views of the ELF files that the library and the build make, and buffers for a new one. */
#ifndef TJ_CLI_AOT_ELF_VIEW_H
#define TJ_CLI_AOT_ELF_VIEW_H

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
bool open_elf(Elf *elf, char *bytes, size_t size_bytes);
/* The number of the section with that name, or 0. */
unsigned find_section(const Elf *elf, const char *name);

static inline void *section_bytes(const Elf *elf, unsigned section)
{
    return elf->bytes + elf->sections[section].sh_offset;
}

typedef struct Symbols {
    const Elf64_Sym *at;
    size_t count;
    const char *names;
} Symbols;

Symbols symbols_of(const Elf *elf, const char *section);

typedef struct Buffer {
    char *at;
    size_t count, capacity;
} Buffer;

/* These return where the new bytes start. They are zeros if `bytes` is NULL. */
size_t put_bytes(Buffer *buffer, const void *bytes, size_t size_bytes);
size_t put_string(Buffer *buffer, const char *text);

static inline uint64_t align_up(uint64_t number, uint64_t power_of_two)
{
    return (number + power_of_two - 1) & ~(power_of_two - 1);
}

#endif
