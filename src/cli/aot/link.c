/* Lays the new file out and writes it. The parts are filled twice: once to learn their sizes, and
 * again when they have their addresses. */
#include "cli/aot/link.h"
#include "runtime/thread_local.h"

#include "base/system.h"
#include "cli/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum Segment { CODE, CONSTANTS, TABLES, DATA, NOT_LOADED } Segment;
typedef enum Origin { NEW, FROM_OBJECT, FROM_RUNNER } Origin;

static const struct {
    const char *name;
    Segment segment;
    Origin origin;
    uint32_t type; /* of a new one that is not SHT_PROGBITS */
} part_kinds[NUM_PARTS] = {
    [PART_CODE] = {".text", CODE, FROM_OBJECT, 0},
    [PART_STUBS] = {".tjit.stubs", CODE, NEW, 0},
    [PART_SLOTS] = {".tjit.slots", CONSTANTS, NEW, 0},
    [PART_CONSTRUCTORS] = {".init_array", CONSTANTS, FROM_OBJECT, 0},
    [PART_DESTRUCTORS] = {".fini_array", CONSTANTS, FROM_OBJECT, 0},
    [PART_CONSTANTS] = {".data.rel.ro", CONSTANTS, FROM_OBJECT, 0},
    [PART_INTERPRETER] = {".interp", TABLES, NEW, 0},
    [PART_CPU_NOTE] = {".note.gnu.property", TABLES, FROM_OBJECT, 0},
    [PART_HASH] = {".hash", TABLES, FROM_RUNNER, 0},
    [PART_DYNAMIC_SYMBOLS] = {".dynsym", TABLES, FROM_RUNNER, 0},
    [PART_DYNAMIC_NAMES] = {".dynstr", TABLES, FROM_RUNNER, 0},
    [PART_VERSIONS] = {".gnu.version", TABLES, FROM_RUNNER, 0},
    [PART_FRAME_INDEX] = {".eh_frame_hdr", TABLES, FROM_RUNNER, 0},
    [PART_FRAMES] = {".eh_frame", TABLES, FROM_OBJECT, 0},
    [PART_BINDINGS] = {".tjit.bindings", TABLES, NEW, 0},
    [PART_STRINGS] = {".tjit.strings", TABLES, NEW, 0},
    [PART_DATA] = {".data", DATA, FROM_OBJECT, 0},
    [PART_ZEROS] = {".bss", DATA, FROM_OBJECT, 0},
    [PART_SYMBOLS] = {".symtab", NOT_LOADED, NEW, SHT_SYMTAB},
    [PART_NAMES] = {".strtab", NOT_LOADED, NEW, SHT_STRTAB},
    [PART_SECTION_NAMES] = {".shstrtab", NOT_LOADED, FROM_RUNNER, 0},
};

static const struct {
    uint32_t access, section_flags;
} segment_kinds[] = {
    [CODE] = {PF_R | PF_X, SHF_ALLOC | SHF_EXECINSTR},
    [CONSTANTS] = {PF_R | PF_W, SHF_ALLOC | SHF_WRITE},
    [TABLES] = {PF_R, SHF_ALLOC},
    [DATA] = {PF_R | PF_W, SHF_ALLOC | SHF_WRITE},
    [NOT_LOADED] = {0, 0},
};

typedef struct Layout {
    Elf64_Phdr segments[NOT_LOADED];
    uint64_t end_offset;
    unsigned num_sections;
} Layout;

static bool is_runner(const Elf *runner)
{
    unsigned manifest = tj_elf_find_section(runner, MANIFEST_SECTION);
    for (PartId id = 0; id < NUM_PARTS; id++)
        if (part_kinds[id].origin == FROM_RUNNER &&
            !tj_elf_find_section(runner, part_kinds[id].name))
            return false;
    return runner->sections[manifest].sh_size == sizeof(Manifest) &&
           strcmp(tj_elf_section_bytes(runner, manifest), tjit_version()) == 0;
}

static void read_runner(Elf *runner, const char *target)
{
    char *folder = realpath("/proc/self/exe", NULL);
    if (!folder)
        fail("cannot find this command's folder without /proc; use --emit=obj");
    *strrchr(folder, '/') = 0;
    char *path = format_text("%s/../lib/tjit/%s.runner", folder, target);
    if (access(path, R_OK) != 0)
        fail("'%s' is missing; build mlir-tjit where %s-linux-gnu-gcc is installed, or use "
             "--emit=obj",
             path, target);
    Input file = read_input(path);
    if (!tj_elf_open(runner, file.text, file.length) || !is_runner(runner))
        fail("'%s' is damaged or from another version; install mlir-tjit again", path);
    free(path);
    free(folder);
}

static Elf64_Phdr *runner_segments(const Linker *linker)
{
    return (Elf64_Phdr *)(linker->runner.bytes + linker->runner.header->e_phoff);
}

/* A part that the runner has keeps its number, which other sections refer to. */
static void choose_parts(Linker *linker, Layout *layout)
{
    const Elf *object = &linker->program->object;
    layout->num_sections = linker->runner.header->e_shnum;
    for (PartId id = 0; id < NUM_PARTS; id++) {
        Part *part = &linker->parts[id];
        if (part_kinds[id].origin == FROM_RUNNER) {
            part->number = tj_elf_find_section(&linker->runner, part_kinds[id].name);
            part->header = linker->runner.sections[part->number];
            continue;
        }
        part->number = layout->num_sections++;
        part->header =
            (Elf64_Shdr){.sh_type = part_kinds[id].type ? part_kinds[id].type : SHT_PROGBITS,
                         .sh_addralign = STUB_BYTES};
        /* An executable checks the CPU itself, with a better message than the note would get. */
        if (part_kinds[id].origin == FROM_OBJECT &&
            !(id == PART_CPU_NOTE && linker->program->entry))
            part->in_object = tj_elf_find_section(object, part_kinds[id].name);
        if (part->in_object)
            part->header = object->sections[part->in_object];
        if (id == PART_CONSTRUCTORS || id == PART_DESTRUCTORS) /* the runner calls them */
            part->header.sh_type = SHT_PROGBITS;
        part->header.sh_flags = segment_kinds[part_kinds[id].segment].section_flags;
    }
}

static Address add_string(Linker *linker, const char *text)
{
    return text ? put_in_part(linker, PART_STRINGS, text, strlen(text) + 1) : 0;
}

static Range add_strings(Linker *linker, const char *const *texts, size_t count)
{
    Address start = put_in_part(linker, PART_STRINGS, NULL, 0);
    for (size_t i = 0; i < count; i++)
        add_string(linker, texts[i]);
    return (Range){start, put_in_part(linker, PART_STRINGS, NULL, 0) - start};
}

static Address address_of(const Linker *linker, const char *prefix, const char *name)
{
    for (size_t i = linker->symbols.count; i--;) {
        const char *text = linker->symbols.names + linker->symbols.at[i].st_name;
        if (strncmp(text, prefix, strlen(prefix)) == 0 && strcmp(text + strlen(prefix), name) == 0)
            return place_symbol(linker, i).st_value;
    }
    return 0;
}

/* Threads keep their copies of a library's thread-locals, so it stays for when it is opened again.
 */
static Elf64_Xword library_flags(const Linker *linker)
{
    return address_of(linker, "", THREAD_DESCRIPTORS) ? DF_1_NODELETE : 0;
}

static void describe_entry(Linker *linker, const Entry *entry)
{
    Manifest *manifest = &linker->manifest;
    const tjit_function *function = entry->function;
    const char *interpreter = linker->program->target->linking->interpreter;
    put_string(&linker->parts[PART_INTERPRETER].bytes, interpreter);
    manifest->call = address_of(linker, "_mlir_", entry->name);
    manifest->entry = add_string(linker, entry->name);
    manifest->source_name = add_string(linker, entry->program_name);
    manifest->asked_result = add_string(linker, entry->asked_result);
    manifest->types = put_in_part(linker, PART_STRINGS, function->params, function->num_params);
    put_in_part(linker, PART_STRINGS, function->results, function->num_results);
    manifest->num_params = function->num_params;
    manifest->num_results = function->num_results;
    manifest->spellings =
        add_strings(linker, function->spellings, function->num_params + function->num_results)
            .start;
    manifest->profile_file = add_string(linker, entry->options->profile);
    manifest->profile = entry->options->profile ? address_of(linker, "", TJIT_PROFILE_SYMBOL) : 0;
    manifest->place = entry->locate().place;
}

static Range range_of(const Linker *linker, PartId first, PartId last)
{
    Address start = part_address(linker, first);
    return (Range){start, part_address(linker, last) + linker->parts[last].bytes.count - start};
}

static void write_manifest(Linker *linker)
{
    const CompiledProgram *program = linker->program;
    Manifest *manifest = &linker->manifest;
    snprintf(manifest->version, sizeof manifest->version, "%s", tjit_version());
    manifest->cpu = add_string(linker, program->cpu);
    manifest->bindings = range_of(linker, PART_BINDINGS, PART_BINDINGS);
    manifest->constants = range_of(linker, PART_SLOTS, PART_CONSTANTS);
    manifest->constructors = range_of(linker, PART_CONSTRUCTORS, PART_CONSTRUCTORS);
    manifest->destructors = range_of(linker, PART_DESTRUCTORS, PART_DESTRUCTORS);
    manifest->libraries = add_strings(linker, program->libraries.at, program->libraries.count);
    if (program->entry)
        describe_entry(linker, program->entry);
}

/* Tools take a section by its name, so the runner's gives way to the program's. */
static void name_sections(Linker *linker)
{
    const Elf *runner = &linker->runner;
    Part *table = &linker->parts[PART_SECTION_NAMES];
    put_bytes(&table->bytes, tj_elf_section_bytes(runner, table->number),
              runner->sections[table->number].sh_size);
    for (PartId id = 0; id < NUM_PARTS; id++) {
        const char *name = part_kinds[id].name;
        if (part_kinds[id].origin == FROM_RUNNER)
            continue;
        bool is_plain = part_kinds[id].origin == NEW || id == PART_CODE || id == PART_FRAMES ||
                        linker->parts[id].header.sh_type == SHT_NOTE;
        size_t start = put_bytes(&table->bytes, ".tjit", strlen(".tjit"));
        size_t plain_start = put_string(&table->bytes, name);
        linker->parts[id].header.sh_name = is_plain ? plain_start : start;
        if (is_plain && tj_elf_find_section(runner, name))
            ((Elf64_Shdr *)linker->sections.at)[tj_elf_find_section(runner, name)].sh_name = start;
    }
}

static void fill_parts(Linker *linker)
{
    for (PartId id = 0; id < NUM_PARTS; id++)
        linker->parts[id].bytes.count = 0;
    relocate_object(linker);
    write_symbol_tables(linker);
    write_frames(linker);
    write_manifest(linker);
    name_sections(linker);
}

static uint64_t segment_alignment(const Linker *linker)
{
    uint64_t align_bytes = linker->program->target->linking->page_bytes;
    for (PartId id = 0; id < NUM_PARTS; id++)
        if (linker->parts[id].header.sh_addralign > align_bytes)
            align_bytes = linker->parts[id].header.sh_addralign;
    return align_bytes;
}

/* A segment starts on a page of its own, at the same place in it as in the file. */
static void place_parts(Linker *linker, Layout *layout)
{
    uint64_t align_bytes = segment_alignment(linker);
    uint64_t offset = linker->runner.size_bytes;
    Address end = 0;
    for (unsigned i = 0; i < linker->runner.header->e_phnum; i++)
        if (runner_segments(linker)[i].p_type == PT_LOAD)
            end = runner_segments(linker)[i].p_vaddr + runner_segments(linker)[i].p_memsz;
    for (PartId id = 0; id < NUM_PARTS; id++) {
        Elf64_Shdr *header = &linker->parts[id].header;
        Segment kind = part_kinds[id].segment;
        header->sh_offset = offset = align_up(offset, header->sh_addralign);
        if (header->sh_type != SHT_NOBITS)
            offset += header->sh_size = linker->parts[id].bytes.count;
        if (kind == NOT_LOADED)
            continue;
        Elf64_Phdr *segment = &layout->segments[kind];
        if (!segment->p_type) {
            Address start = align_up(end, align_bytes) + header->sh_offset % align_bytes;
            *segment = (Elf64_Phdr){
                PT_LOAD,    segment_kinds[kind].access, header->sh_offset, start, start, 0, 0,
                align_bytes};
        }
        header->sh_addr = segment->p_vaddr + header->sh_offset - segment->p_offset;
        end = header->sh_addr + header->sh_size;
        segment->p_filesz = offset - segment->p_offset;
        segment->p_memsz = end - segment->p_vaddr;
    }
    layout->end_offset = align_up(offset, sizeof(Address));
    linker->is_placed = true;
}

static Elf64_Phdr segment_over(uint32_t type, const Elf64_Shdr *section)
{
    return (Elf64_Phdr){type,
                        PF_R,
                        section->sh_offset,
                        section->sh_addr,
                        section->sh_addr,
                        section->sh_size,
                        section->sh_size,
                        section->sh_addralign};
}

/* The runner's notes are overwritten with its tables, and would not hold for the program. */
static void write_segment_headers(Linker *linker, const Layout *layout)
{
    Elf64_Ehdr *header = linker->runner.header;
    Elf64_Phdr *old = runner_segments(linker);
    Elf64_Phdr *all = resize(NULL, (header->e_phnum + NOT_LOADED + 2) * sizeof *all);
    Elf64_Phdr *next = all;
    if (linker->program->entry) {
        next++; /* for the headers' own */
        *next++ = segment_over(PT_INTERP, &linker->parts[PART_INTERPRETER].header);
    }
    for (unsigned i = 0; i < header->e_phnum; i++)
        if (old[i].p_type == PT_LOAD)
            *next++ = old[i];
    for (Segment kind = 0; kind < NOT_LOADED; kind++)
        if (layout->segments[kind].p_memsz)
            *next++ = layout->segments[kind];
    for (unsigned i = 0; i < header->e_phnum; i++) {
        uint32_t type = old[i].p_type;
        if (type == PT_GNU_EH_FRAME)
            *next++ = segment_over(type, &linker->parts[PART_FRAME_INDEX].header);
        else if (type != PT_LOAD && type != PT_NOTE && type != PT_GNU_PROPERTY)
            *next++ = old[i];
    }
    if (linker->parts[PART_CPU_NOTE].in_object) {
        *next++ = segment_over(PT_NOTE, &linker->parts[PART_CPU_NOTE].header);
        *next++ = segment_over(PT_GNU_PROPERTY, &linker->parts[PART_CPU_NOTE].header);
    }
    header->e_phnum = (Elf64_Half)(next - all);
    Elf64_Shdr table = {.sh_offset = header->e_phoff,
                        .sh_addr = header->e_phoff,
                        .sh_size = header->e_phnum * sizeof *all,
                        .sh_addralign = sizeof(Address)};
    if (linker->program->entry)
        *all = segment_over(PT_PHDR, &table);
    else
        header->e_entry = 0;
    memcpy(old, all, table.sh_size);
    free(all);
}

/* The static linker leaves spare entries after the last. */
static void update_dynamic_section(Linker *linker)
{
    Elf64_Dyn *entry =
        tj_elf_section_bytes(&linker->runner, tj_elf_find_section(&linker->runner, ".dynamic"));
    for (; entry->d_tag != DT_NULL; entry++) {
        Elf64_Xword *value = &entry->d_un.d_val;
        switch (entry->d_tag) {
        case DT_HASH: *value = part_address(linker, PART_HASH); break;
        case DT_SYMTAB: *value = part_address(linker, PART_DYNAMIC_SYMBOLS); break;
        case DT_STRTAB: *value = part_address(linker, PART_DYNAMIC_NAMES); break;
        case DT_STRSZ: *value = linker->parts[PART_DYNAMIC_NAMES].bytes.count; break;
        case DT_VERSYM: *value = part_address(linker, PART_VERSIONS); break;
        case DT_FLAGS_1: *value |= linker->program->entry ? DF_1_PIE : library_flags(linker); break;
        }
    }
    if (linker->program->entry)
        entry->d_tag = DT_DEBUG;
}

static void write_at(FILE *output, uint64_t offset, const void *bytes, size_t size_bytes)
{
    for (uint64_t at = (uint64_t)ftell(output); at < offset; at++)
        putc(0, output);
    if (size_bytes)
        fwrite(bytes, 1, size_bytes, output);
}

static void write_file(Linker *linker, const Layout *layout, FILE *output)
{
    const Elf *runner = &linker->runner;
    Elf64_Shdr *sections = (Elf64_Shdr *)linker->sections.at;
    memcpy(tj_elf_section_bytes(runner, tj_elf_find_section(runner, MANIFEST_SECTION)),
           &linker->manifest, sizeof(Manifest));
    update_dynamic_section(linker);
    write_segment_headers(linker, layout);
    for (unsigned i = 0; i < runner->header->e_shnum; i++)
        if (sections[i].sh_type == SHT_NOTE)
            sections[i] = (Elf64_Shdr){0};
    runner->header->e_shoff = layout->end_offset;
    runner->header->e_shnum = layout->num_sections;
    write_at(output, 0, runner->bytes, runner->size_bytes);
    for (const Part *part = linker->parts; part < linker->parts + NUM_PARTS; part++) {
        sections[part->number] = part->header;
        write_at(output, part->header.sh_offset, part->bytes.at, part->bytes.count);
    }
    write_at(output, layout->end_offset, sections, linker->sections.count);
}

void link_program(const CompiledProgram *program, FILE *output)
{
    Linker linker = {.program = program, .symbols = tj_elf_symbols(&program->object, ".symtab")};
    Layout layout = {0};
    read_runner(&linker.runner, program->target->name);
    choose_parts(&linker, &layout);
    put_bytes(&linker.sections, NULL, layout.num_sections * sizeof(Elf64_Shdr));
    memcpy(linker.sections.at, linker.runner.sections,
           linker.runner.header->e_shnum * sizeof(Elf64_Shdr));
    fill_parts(&linker);
    place_parts(&linker, &layout);
    fill_parts(&linker);
    write_file(&linker, &layout, output);
    for (PartId id = 0; id < NUM_PARTS; id++)
        free(linker.parts[id].bytes.at);
    free(linker.sections.at);
    free(linker.runner.bytes);
}
