/* The path from saved bytes to callable code, which joins a compilation's after the stitcher. */
#include "api/compile.h"

#include "api/module.h"
#include "base/options.h"
#include "saved/saved.h"

#include <stdio.h>
#include <stdlib.h>

static bool refuse_without(Compilation *c, const char *what, Option option)
{
    Diag *diag = &c->context->diag;
    return tj_fail(diag, TJIT_ERR_UNSUPPORTED, TJ_NO_SOURCE,
                   "the module was saved without %s; save it again with %s", what,
                   tj_option(diag, option));
}

/* What only compiling can add is never left out in silence. */
static bool check_requests(Compilation *c, const Saved *saved)
{
    if (c->context->checks_bounds && !saved->checks_bounds)
        return refuse_without(c, "checks of bounds", OPTION_CHECK_BOUNDS);
    if (c->options.flags & TJIT_COMPILE_PROFILE && !saved->profile)
        return refuse_without(c, "a profile's counters", OPTION_PROFILE);
    return !(c->options.flags & TJIT_COMPILE_PLACES) || saved->has_places ||
           refuse_without(c, "places", OPTION_PLACES);
}

static bool check_entry(Compilation *c, const Saved *saved)
{
    const char *name = c->options.entry;
    for (uint32_t i = 0; name && i < saved->exports.count; i++) {
        const SavedExport *export = &saved->exports.at[i];
        if (export->is_function && strcmp(c->module.symbols.at[export->symbol].name, name) == 0)
            return true;
    }
    return !name || tj_fail(c->module.diag, TJIT_ERR_SYMBOL, TJ_NO_SOURCE,
                            "entry point not found: the saved module has no public function "
                            "'@%s'; name another with %s",
                            name, tj_option(c->module.diag, OPTION_ENTRY));
}

static bool limit_threads(Compilation *c, SymbolId limit)
{
    int64_t count = c->context->num_threads ? c->context->num_threads : 1;
    if (!limit)
        return true;
    Data *data = c->module.symbols.at[limit].data;
    *data = (Data){.bytes = tj_arena_copy(c->module.arena, &count, sizeof count),
                   .size_bytes = sizeof count,
                   .align_bytes = sizeof count};
    return data->bytes != NULL;
}

static bool restore(Compilation *c, LoadRequest *request, Restored *restored)
{
    tjit_context *context = c->context;
    tj_arena_reset(&context->module_arena);
    tj_arena_reset(&context->scratch);
    request->is_lent = c->options.flags & TJIT_COMPILE_LENT;
    request->wants_places = c->options.flags & (TJIT_COMPILE_PLACES | TJIT_COMPILE_GDB);
    if (!tj_store_new_module(context->store, &c->module, &context->module_arena) ||
        !tj_read_saved(request, &c->module, &c->image, restored))
        return false;
    const Saved *saved = &restored->saved;
    c->read.origins = restored->origins.at;
    c->read.num_origins = restored->origins.count;
    c->shapes = saved->shapes;
    c->profile = saved->profile;
    c->stats.ops = saved->num_ops;
    return check_requests(c, saved) && check_entry(c, saved) &&
           limit_threads(c, saved->thread_limit) && tj_admit_code(c) &&
           tj_lay_out(&c->layout, &c->module, &c->image, &context->scratch);
}

/* The host's own copy of a library comes first, wherever that lies. */
static bool has_library(const Resolver *resolver, const char *path)
{
    for (uint32_t i = 0; i < resolver->libraries.count; i++)
        if (strcmp(basename(resolver->libraries.at[i].path), basename(path)) == 0)
            return true;
    return false;
}

/* One that does not load stops nothing until a symbol is missed. `missing` gets the first reason.
 */
static bool load_libraries(tjit_context *context, const Saved *saved, Diag *missing)
{
    Diag *diag = &context->diag;
    for (uint32_t i = 0; i < saved->libraries.count && !tj_failed(diag); i++) {
        const char *path = saved->libraries.at[i];
        if (has_library(&context->resolver, path) || tj_context_add_library(context, path) ||
            diag->status != TJIT_ERR_SYSTEM)
            continue;
        tj_fail(missing, diag->status, TJ_NO_SOURCE, "%s", diag->message);
        diag->status = TJIT_OK;
        diag->message[0] = '\0';
    }
    return !tj_failed(diag);
}

static size_t description_bytes(const tjit_function *function)
{
    size_t size_bytes = 0;
    for (uint32_t i = 0; i < function->num_params + function->num_results; i++)
        size_bytes += sizeof(char *) + 1 + strlen(function->spellings[i]) + 1;
    return tj_align_up(size_bytes, sizeof(char *));
}

/* The copy is:  | addresses of the spellings | types | spellings | */
static tjit_function copy_description(tjit_function function, char *block)
{
    size_t count = (size_t)function.num_params + function.num_results;
    const char **spellings = (const char **)block;
    uint8_t *types = memcpy(block + count * sizeof(char *), function.params, count);
    char *next = (char *)types + count;
    for (size_t i = 0; i < count; i++) {
        spellings[i] = next;
        next = stpcpy(next, function.spellings[i]) + 1;
    }
    function.params = types;
    function.results = types + function.num_params;
    function.spellings = spellings;
    return function;
}

static bool describe_functions(Compilation *c, tjit_module *loaded, const Saved *saved)
{
    const SavedExport *first = saved->exports.at;
    size_t size_bytes = 1;
    for (uint32_t i = 0; i < saved->exports.count; i++)
        size_bytes += description_bytes(&first[i].function);
    char *next = loaded->descriptions = malloc(size_bytes);
    if (!next)
        return tj_fail(c->module.diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
    for (uint32_t i = 0; i < saved->exports.count; i++) {
        if (!first[i].is_function)
            continue;
        const Symbol *symbols = c->module.symbols.at;
        Export *export = tj_loaded_find(loaded, symbols[first[i].symbol].name);
        export->is_function = true;
        export->shape = saved->shapes[first[i].symbol];
        export->function = copy_description(first[i].function, next);
        if (first[i].caller)
            export->packed =
                (tjit_packed_function)(uintptr_t)(loaded->memory.code +
                                                  symbols[first[i].caller].code_offset);
        next += description_bytes(&first[i].function);
    }
    return true;
}

static tjit_module *link_saved(Compilation *c, const Saved *saved)
{
    Diag *diag = &c->context->diag, missing = {0};
    if (!(c->options.flags & TJIT_COMPILE_ONLY) && !load_libraries(c->context, saved, &missing))
        return NULL;
    tjit_module *loaded = tj_link_image(c);
    if (loaded && describe_functions(c, loaded, saved))
        return loaded;
    tjit_module_free(loaded);
    size_t length = strlen(diag->message);
    if (diag->status == TJIT_ERR_SYMBOL && tj_failed(&missing))
        snprintf(diag->message + length, sizeof diag->message - length, " (%.500s)",
                 missing.message);
    return NULL;
}

static tjit_module *load(Compilation *c, LoadRequest *request)
{
    Restored restored;
    uint64_t start_ns = tj_now_ns();
    if (!restore(c, request, &restored))
        return NULL;
    c->stats.read_ns = tj_now_ns() - start_ns;
    tjit_module *loaded = link_saved(c, &restored.saved);
    c->stats.compile_ns = tj_now_ns() - start_ns - c->stats.read_ns;
    if (loaded)
        loaded->stats = c->stats;
    return loaded;
}

tjit_status tjit_load(tjit_context *context, const void *bytes, size_t size_bytes,
                      const tjit_compile_options *options, tjit_module **out)
{
    if (out)
        *out = NULL;
    if (!context)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    Compilation c = {.context = context};
    c.origins = tj_origins("<saved>", (Text){0}, &c.read, &context->module_arena);
    if (!bytes || !out)
        tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                "tjit_load needs bytes and a place for the module");
    else if (tj_take_compile_options(&c, options) && c.options.dumps)
        tj_fail(&context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                "a saved module can only be run; dump or write it from its source");
    else if (!tj_failed(&context->diag))
        *out = load(&c, &(LoadRequest){.bytes = bytes, .size_bytes = size_bytes});
    return tj_context_end_call(context, &c.origins);
}
