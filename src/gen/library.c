/* Builds, merges and describes template libraries. */
#include "gen/library.h"

#include "gen/generate.h"
#include "gen/serve/serve.h"
#include "gen/show.h"
#include "store/check.h"
#include "store/record.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int tj_gen_complain(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)fputs("mlir-tjit-gen: error: ", stderr);
    (void)vfprintf(stderr, format, args);
    (void)fputc('\n', stderr);
    va_end(args);
    return 1;
}

typedef struct Source {
    const char *path;
    const Cpu *cpu;
} Source;

static void on_error(void *user, const char *key, const char *reason)
{
    const Source *source = user;
    const char *level = source->cpu->library;
    if (key)
        tj_gen_complain("%s: no template for '%s' on %s: %s", source->path, key, level, reason);
    else if (strncmp(reason, source->path, strlen(source->path)) == 0)
        tj_gen_complain("%s", reason);
    else
        tj_gen_complain("%s: for %s: %s", source->path, level, reason);
}

static bool compile_source(const char *path, const char *text, bool as_reference, PackWriter *out)
{
    Source source = {path, out->cpu};
    GenerateOptions options = {
        .cpu = out->cpu, .as_reference = as_reference, .on_error = on_error, .user = &source};
    MlirContext context = tj_gen_context_create();
    bool ok = tj_gen_templates_from_source(context, path, text, &options, out);
    mlirContextDestroy(context);
    return ok;
}

static bool copy_pack(const char *path, const Buffer *file, PackWriter *out)
{
    const Pack *pack = (const void *)file->at;
    const char *fault = tj_pack_check(pack, file->size);
    if (fault)
        return !tj_gen_complain("cannot use %s: %s", path, fault);
    if (tj_cpu_of_pack(pack) != out->cpu)
        return !tj_gen_complain("%s is for another CPU level: say --cpu=%s", path,
                                tj_cpu_of_pack(pack)->library);
    for (const PackEntry *e = tj_pack_next(pack, NULL); e; e = tj_pack_next(pack, e))
        tj_pack_writer_copy(out, e);
    return true;
}

static bool add_input(const char *path, bool as_reference, PackWriter *out)
{
    Buffer file = {0};
    bool ok = tj_gen_read_file(path, &file);
    if (!ok)
        tj_gen_complain("cannot read %s: %s", path, strerror(errno));
    else if (strncmp(file.at, TJ_PACK_MAGIC, strlen(TJ_PACK_MAGIC)) == 0)
        ok = copy_pack(path, &file, out);
    else if (file.at[0] == RECORD_MAGIC[0])
        ok = tj_add_records(&file, out) || !tj_gen_complain("cannot use %s: it is damaged", path);
    else
        ok = compile_source(path, file.at, as_reference, out);
    tj_buffer_free(&file);
    return ok;
}

static Pack *finish(PackWriter *writer, bool ok)
{
    Pack *pack = tj_pack_writer_finish(writer);
    if (ok)
        return pack;
    free(pack);
    return NULL;
}

/* NULL after an error. */
static Pack *load(const LibraryInputs *inputs)
{
    PackWriter writer = {.cpu = inputs->cpu};
    bool ok = true;
    for (size_t i = 0; i < inputs->num_paths; i++)
        ok &= add_input(inputs->paths[i], inputs->as_reference, &writer);
    const PackEntry *twice = tj_pack_writer_conflict(&writer);
    if (twice)
        ok = !tj_gen_complain("the key '%.*s' has two different definitions", (int)twice->key_bytes,
                              twice->key);
    return finish(&writer, ok);
}

int tj_gen_write_library(const LibraryInputs *inputs, const char *output)
{
    Pack *pack = load(inputs);
    int status = !pack;
    if (pack && !tj_gen_write_file(output, pack, pack->size_bytes))
        status = tj_gen_complain("cannot write %s: %s", output, strerror(errno));
    free(pack);
    return status;
}

/* The runtime has it linked in; the generator, which is built first, has a copy beside it. */
static Pack *load_builtin_and_store(const LibraryInputs *inputs)
{
    Buffer path = {0};
    char *self = realpath("/proc/self/exe", NULL);
    int length = self ? (int)(strrchr(self, '/') - self) : 0;
    tj_buffer_print(&path, "%.*s/../lib/tjit/%s.pack", length, self ? self : "",
                    inputs->cpu->library);
    PackWriter writer = {.cpu = inputs->cpu};
    bool ok = add_input(path.at, false, &writer) && tj_add_store(inputs->store, &writer);
    tj_buffer_free(&path);
    free(self);
    return finish(&writer, ok);
}

static bool matches(const PackEntry *entry, const char *pattern)
{
    Buffer key = {0};
    tj_buffer_add(&key, entry->key, entry->key_bytes);
    bool is_match = strcmp(pattern, key.at) == 0 || fnmatch(pattern, key.at, 0) == 0;
    tj_buffer_free(&key);
    return is_match;
}

int tj_gen_describe_library(const LibraryInputs *inputs, const char *pattern)
{
    Pack *pack = inputs->num_paths ? load(inputs) : load_builtin_and_store(inputs);
    if (!pack)
        return 1;
    Buffer out = {0};
    for (const PackEntry *e = tj_pack_next(pack, NULL); e; e = tj_pack_next(pack, e)) {
        if (!pattern)
            tj_gen_list_entry(e, &out);
        else if (matches(e, pattern))
            tj_gen_show_entry(inputs->cpu, e, &out);
    }
    int status = 0;
    if (out.size)
        status = fputs(out.at, stdout) < 0;
    else if (pattern)
        status = tj_gen_complain("no key matches '%s'; --list shows them all", pattern);
    tj_buffer_free(&out);
    free(pack);
    return status;
}
