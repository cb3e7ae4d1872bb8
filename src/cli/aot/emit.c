/* Writes an object, a shared library or an executable, and the header that goes with it. */
#include "cli/aot/emit.h"

#include "cli/aot/aliases.h"
#include "cli/aot/header.h"
#include "cli/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* With the features that the object says it needs, as in "generic+sve". */
static const char *cpu_needed(const Elf *object, const char *level)
{
    static const char prefix[] = "tjit.needs";
    ElfSymbols symbols = tj_elf_symbols(object, ".symtab");
    for (size_t i = 0; i < symbols.count; i++) {
        const char *name = symbols.names + symbols.at[i].st_name;
        if (symbols.at[i].st_shndx == SHN_ABS && strncmp(name, prefix, strlen(prefix)) == 0) {
            char *cpu = format_text("%s%s", level, name + strlen(prefix));
            keep_forever(cpu);
            return cpu;
        }
    }
    return level;
}

CompiledProgram describe_program(const Flags *flags, const tjit_context *context, Buffer *object,
                                 const Entry *entry)
{
    CompiledProgram program = {
        .target = tj_target_named(flags->target), .libraries = flags->libraries, .entry = entry};
    if (!tj_elf_open(&program.object, object->at, object->count))
        fail("the program's object file is damaged, which is a bug in mlir-tjit");
    if (!entry)
        add_aliases(&program.object, object);
    program.cpu = cpu_needed(&program.object, tjit_context_cpu(context));
    return program;
}

static bool is_ours_or_absent(const char *path)
{
    char start[sizeof HEADER_MARK] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return true;
    bool is_ours = fgets(start, sizeof start, file) && strcmp(start, HEADER_MARK) == 0;
    fclose(file);
    return is_ours;
}

/* Beside the output, under its name. NULL where that would do harm. */
static char *usual_header(const char *output)
{
    if (is_stream(output))
        return NULL;
    const char *dot = strrchr(basename(output), '.');
    char *path =
        format_text("%.*s.h", (int)(dot ? (size_t)(dot - output) : strlen(output)), output);
    keep_forever(path);
    if (strcmp(path, output) != 0 && is_ours_or_absent(path))
        return path;
    warn("leaving '%s', which is not one of mlir-tjit's headers; name another with --header", path);
    return NULL;
}

void protect_source(const char *path, const char *source)
{
    struct stat a;
    struct stat b;
    if (stat(path, &a) == 0 && stat(source, &b) == 0 && a.st_dev == b.st_dev &&
        a.st_ino == b.st_ino)
        fail("'%s' is the program's source; write to another file", path);
}

void emit_program(const CompiledProgram *program, const Flags *flags, const tjit_module *module,
                  const char *source_name)
{
    const char *header = flags->header;
    if (!header && flags->emit != EMIT_EXECUTABLE)
        header = usual_header(flags->output_file);
    /* The output is renamed last, so that whatever fails, it is as it was. */
    Draft drafts[2];
    Draft *draft = drafts;
    if (header && *header) {
        protect_source(header, source_name);
        start_draft(draft, header, false);
        write_header(draft++->stream, program, module, source_name);
    }
    protect_source(flags->output_file, source_name);
    start_draft(draft, flags->output_file, flags->emit != EMIT_OBJECT);
    if (flags->emit == EMIT_OBJECT)
        fwrite(program->object.bytes, 1, program->object.size_bytes, draft->stream);
    else
        link_program(program, draft->stream);
    publish_drafts(drafts, (size_t)(draft + 1 - drafts));
}
