/* Finds the sections and symbols of a 64-bit ELF file that is in memory. */
#include "object/elf_view.h"

#include <string.h>

static bool lies_within(const Elf *elf, uint64_t offset, uint64_t size_bytes)
{
    return offset <= elf->size_bytes && size_bytes <= elf->size_bytes - offset;
}

bool tj_elf_open(Elf *elf, char *bytes, size_t size_bytes)
{
    Elf64_Ehdr *header = (Elf64_Ehdr *)bytes;
    *elf = (Elf){.bytes = bytes, .size_bytes = size_bytes, .header = header};
    if (size_bytes < sizeof *header || memcmp(bytes, ELFMAG, SELFMAG) != 0 ||
        !lies_within(elf, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)) ||
        !lies_within(elf, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return false;
    elf->sections = (Elf64_Shdr *)(bytes + header->e_shoff);
    for (unsigned i = 0; i < header->e_shnum; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (section->sh_type != SHT_NOBITS &&
            !lies_within(elf, section->sh_offset, section->sh_size))
            return false;
    }
    return header->e_shstrndx < header->e_shnum;
}

unsigned tj_elf_find_section(const Elf *elf, const char *name)
{
    const char *names = tj_elf_section_bytes(elf, elf->header->e_shstrndx);
    for (unsigned i = 1; i < elf->header->e_shnum; i++)
        if (strcmp(names + elf->sections[i].sh_name, name) == 0)
            return i;
    return 0;
}

ElfSymbols tj_elf_symbols(const Elf *elf, const char *section)
{
    unsigned number = tj_elf_find_section(elf, section);
    const Elf64_Shdr *header = &elf->sections[number];
    return (ElfSymbols){tj_elf_section_bytes(elf, number), header->sh_size / sizeof(Elf64_Sym),
                        tj_elf_section_bytes(elf, header->sh_link)};
}
