/* The file's header, the section headers, then each section's contents. */
#include "object/elf_file.h"

#include <string.h>

enum { CONTENT_ALIGN_BYTES = 64 };

Bytes tj_elf_join(const ElfFile *elf, Arena *arena)
{
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = elf->type,
        .e_machine = elf->target->elf_machine,
        .e_flags = elf->target->elf_flags,
        .e_version = EV_CURRENT,
        .e_shoff = sizeof header,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = elf->num_sections,
        .e_shstrndx = elf->names,
    };
    size_t table_bytes = elf->num_sections * sizeof(Elf64_Shdr);
    Bytes file = {0};
    tj_bytes_append(arena, &file, &header, sizeof header);
    tj_bytes_append(arena, &file, NULL, table_bytes);
    for (unsigned section = 1; section < elf->num_sections; section++) {
        const Bytes *bytes = &elf->contents[section];
        tj_bytes_append(arena, &file, NULL, (0 - file.count) % CONTENT_ALIGN_BYTES);
        elf->headers[section].sh_offset = tj_bytes_append(arena, &file, bytes->at, bytes->count);
        if (elf->headers[section].sh_type != SHT_NOBITS)
            elf->headers[section].sh_size = bytes->count;
    }
    if (!tj_failed(arena->diag))
        memcpy(file.at + sizeof header, elf->headers, table_bytes);
    return file;
}
