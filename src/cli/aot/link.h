/* Joins an object file to its target's runner, which makes an executable or a shared library.
 *
 *   | the runner | code, stubs | slots, constants | tables | data, zeros |
 *
 * Each is a segment. The runner's symbol tables move among the new ones, and the room that they
 * leave after the file's header holds the new segments' headers. */
#ifndef TJ_CLI_AOT_LINK_H
#define TJ_CLI_AOT_LINK_H

#include "cli/aot/buffer.h"
#include "cli/run/entry.h"
#include "cli/runner/manifest.h"
#include "object/elf_view.h"
#include "target/targets.h"

#include <stdio.h>

typedef struct CompiledProgram {
    const Target *target;
    const char *cpu;
    Elf object;
    Strings libraries;
    const Entry *entry; /* NULL for a shared library */
} CompiledProgram;

/* Ends the command at a fault. */
void link_program(const CompiledProgram *program, FILE *output);

/* The rest is shared by the files that do so. */

/* The new sections, in the order of the file. */
typedef enum PartId {
    PART_CODE,
    PART_STUBS,
    PART_SLOTS,
    PART_CONSTRUCTORS,
    PART_DESTRUCTORS,
    PART_CONSTANTS,
    PART_INTERPRETER,
    PART_CPU_NOTE,
    PART_HASH,
    PART_DYNAMIC_SYMBOLS,
    PART_DYNAMIC_NAMES,
    PART_VERSIONS,
    PART_FRAME_INDEX,
    PART_FRAMES,
    PART_BINDINGS,
    PART_STRINGS,
    PART_DATA,
    PART_ZEROS,
    PART_SYMBOLS,
    PART_NAMES,
    PART_SECTION_NAMES,
    NUM_PARTS
} PartId;

typedef struct Part {
    Buffer bytes;
    Elf64_Shdr header;
    unsigned number;    /* in the new file */
    unsigned in_object; /* the number of the section that it comes from, or 0 */
} Part;

typedef struct Linker {
    const CompiledProgram *program;
    Elf runner;
    ElfSymbols symbols; /* the object's */
    Part parts[NUM_PARTS];
    Buffer sections; /* the headers of all */
    Manifest manifest;
    bool is_placed; /* the parts have their addresses */
} Linker;

static inline Address part_address(const Linker *linker, PartId part)
{
    return linker->parts[part].header.sh_addr;
}

/* Returns the address that the bytes will have. */
static inline Address put_in_part(Linker *linker, PartId part, const void *bytes, size_t size_bytes)
{
    return part_address(linker, part) + put_bytes(&linker->parts[part].bytes, bytes, size_bytes);
}

/* As it is in the new file, but for its name. */
Elf64_Sym place_symbol(const Linker *linker, size_t index);

/* In this order, they fill the parts, to sizes that do not depend on any address. */
void relocate_object(Linker *linker);
void write_symbol_tables(Linker *linker);
void write_frames(Linker *linker);

#endif
