/* mlir-tjit: compiles an MLIR program and runs it. It uses the library through tjit.h alone. */
#include "entry.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The program may end by calling exit, so what must happen afterwards is found here. */
static struct {
    Flags flags;
    Input input;
    Entry entry;
    tjit_context *context;
    tjit_module *module;
    tjit_stats stats;
    double start_us, run_us;
    bool is_running;
    pid_t process;
} session;

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static Input read_input(const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    Input input = {.name = is_stdin ? "<stdin>" : path};
    int file = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        fail("cannot open '%s': %s", input.name, strerror(errno));
    size_t capacity = S_ISREG(status.st_mode) ? (size_t)status.st_size + 1 : 1 << 16;
    input.text = resize(NULL, capacity + TJIT_TEXT_PADDING);
    for (ssize_t got; (got = read(file, input.text + input.length, capacity - input.length));) {
        if (got < 0 && errno != EINTR)
            fail("cannot read '%s': %s", input.name, strerror(errno));
        input.length += got > 0 ? (size_t)got : 0;
        if (input.length == capacity)
            input.text = resize(input.text, (capacity *= 2) + TJIT_TEXT_PADDING);
    }
    memset(input.text + input.length, 0, TJIT_TEXT_PADDING);
    if (!is_stdin)
        close(file);
    return input;
}

/* As in mlir-runner, a library that does not load stops nothing until a symbol is missed. */
static void report_leniently(void *is_loading, const tjit_diagnostic *diagnostic)
{
    tjit_diagnostic shown = *diagnostic;
    if (*(const bool *)is_loading)
        shown.severity = TJIT_SEVERITY_WARNING;
    report(&shown);
}

static tjit_context *create_context(const Flags *flags)
{
    static bool is_loading;
    tjit_context_options options = {.size = sizeof options,
                                    .flags = flags->no_generate ? 0 : TJIT_CONTEXT_ALLOW_GENERATOR,
                                    .target = flags->target,
                                    .cpu = flags->cpu,
                                    .store = flags->store,
                                    .packs = flags->packs.at,
                                    .num_packs = flags->packs.count,
                                    .extensions = flags->extensions.at,
                                    .num_extensions = flags->extensions.count,
                                    .report = report_leniently,
                                    .user = &is_loading};
    tjit_context *context;
    if (tjit_context_create(&options, &context) != TJIT_OK)
        exit(EXIT_FAILURE);
    is_loading = true;
    for (size_t i = 0; i < flags->libraries.count; i++)
        tjit_context_load_library(context, flags->libraries.at[i]);
    is_loading = false;
    return context;
}

static void write_dump(void *object_file, tjit_dump kind, const void *bytes, size_t size_bytes)
{
    const Flags *flags = &session.flags;
    FILE **file = object_file;
    if (kind == TJIT_DUMP_OBJECT && !*file && !(*file = fopen(flags->object_filename, "wbe")))
        fail("cannot create '%s': %s", flags->object_filename, strerror(errno));
    fwrite(bytes, 1, size_bytes, kind == TJIT_DUMP_OBJECT ? *file : stdout);
}

static tjit_module *compile(const Flags *flags, uint32_t dumps)
{
    FILE *object_file = NULL;
    tjit_compile_options options = {
        .size = sizeof options,
        .flags = TJIT_COMPILE_PADDED | (flags->compile_only ? TJIT_COMPILE_ONLY : 0) |
                 (flags->gdb ? TJIT_COMPILE_GDB : 0) |
                 (flags->perf_map ? TJIT_COMPILE_PERF_MAP : 0) |
                 (flags->no_implicit_module ? TJIT_COMPILE_EXPLICIT_MODULE : 0),
        .name = session.input.name,
        .entry = flags->entry,
        .level = flags->level,
        .dumps = dumps,
        .dump = write_dump,
        .user = (void *)&object_file,
        .disable = flags->disable,
    };
    tjit_module *module;
    if (tjit_compile(session.context, session.input.text, session.input.length, &options,
                     &module) != TJIT_OK)
        exit(EXIT_FAILURE);
    if (object_file && (ferror(object_file) || fclose(object_file) != 0))
        fail("cannot write '%s': %s", flags->object_filename, strerror(errno));
    if (dumps && fflush(stdout) != 0)
        fail("cannot write the dump: %s", strerror(errno));
    return module;
}

/* The counts are the first compilation's, and each time is the fastest. */
static void compile_repeatedly(const Flags *flags)
{
    session.module = compile(flags, flags->dumps);
    tjit_stats *best = &session.stats;
    *best = *tjit_module_stats(session.module);
    for (long i = 1; i < flags->repeat; i++) {
        tjit_module *again = compile(flags, 0);
        const tjit_stats *stats = tjit_module_stats(again);
        if (stats->read_ns < best->read_ns)
            best->read_ns = stats->read_ns;
        if (stats->compile_ns < best->compile_ns)
            best->compile_ns = stats->compile_ns;
        tjit_module_free(again);
    }
}

static void end_program(void)
{
    tjit_module_finalize(session.module);
    if (session.is_running)
        session.run_us = now_us() - session.start_us;
    session.is_running = false;
    tjit_context_free(session.context);
    session.context = NULL;
}

/* The module is never freed: the program's threads and exit handlers may still be in it. */
static void end_session(void)
{
    end_program();
    if (!session.flags.stats || getpid() != session.process)
        return;
    const tjit_stats *stats = &session.stats;
    fflush(NULL);
    dprintf(STDERR_FILENO,
            "{\"ops\": %" PRIu64 ", \"read_us\": %.2f, \"compile_us\": %.2f, \"run_us\": %.2f, "
            "\"code_bytes\": %" PRIu64 ", \"misses\": %" PRIu64 ", \"rewritten\": %s}\n",
            stats->ops, (double)stats->read_ns / 1e3, (double)stats->compile_ns / 1e3,
            session.run_us, stats->code_bytes, stats->misses, stats->rewritten ? "true" : "false");
}

static int run(const Entry *entry)
{
    session.is_running = true;
    session.start_us = now_us();
    tjit_module_initialize(session.module);
    entry->call(entry->arguments);
    /* A C program's destructors follow its exit handlers; mlir-runner's precede the result. */
    if (!entry->result_is_status)
        end_program();
    return conclude_entry(entry);
}

int main(int argc, char **argv)
{
    const Flags *flags = &session.flags;
    parse_flags(&session.flags, argc, argv);
    session.input = read_input(flags->file);
    session.context = create_context(flags);
    compile_repeatedly(flags);
    if (!flags->compile_only)
        prepare_entry(&session.entry, session.context, session.module, flags, &session.input);
    session.process = getpid();
    atexit(end_session);
    return flags->compile_only ? EXIT_SUCCESS : run(&session.entry);
}
