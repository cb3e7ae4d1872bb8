/* mlir-tjit: compiles an MLIR program and runs it. It uses the library through tjit.h alone. */
#include "cli/aot/emit.h"
#include "cli/fault.h"
#include "cli/files.h"
#include "cli/run/profile.h"
#include "cli/streams.h"
#include "cli/strict.h"
#include "runtime/threads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The program may end by calling exit, so what must happen afterwards is found here. */
static struct {
    Flags flags;
    Input input;
    Entry entry;
    tjit_context *context;
    tjit_module *module;
    tjit_stats stats;
    Buffer object;
    Draft saved;
    double start_us, run_us;
    bool is_running;
    pid_t process;
} session;

/* As in mlir-runner, a library that does not load stops nothing until a symbol is missed. */
static void report_leniently(void *is_loading, const tjit_diagnostic *diagnostic)
{
    if (session.flags.strict)
        check_strict_diagnostic(diagnostic);
    tjit_diagnostic shown = *diagnostic;
    if (*(const bool *)is_loading)
        shown.severity = TJIT_SEVERITY_WARNING;
    report(&shown);
}

/* An object has no pool to call, and a library starts no thread unless it is asked to. */
static int64_t count_threads(const Flags *flags)
{
    if (flags->emit == EMIT_OBJECT || flags->dump_object_file)
        return 1;
    if (flags->run.num_threads)
        return flags->run.num_threads;
    return flags->emit == EMIT_SHARED ? 1 : tj_num_cpus();
}

/* So that weights are not in memory twice. What is read again comes back from the file. */
static void drop_pages(const char *bytes, size_t size_bytes)
{
    const Input *input = &session.input;
    size_t first = (uintptr_t)bytes - (uintptr_t)input->text;
    size_t skipped = first % (size_t)getpagesize();
    if (first < input->length && size_bytes <= input->length - first)
        madvise(input->text + first - skipped, size_bytes + skipped, MADV_DONTNEED);
}

static tjit_context *create_context(const Flags *flags)
{
    static bool is_loading;
    tjit_context_options options = {
        .size = sizeof options,
        .flags = TJIT_CONTEXT_NAME_FLAGS | (flags->no_generate ? 0 : TJIT_CONTEXT_ALLOW_GENERATOR) |
                 (flags->check ? TJIT_CONTEXT_CHECK_BOUNDS : 0) |
                 (flags->fill_elided ? TJIT_CONTEXT_FILL_ELIDED : 0),
        .elided_seed = flags->seed,
        .threads = count_threads(flags),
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
    if (session.input.is_mapped)
        tjit_context_define(context, TJIT_WEIGHTS_COPIED, (void *)drop_pages);
    is_loading = true;
    for (size_t i = 0; i < flags->libraries.count; i++)
        tjit_context_load_library(context, flags->libraries.at[i]);
    is_loading = false;
    return context;
}

static void write_dump(void *user, tjit_dump kind, const void *bytes, size_t size_bytes)
{
    (void)user;
    if (kind == TJIT_DUMP_OBJECT)
        put_bytes(&session.object, bytes, size_bytes);
    else
        fwrite(bytes, 1, size_bytes, kind == TJIT_DUMP_SAVED ? session.saved.stream : stdout);
}

static void dump_object(const char *path)
{
    Draft draft;
    start_draft(&draft, path, false);
    fwrite(session.object.at, 1, session.object.count, draft.stream);
    publish_drafts(&draft, 1);
}

/* An executable for this machine is linked as if to run, which checks its symbols. */
static bool is_linked(const Flags *flags)
{
    if (flags->emit)
        return flags->emit == EMIT_EXECUTABLE && !flags->is_foreign && !flags->cpu;
    return !flags->compile_only;
}

/* A file that is cut short within the magic is one too. */
static bool is_saved(const Input *input)
{
    size_t count =
        input->length < strlen(TJIT_SAVED_MAGIC) ? input->length : strlen(TJIT_SAVED_MAGIC);
    return count && memcmp(input->text, TJIT_SAVED_MAGIC, count) == 0;
}

static tjit_status make_module(const tjit_compile_options *options, tjit_module **out)
{
    const Input *input = &session.input;
    return is_saved(input)
               ? tjit_load(session.context, input->text, input->length, options, out)
               : tjit_compile(session.context, input->text, input->length, options, out);
}

static tjit_module *compile(const Flags *flags, uint32_t dumps, uint64_t more_flags)
{
    tjit_compile_options options = {
        .size = sizeof options,
        .flags = TJIT_COMPILE_PADDED | TJIT_COMPILE_LENT | more_flags |
                 (is_linked(flags) ? 0 : TJIT_COMPILE_ONLY) |
                 (flags->emit ? TJIT_COMPILE_INTERFACE : 0) |
                 (flags->emit && flags->emit != EMIT_OBJECT ? TJIT_COMPILE_PLAIN_OBJECT : 0) |
                 (flags->run.profile ? TJIT_COMPILE_PROFILE : 0) |
                 (flags->saves ? TJIT_COMPILE_PLACES : 0) |
                 (flags->strict ? TJIT_COMPILE_STRICT : 0) | (flags->gdb ? TJIT_COMPILE_GDB : 0) |
                 (flags->perf_map ? TJIT_COMPILE_PERF_MAP : 0) |
                 (flags->no_implicit_module ? TJIT_COMPILE_EXPLICIT_MODULE : 0),
        .name = session.input.name,
        .entry = flags->entry,
        .level = flags->level,
        .dumps = dumps,
        .dump = write_dump,
        .disable = flags->disable,
    };
    tjit_module *module;
    if (dumps)
        start_writing();
    if (dumps & TJIT_DUMP_SAVED)
        start_draft(&session.saved, flags->output_file, false);
    if (make_module(&options, &module) != TJIT_OK)
        exit(EXIT_FAILURE);
    if (dumps)
        finish_writing(stdout, "the dump");
    if (dumps && flags->dump_object_file)
        dump_object(flags->object_filename);
    if (dumps & TJIT_DUMP_SAVED)
        publish_drafts(&session.saved, 1);
    return module;
}

/* The counts are the first compilation's, and each time is the fastest. */
static void compile_repeatedly(const Flags *flags)
{
    session.module = compile(flags, flags->dumps, 0);
    tjit_stats *best = &session.stats;
    *best = *tjit_module_stats(session.module);
    for (long i = 1; i < flags->repeat; i++) {
        tjit_module *again = compile(flags, 0, 0);
        const tjit_stats *stats = tjit_module_stats(again);
        if (stats->read_ns < best->read_ns)
            best->read_ns = stats->read_ns;
        if (stats->compile_ns < best->compile_ns)
            best->compile_ns = stats->compile_ns;
        tjit_module_free(again);
    }
}

static tjit_module *recompile(uint64_t more_flags)
{
    session.flags.libraries.count = 0;
    session.context = create_context(&session.flags);
    return compile(&session.flags, 0, more_flags);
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

static void visit_profile(void *module, tjit_site_visitor visit, void *user)
{
    tjit_module_profile(module, visit, user);
}

/* The module is never freed: the program's threads and exit handlers may still be in it. */
static void end_session(void)
{
    end_program();
    if (getpid() != session.process)
        return;
    if (session.entry.call && session.flags.run.profile)
        report_profile(session.flags.run.profile, session.input.name, visit_profile,
                       session.module);
    if (!session.flags.stats)
        return;
    const tjit_stats *stats = &session.stats;
    fflush(NULL);
    start_writing();
    fprintf(stderr,
            "{\"ops\": %" PRIu64 ", \"read_us\": %.2f, \"compile_us\": %.2f, \"run_us\": %.2f, "
            "\"code_bytes\": %" PRIu64 ", \"misses\": %" PRIu64 ", \"rewritten\": %s}\n",
            stats->ops, (double)stats->read_ns / 1e3, (double)stats->compile_ns / 1e3,
            session.run_us, stats->code_bytes, stats->misses, stats->rewritten ? "true" : "false");
    finish_writing_if_open(stderr, "the statistics");
}

static tjit_diagnostic locate_entry(void)
{
    const Input *input = &session.input;
    return (tjit_diagnostic){
        .file = input->name,
        .place = tjit_locate(input->text, input->length, session.entry.function->offset)};
}

static void find_entry(Entry *entry, const Flags *flags)
{
    *entry = (Entry){.name = flags->entry,
                     .program_name = session.input.name,
                     .asked_result = flags->entry_result,
                     .function = tjit_module_function(session.module, flags->entry),
                     .locate = locate_entry,
                     .options = &flags->run};
    if (!entry->function)
        fail("entry point not found: '@%s' is not a function", flags->entry);
    if (flags->strict)
        check_strict_entry(entry->function, flags->entry_result);
    check_entry(entry);
}

static void prepare_to_run(Entry *entry, const Flags *flags)
{
    find_entry(entry, flags);
    prepare_entry(entry);
    if (tjit_module_lookup_packed(session.module, session.context, entry->name, &entry->call) !=
        TJIT_OK)
        exit(EXIT_FAILURE); /* the context has reported why */
}

static int run(const Entry *entry)
{
    watch_for_faults(session.module);
    session.is_running = true;
    session.start_us = now_us();
    const RunOptions *options = entry->options;
    options->arguments[0] = (char *)entry->program_name;
    tjit_module_initialize_with(session.module, options->num_arguments + 1, options->arguments);
    call_entry(entry);
    /* A C program's destructors follow its exit handlers; mlir-runner's precede the result. */
    if (!entry->result_is_status)
        end_program();
    return conclude_entry(entry);
}

/* Writes the files of -o, or else runs the executable under QEMU. */
static int link_object(const Flags *flags)
{
    Entry *entry = flags->emit == EMIT_EXECUTABLE ? &session.entry : NULL;
    if (entry)
        find_entry(entry, flags);
    CompiledProgram program = describe_program(flags, session.context, &session.object, entry);
    if (flags->output_file) {
        emit_program(&program, flags, session.module, session.input.name);
        return EXIT_SUCCESS;
    }
    double start_us = now_us();
    int status = emulate_program(&program);
    session.run_us = now_us() - start_us;
    return status;
}

int main(int argc, char **argv)
{
    const Flags *flags = &session.flags;
    parse_flags(&session.flags, argc, argv);
    prepare_fault_reports(argv, &session.input, recompile);
    session.input = map_input(flags->file, false);
    if (flags->saves)
        protect_source(flags->output_file, session.input.name);
    session.context = create_context(flags);
    compile_repeatedly(flags);
    int status = flags->emit ? link_object(flags) : EXIT_SUCCESS;
    bool runs_here = !flags->emit && !flags->compile_only;
    if (runs_here)
        prepare_to_run(&session.entry, flags);
    session.process = getpid();
    atexit(end_session);
    return runs_here ? run(&session.entry) : status;
}
