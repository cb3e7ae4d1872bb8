/* The path from text to callable code: read, optimise, stitch, link. */
#include "api/compile.h"

#include "api/cpu_guard.h"
#include "api/linking.h"
#include "api/listing.h"
#include "api/module.h"
#include "api/save.h"
#include "api/stops.h"
#include "base/options.h"
#include "base/pages.h"
#include "front/program.h"
#include "ir/check.h"
#include "ir/print.h"
#include "lower/binding.h"
#include "object/catch_tables.h"
#include "object/relocatable.h"
#include "profile/probes.h"

#include <string.h>
#include <time.h>

_Static_assert((int)TJIT_TEXT_PADDING >= (int)TEXT_PADDING, "the reader looks this far ahead");

enum {
    KNOWN_FLAGS = TJIT_COMPILE_PADDED | TJIT_COMPILE_ONLY | TJIT_COMPILE_EXPLICIT_MODULE |
                  TJIT_COMPILE_GDB | TJIT_COMPILE_PERF_MAP | TJIT_COMPILE_INTERFACE |
                  TJIT_COMPILE_PROFILE | TJIT_COMPILE_PLACES | TJIT_COMPILE_PLAIN_OBJECT |
                  TJIT_COMPILE_STRICT | TJIT_COMPILE_LENT | TJIT_COMPILE_PACKED,
    KNOWN_DUMPS =
        TJIT_DUMP_IR | TJIT_DUMP_ASM | TJIT_DUMP_OBJECT | TJIT_DUMP_SAVED | TJIT_DUMP_MLIR,
};

uint64_t tj_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool refuse(Compilation *c, const char *message)
{
    return tj_fail(&c->context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE, "%s", message);
}

static bool disable(Compilation *c, const char *name, size_t length)
{
    const struct {
        const char *name;
        bool *flag;
    } features[] = {{"register-cache", &c->stitch.no_register_cache},
                    {"immediates", &c->stitch.no_immediates},
                    {"fused-forms", &c->stitch.no_fused_forms},
                    {"most-registers", &c->stitch.few_registers}};
    for (size_t i = 0; i < sizeof features / sizeof features[0]; i++)
        if (strlen(features[i].name) == length && memcmp(features[i].name, name, length) == 0)
            return *features[i].flag = true;
    uint32_t bit = tj_opt_pass_bit(name, length);
    c->opt.disabled |= bit;
    return bit || tj_fail(&c->context->diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                          "cannot disable '%.*s': name a pass, such as inline, or "
                          "register-cache, immediates, fused-forms or most-registers",
                          (int)length, name);
}

static bool check_runs_here(tjit_context *context)
{
    Diag *diag = &context->diag;
    if (context->target != tj_host_target())
        return tj_fail(diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                       "code for another target cannot run here; add %s",
                       tj_option(diag, OPTION_COMPILE_ONLY));
    return !context->is_too_new ||
           tj_fail(diag, TJIT_ERR_ARGUMENT, TJ_NO_SOURCE,
                   "this machine lacks instructions of %s; use %s%s, or add %s",
                   tjit_context_cpu(context), tj_option(diag, OPTION_CPU_IS),
                   tj_cpu(context->target->cpus, NULL)->name, tj_option(diag, OPTION_COMPILE_ONLY));
}

bool tj_take_compile_options(Compilation *c, const tjit_compile_options *given)
{
    const tjit_compile_options *options = &c->options;
    if (!tj_copy_options(&c->options, sizeof c->options, given, &c->context->diag))
        return false;
    if (options->name)
        c->origins.map.name = options->name;
    if (options->flags & ~(uint64_t)KNOWN_FLAGS || options->dumps & ~(uint32_t)KNOWN_DUMPS ||
        (unsigned)options->level > TJIT_O3)
        return refuse(c, "unknown compile flag, dump or level");
    if (options->dumps && !options->dump)
        return refuse(c, "`dumps` needs a `dump` callback");
    if (!(options->flags & TJIT_COMPILE_ONLY) && !check_runs_here(c->context))
        return false;
    c->opt.level = (options->level ? options->level : TJIT_O1) - TJIT_O0;
    c->stitch.with_marks =
        options->dumps & TJIT_DUMP_ASM || options->flags & (TJIT_COMPILE_GDB | TJIT_COMPILE_PLACES);
    for (const char *name = options->disable; name && *name;) {
        size_t length = strcspn(name, ",");
        if (!disable(c, name, length))
            return false;
        name += length + (name[length] == ',');
    }
    return true;
}

bool tj_context_has_fma(const tjit_context *context)
{
    return tj_store_cpu(context->store)->has_fma;
}

const char *tjit_context_cpu(const tjit_context *context)
{
    return context ? tj_store_cpu(context->store)->name : NULL;
}

static bool read_module(Compilation *c)
{
    tjit_context *context = c->context;
    tj_arena_reset(&context->module_arena);
    tj_arena_reset(&context->scratch);
    uint32_t misses_before = tj_store_misses(context->store);
    ReadOptions options = {
        .text = c->origins.program.at,
        .length = c->origins.program.length,
        .is_padded = c->options.flags & TJIT_COMPILE_PADDED,
        .needs_module = c->options.flags & TJIT_COMPILE_EXPLICIT_MODULE,
        .is_strict = c->options.flags & TJIT_COMPILE_STRICT,
        .has_fma = tj_context_has_fma(context),
        .is_fast_math = context->is_fast_math,
        .checks_bounds = context->checks_bounds,
        .keeps_ops_apart = c->opt.disabled & tj_opt_pass_bit("plan", strlen("plan")),
        .is_lent = c->options.flags & TJIT_COMPILE_LENT,
        .fills_elided = context->fills_elided,
        .adds_callers = c->options.flags & TJIT_COMPILE_PACKED,
        .elided_seed = context->elided_seed,
        /* A profile's counts are the source's, and its times add up. */
        .num_threads = c->options.flags & TJIT_COMPILE_PROFILE ? 1 : context->num_threads,
        .binding = context->binding,
        .known_ops = &context->known_ops};
    c->origins.is_padded = options.is_padded;
    bool is_rewritten = false;
    bool is_read =
        tj_store_new_module(context->store, &c->module, &context->module_arena) &&
        tj_read_program(&c->module, &context->scratch, &options, &c->read, &is_rewritten);
    c->stats.rewritten = is_rewritten;
    tj_store_end_module(context->store);
    c->stats.misses = tj_store_misses(context->store) - misses_before;
    c->stats.ops = c->read.num_ops;
    return is_read;
}

static bool keep_entry(Compilation *c)
{
    const char *name = c->options.entry;
    if (!name)
        return true;
    SymbolId id = tj_find_function(&c->module, name, strlen(name));
    SymbolId outer = tj_module_find_symbol(&c->module, name, strlen(name));
    if (id && (id == outer || !(c->options.flags & TJIT_COMPILE_STRICT))) {
        c->module.symbols.at[id].flags |= SYMBOL_KEEP;
        return true;
    }
    uint32_t start = c->origins.map.has_text ? 0 : TJ_NO_SOURCE;
    return tj_fail(c->module.diag, TJIT_ERR_SYMBOL,
                   outer ? c->module.symbols.at[outer].source : start,
                   "entry point not found: define a function '@%s', or name another with %s", name,
                   tj_option(c->module.diag, OPTION_ENTRY));
}

static void write_ir(void *user, const char *text, size_t length)
{
    const Compilation *c = user;
    c->options.dump(c->options.user, TJIT_DUMP_IR, text, length);
}

static void write_listing(void *user, const char *text, size_t length)
{
    const Compilation *c = user;
    c->options.dump(c->options.user, TJIT_DUMP_ASM, text, length);
}

static void dump_function(void *user, const char *pass, SymbolId symbol, const Function *function)
{
    Compilation *c = user;
    const char *heading[] = {"// after ", pass, "\n"};
    for (size_t i = 0; i < sizeof heading / sizeof heading[0]; i++)
        write_ir(c, heading[i], strlen(heading[i]));
    tj_print_function(&c->module, symbol, function, write_ir, c);
}

static void dump_functions_as_read(Compilation *c)
{
    for (SymbolId id = 1; id < c->module.symbols.count; id++) {
        const Symbol *symbol = &c->module.symbols.at[id];
        if (symbol->kind == SYMBOL_FUNCTION && symbol->function)
            dump_function(c, "reading", id, symbol->function);
    }
}

/* Only a debug build pays for this. */
static bool check_functions(Compilation *c)
{
#ifndef NDEBUG
    for (SymbolId id = 1; id < c->module.symbols.count; id++) {
        const Symbol *symbol = &c->module.symbols.at[id];
        tj_arena_reset(&c->context->scratch);
        if (symbol->kind == SYMBOL_FUNCTION && symbol->function)
            tj_check_function(&c->module, id, symbol->function, &c->context->scratch);
    }
#endif
    return !tj_failed(c->module.diag);
}

/* Loaded code gets these on request, so only an object file needs them all. */
static bool add_callers(Compilation *c)
{
    bool for_all = c->options.flags & TJIT_COMPILE_PACKED && c->options.dumps & TJIT_DUMP_OBJECT;
    return !(for_all || c->options.flags & TJIT_COMPILE_INTERFACE) ||
           tj_add_packed_callers(&c->module, &c->read, for_all, &c->context->scratch);
}

static bool is_saving(const Compilation *c)
{
    return c->options.dumps & TJIT_DUMP_SAVED;
}

bool tj_admit_code(Compilation *c)
{
    c->stats.code_bytes = c->image.code_bytes;
    size_t limit_bytes = c->context->code_limit_bytes;
    if (limit_bytes && c->stats.code_bytes > limit_bytes)
        return tj_fail(c->module.diag, TJIT_ERR_RANGE, TJ_NO_SOURCE,
                       "the module has %zu bytes of code, and the context's limit is %zu",
                       (size_t)c->stats.code_bytes, limit_bytes);
    return true;
}

static bool make_image(Compilation *c)
{
    Arena *scratch = &c->context->scratch;
    if (c->options.flags & TJIT_COMPILE_PROFILE &&
        !(c->profile = tj_add_probes(&c->module, &c->origins.map, scratch)))
        return false;
    if (c->options.dumps & TJIT_DUMP_IR) {
        dump_functions_as_read(c);
        c->opt.observe = dump_function;
        c->opt.user = c;
    }
    if (!check_functions(c) ||
        (c->opt.level && !(tj_optimize(&c->module, scratch, &c->opt) && check_functions(c))) ||
        (c->read.stops && !tj_define_stops(&c->module, &c->read, &c->origins.map, scratch)) ||
        !add_callers(c) ||
        (c->options.dumps & TJIT_DUMP_OBJECT && !tj_add_cpu_guard(&c->module, scratch)) ||
        (is_saving(c) && !tj_prepare_to_save(c)) ||
        !tj_stitch(&c->image, &c->module, c->context->forms, scratch, &c->stitch) ||
        !tj_admit_code(c))
        return false;
    if (c->context->binding && !c->read.keeps_addresses)
        tj_allocate_through_binding(&c->module);
    tj_arena_reset(scratch);
    return tj_add_catch_tables(&c->module, &c->image, scratch) &&
           tj_lay_out(&c->layout, &c->module, &c->image, scratch);
}

/* A module that catches or throws needs its table, whatever the context wants for others. */
static void announce_frames(tjit_context *context, tjit_module *loaded, const LoadedCode *code)
{
    Unwinders unwinders = context->unwinders;
    if (code->image->catch_tables || context->resolver.has_loaded_unwinder)
        tj_find_unwinders(&unwinders);
    if (context->wants_unwind_tables)
        context->unwinders = unwinders;
    context->resolver.has_loaded_unwinder = false;
    tj_announce_to_unwinders(&loaded->announcement, &unwinders, code, &context->scratch);
}

static bool announce(Compilation *c, tjit_module *loaded, const uintptr_t *addresses)
{
    tjit_context *context = c->context;
    LoadedCode code = {&c->module, &c->image, (uintptr_t)loaded->memory.code, &c->origins.map,
                       addresses};
    if (c->options.flags & TJIT_COMPILE_PLACES)
        loaded->places = tj_places_create(&code, &context->scratch);
    if (!loaded->is_runnable)
        return !tj_failed(&context->diag);
    announce_frames(context, loaded, &code);
    if (c->options.flags & TJIT_COMPILE_GDB)
        tj_announce_to_debugger(&loaded->announcement, &code, &context->scratch);
    if (c->options.flags & TJIT_COMPILE_PERF_MAP)
        tj_announce_to_perf(&code);
    return !tj_failed(&context->diag);
}

/* A context that has never had a module's names is spared the look-ups. */
static bool bind_to_modules(Compilation *c, tjit_module *loaded, const uintptr_t *addresses)
{
    bool may_use_modules = c->context->resolver.defined.let_go && loaded->is_runnable;
    if (!c->shapes && (may_use_modules || is_saving(c)) &&
        !(c->shapes = tj_list_shapes(&c->module, &c->read, &c->context->scratch)))
        return false;
    return !may_use_modules ||
           tj_hold_callees(c->context, loaded, &c->module, &c->layout, addresses, c->shapes);
}

tjit_module *tj_link_image(Compilation *c)
{
    tjit_context *context = c->context;
    /* In the pool, a shared file, GDB can set no breakpoint and `perf` applies no map. */
    MemoryPool no_pool = {.forbidden = true};
    LinkOptions options = {
        .pool = c->options.flags & (TJIT_COMPILE_GDB | TJIT_COMPILE_PERF_MAP) ? &no_pool
                                                                              : &context->pool,
        .resolver = context->target == tj_host_target() ? &context->resolver : NULL,
        .allow_missing = c->options.flags & TJIT_COMPILE_ONLY,
    };
    Memory memory;
    const uintptr_t *addresses =
        tj_link(&memory, &c->module, &c->image, &c->layout, &context->scratch, &options);
    if (!addresses)
        return NULL;
    tjit_module *loaded = tj_loaded_create(
        &c->module, &c->read, addresses, c->options.flags & TJIT_COMPILE_INTERFACE || is_saving(c));
    if (!loaded) {
        tj_memory_release(&memory);
        return NULL;
    }
    if (!c->origins.map.has_text)
        tj_loaded_forget_offsets(loaded);
    loaded->memory = memory;
    loaded->pages = tj_arena_take_pages(c->module.arena);
    loaded->is_runnable = !options.allow_missing;
    loaded->has_exit_handlers = loaded->is_runnable && c->layout.needs_handle;
    if (c->profile && loaded->is_runnable)
        loaded->profile = (struct Profile *)addresses[c->profile];
    if (bind_to_modules(c, loaded, addresses) && announce(c, loaded, addresses) &&
        (!is_saving(c) || tj_save(c, loaded))) {
        tj_loaded_finish_data(loaded, &c->module, addresses);
        return loaded;
    }
    tjit_module_free(loaded);
    return NULL;
}

static bool dump_code(Compilation *c)
{
    if (c->options.dumps & TJIT_DUMP_ASM &&
        !tj_write_listing(c->context, &c->origins, &c->module, &c->image, write_listing, c))
        return false;
    if (!(c->options.dumps & TJIT_DUMP_OBJECT))
        return true;
    size_t size_bytes;
    const uint8_t *file = tj_write_object(&c->module, &c->image, &c->layout,
                                          c->options.flags & TJIT_COMPILE_PLAIN_OBJECT,
                                          &c->context->scratch, &size_bytes);
    if (file)
        c->options.dump(c->options.user, TJIT_DUMP_OBJECT, file, size_bytes);
    return file != NULL;
}

static tjit_module *compile_module(Compilation *c, uint64_t start_ns)
{
    if (!keep_entry(c) || (is_saving(c) && !tj_check_savable(c)))
        return NULL;
    tjit_module *loaded = make_image(c) ? tj_link_image(c) : NULL;
    c->stats.compile_ns = tj_now_ns() - start_ns;
    if (!loaded || !dump_code(c)) {
        tjit_module_free(loaded);
        return NULL;
    }
    loaded->stats = c->stats;
    return loaded;
}

static tjit_module *compile(Compilation *c)
{
    if (c->options.dumps & TJIT_DUMP_MLIR)
        c->options.dump(c->options.user, TJIT_DUMP_MLIR, c->origins.program.at,
                        c->origins.program.length);
    uint64_t start_ns = tj_now_ns();
    if (!read_module(c))
        return NULL;
    c->stats.read_ns = tj_now_ns() - start_ns;
    return compile_module(c, start_ns + c->stats.read_ns);
}

tjit_status tj_compile_built(tjit_context *context, const Module *module, const ReadResult *read,
                             uint32_t num_misses, const tjit_compile_options *options,
                             tjit_module **out)
{
    Compilation c = {.context = context,
                     .module = *module,
                     .read = *read,
                     .stats = {.ops = read->num_ops, .misses = num_misses}};
    c.origins = tj_origins("<builder>", (Text){0}, &c.read, &context->module_arena);
    tj_arena_reset(&context->module_arena);
    tj_arena_reset(&context->scratch);
    if (!out)
        refuse(&c, "tjit_builder_compile needs a place for the module");
    else if (tj_take_compile_options(&c, options) && !tj_failed(&context->diag))
        *out = compile_module(&c, tj_now_ns());
    return tj_context_end_call(context, &c.origins);
}

static bool is_saved(const char *bytes, size_t size_bytes)
{
    return size_bytes >= strlen(TJIT_SAVED_MAGIC) &&
           memcmp(bytes, TJIT_SAVED_MAGIC, strlen(TJIT_SAVED_MAGIC)) == 0;
}

tjit_status tjit_compile(tjit_context *context, const char *text, size_t length,
                         const tjit_compile_options *options, tjit_module **out)
{
    if (out)
        *out = NULL;
    if (!context)
        return TJIT_ERR_ARGUMENT;
    tj_context_begin_call(context);
    Compilation c = {.context = context};
    c.origins = tj_origins("<text>", (Text){text, length}, &c.read, &context->module_arena);
    if (!text || !out)
        refuse(&c, "tjit_compile needs a text and a place for the module");
    else if (is_saved(text, length))
        tj_fail(&context->diag, TJIT_ERR_INPUT, TJ_NO_SOURCE,
                "this is a saved module; give it to tjit_load");
    else if (tj_take_compile_options(&c, options))
        *out = compile(&c);
    return tj_context_end_call(context, &c.origins);
}
