/* Contexts, and how their calls report errors. */
#include "api/context.h"

#include "runtime/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KNOWN_FLAGS = TJIT_CONTEXT_ALLOW_GENERATOR | TJIT_CONTEXT_NO_UNWIND_TABLES |
                  TJIT_CONTEXT_NAME_FLAGS | TJIT_CONTEXT_CHECK_BOUNDS | TJIT_CONTEXT_FILL_ELIDED
};

const char *tjit_version(void)
{
    return TJIT_VERSION_TEXT;
}

const char *tjit_host_target(void)
{
    return tj_host_target()->name;
}

tjit_place tjit_locate(const char *text, size_t length, size_t offset)
{
    tjit_place place = {0};
    if (!text || offset > length)
        return place;
    const char *at = text + offset;
    const char *start = text;
    place.line = 1;
    char ending = memchr(text, '\n', length) ? '\n' : '\r'; /* as the classic Mac OS ended lines */
    for (const char *newline; (newline = memchr(start, ending, (size_t)(at - start))); place.line++)
        start = newline + 1;
    if (start == text && offset >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        start += 3;
    place.column = (uint32_t)(at - start) + 1;
    if (place.column > sizeof place.excerpt * 3 / 4)
        start = at - sizeof place.excerpt / 2;
    place.excerpt_column = (uint32_t)(at - start) + 1;
    for (size_t i = 0; i + 1 < sizeof place.excerpt && start + i < text + length; i++) {
        char c = start[i];
        if (c == '\n' || c == '\r')
            break;
        place.excerpt[i] = (unsigned char)c < ' ' && c != '\t' ? ' ' : c;
    }
    return place;
}

void tj_context_begin_call(tjit_context *context)
{
    context->diag.status = context->error.status = TJIT_OK;
    context->diag.message[0] = context->error_file[0] = '\0';
    context->error.file = context->error_file;
    context->error.place.line = context->error.place.column = 0;
    context->error.location = (tjit_location){0};
}

void tj_place_at_location(tjit_diagnostic *diagnostic, tjit_location location)
{
    diagnostic->location = location;
    diagnostic->place = (tjit_place){.line = location.line, .column = location.column};
    if (location.file)
        diagnostic->file = location.file;
}

static tjit_location locate_error(const Diag *diag, SourceMap *map)
{
    if (diag->status == TJIT_ERR_MEMORY)
        return (tjit_location){0};
    SourcePlace place = tj_find_source(map, diag->source);
    return (tjit_location){place.file ? map->files.at[place.file - 1] : NULL, place.line,
                           place.column};
}

static void place_error(tjit_context *context, Origins *origins)
{
    tjit_diagnostic *error = &context->error;
    snprintf(context->error_file, sizeof context->error_file, "%s", origins->map.name);
    error->location = locate_error(&context->diag, &origins->map);
    if (origins->map.has_text && context->diag.source != TJ_NO_SOURCE)
        error->place =
            tjit_locate(origins->program.at, origins->program.length, context->diag.source);
    else
        tj_place_at_location(error, error->location);
}

tjit_status tj_context_end_call(tjit_context *context, Origins *origins)
{
    if (!tj_failed(&context->diag))
        return TJIT_OK;
    context->error.status = context->diag.status;
    if (origins)
        place_error(context, origins);
    if (context->diag.status == TJIT_ERR_MEMORY) { /* or the next call might find none either */
        tj_arena_free(&context->scratch);
        tj_arena_free(&context->module_arena);
    }
    if (context->report)
        context->report(context->user, &context->error);
    return context->error.status;
}

const tjit_diagnostic *tjit_context_error(const tjit_context *context)
{
    return context ? &context->error : NULL;
}

static void notify(const tjit_context *context, tjit_severity severity, const char *message)
{
    tjit_diagnostic diagnostic = {.severity = severity, .message = message, .file = ""};
    if (context->report)
        context->report(context->user, &diagnostic);
}

void tj_context_warn(void *context, const char *message)
{
    notify(context, TJIT_SEVERITY_WARNING, message);
}

static void show_progress(void *context, const char *what)
{
    notify(context, TJIT_SEVERITY_PROGRESS, what ? what : "");
}

bool tj_copy_options(void *options, size_t size_bytes, const void *given, Diag *diag)
{
    memset(options, 0, size_bytes);
    if (!given)
        return true;
    size_t given_bytes = *(const size_t *)given;
    if (given_bytes < sizeof given_bytes)
        return tj_fail(diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                       "set the options' `size` field to the size of their struct");
    memcpy(options, given, given_bytes < size_bytes ? given_bytes : size_bytes);
    for (size_t i = size_bytes; i < given_bytes; i++)
        if (((const char *)given)[i])
            return tj_fail(diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                           "an option is set that libtjit %s does not have", TJIT_VERSION_TEXT);
    return true;
}

static bool choose_target(tjit_context *context, const char *name)
{
    context->target = name ? tj_target_named(name) : tj_host_target();
    return context->target || tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                                      "unknown target '%s'; use " TJ_TARGET_NAMES, name);
}

static bool choose_threads(tjit_context *context, int64_t asked)
{
    if (asked < TJIT_ALL_THREADS || asked > MAX_THREADS)
        return tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                       "`threads` must be from 0 to %d, or TJIT_ALL_THREADS", MAX_THREADS);
    if (!asked && (asked = tj_threads_variable()) < 0)
        return tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE, BAD_THREADS_VARIABLE);
    context->num_threads = asked == TJIT_ALL_THREADS ? (uint32_t)tj_usable_cpus() : (uint32_t)asked;
    return true;
}

static bool open_context(tjit_context *context, const tjit_context_options *given)
{
    tjit_context_options options;
    bool understood = tj_copy_options(&options, sizeof options, given, &context->diag);
    context->report = options.report;
    context->user = options.user;
    if (!understood || !choose_target(context, options.target) ||
        !choose_threads(context, options.threads))
        return false;
    if (options.flags & ~(uint64_t)KNOWN_FLAGS)
        return tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE, "unknown context flag");
    context->diag.names_flags = options.flags & TJIT_CONTEXT_NAME_FLAGS;
    context->may_generate = options.flags & TJIT_CONTEXT_ALLOW_GENERATOR;
    context->checks_bounds = options.flags & TJIT_CONTEXT_CHECK_BOUNDS;
    context->fills_elided = options.flags & TJIT_CONTEXT_FILL_ELIDED;
    context->elided_seed = options.elided_seed;
    context->wants_unwind_tables = !(options.flags & TJIT_CONTEXT_NO_UNWIND_TABLES);
    if (context->wants_unwind_tables)
        tj_find_unwinders(&context->unwinders);
    if (!options.allocate != !options.release)
        return tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                       "set both `allocate` and `release`, or neither");
    context->allocator = (Allocator){options.allocate, options.release, options.user};
    context->diag.allocator = options.allocate ? &context->allocator : NULL;
    context->code_limit_bytes = options.code_limit_bytes;
    context->resolver =
        (Resolver){.arena = &context->lasting, .ask_host = options.resolve, .user = options.user};
    StoreOptions store = {.target = context->target,
                          .cpu = options.cpu,
                          .folder = options.store,
                          .generator = options.generator,
                          .no_generate = !context->may_generate,
                          .packs = options.packs,
                          .num_packs = options.num_packs,
                          .extensions = options.extensions,
                          .num_extensions = options.num_extensions,
                          .warn = tj_context_warn,
                          .progress = show_progress,
                          .user = context};
    context->store = tj_store_open(&store, &context->diag);
    if (!context->store)
        return false;
    for (size_t i = 0; i < options.num_extensions; i++)
        context->is_fast_math |= strcmp(options.extensions[i], "--fast-math") == 0;
    context->is_too_new = options.cpu && !tj_cpu_runs_here(tj_store_cpu(context->store));
    context->forms = tj_form_cache_create(tj_store_library(context->store), &context->lasting);
    return context->forms != NULL;
}

tjit_status tjit_context_create(const tjit_context_options *options, tjit_context **out)
{
    if (!out)
        return TJIT_ERR_ARGUMENT;
    tjit_context *context = *out = calloc(1, sizeof *context);
    if (!context)
        return TJIT_ERR_MEMORY;
    context->lasting.diag = context->module_arena.diag = context->scratch.diag = &context->diag;
    context->error.message = context->diag.message;
    context->error.file = context->error_file;
    if (open_context(context, options))
        return TJIT_OK;
    tjit_status status = tj_context_end_call(context, NULL);
    tjit_context_free(context);
    *out = NULL;
    return status;
}

void tjit_context_free(tjit_context *context)
{
    if (!context)
        return;
    tj_resolver_close(&context->resolver);
    tj_memory_close_pool(&context->pool);
    if (context->store)
        tj_store_close(context->store);
    tj_arena_free(&context->scratch);
    tj_arena_free(&context->module_arena);
    tj_arena_free(&context->lasting);
    free(context);
}

tjit_status tjit_context_define(tjit_context *context, const char *name, void *address)
{
    if (!context)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    if (name && address)
        tj_resolver_define(&context->resolver, name, strlen(name), (uintptr_t)address);
    else
        tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                "a symbol needs a name and an address");
    return tj_context_end_call(context, NULL);
}

bool tj_context_add_library(tjit_context *context, const char *path)
{
    if (context->target != tj_host_target())
        return tj_resolver_note_library(&context->resolver, path);
    bool is_added = tj_resolver_add_library(&context->resolver, path);
    if (context->wants_unwind_tables)
        tj_find_unwinders(&context->unwinders);
    return is_added;
}

tjit_status tjit_context_load_library(tjit_context *context, const char *path)
{
    if (!context)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    if (path && *path)
        tj_context_add_library(context, path);
    else
        tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE, "a library needs a path");
    return tj_context_end_call(context, NULL);
}

void *tjit_context_lookup(tjit_context *context, const char *name)
{
    if (!context || !name)
        return NULL;
    tj_context_begin_call(context);
    /* For another module's thread-local, linking gets a descriptor and not the thread's copy. */
    const Definition *defined = tj_definition(&context->resolver.defined, name, strlen(name));
    uintptr_t address = defined && defined->owner
                            ? (uintptr_t)tjit_module_lookup(defined->owner, name)
                            : tj_resolver_find(&context->resolver, name, strlen(name));
    tj_context_end_call(context, NULL);
    return (void *)address;
}
