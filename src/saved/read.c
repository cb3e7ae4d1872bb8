/* Reads what write.c has written. A right checksum proves nothing, so every number is checked
 * before the linker can use it as an index, a size or an offset. */
#include "saved/cursor.h"
#include "saved/format.h"
#include "saved/saved.h"

#include "base/pages.h"
#include "runtime/profile.h"
#include "runtime/thread_local.h"
#include "target/target.h"

enum { MAX_CODE_ALIGN_LOG2 = 16, MAX_DATA_ALIGN_LOG2 = 31, MAX_DATA_LOG2 = 46 };

_Static_assert(sizeof(ThreadLocal) == 32 && sizeof(Profile) == 32 && sizeof(ProfileSite) == 36,
               "saved data holds these");

typedef struct Reader {
    Cursor cursor;
    const LoadRequest *request;
    Module *module;
    Image *image;
    Restored *restored;
    Arena *arena;
} Reader;

static uint64_t get(Reader *r, uint64_t most)
{
    return tj_cursor_number(&r->cursor, most);
}

static bool is_sound(const Reader *r)
{
    return !tj_failed(r->cursor.diag);
}

static bool require(Reader *r, bool holds, const char *what)
{
    return holds || tj_cursor_damaged(&r->cursor, what);
}

#define UNSUITED(r, ...) tj_fail((r)->cursor.diag, TJIT_ERR_UNSUPPORTED, TJ_NO_SOURCE, __VA_ARGS__)

static const Cpu *level_named(const CpuFamily *family, const char *name)
{
    for (unsigned i = 0; i < family->num_levels; i++)
        if (strcmp(family->levels[i].name, name) == 0)
            return &family->levels[i];
    return NULL;
}

static bool get_machine(Reader *r)
{
    Module *module = r->module;
    const CpuFamily *family = module->target->cpus;
    const char *target = tj_cursor_string(&r->cursor, NULL);
    const char *level = tj_cursor_string(&r->cursor, NULL);
    const Cpu *cpu = level_named(family, level);
    if (strcmp(target, module->target->name) != 0)
        return UNSUITED(r, "the module was saved for %.40s, not for %s", target,
                        module->target->name);
    if (!cpu || cpu > module->cpu)
        return UNSUITED(
            r, "the module was saved for the CPU %.40s, and this is %s; save it again for that",
            level, module->cpu->name);
    for (uint32_t count = tj_cursor_count(&r->cursor); count-- && is_sound(r);) {
        const char *name = tj_cursor_string(&r->cursor, NULL);
        unsigned feature = tj_feature_named(family, name, strlen(name));
        module->features |= feature;
        if (!feature)
            UNSUITED(r, "the saved module needs the CPU feature '%.40s', which is unknown", name);
    }
    return is_sound(r);
}

static bool get_code(Reader *r)
{
    Image *image = r->image;
    image->code_bytes = (uint32_t)get(r, INT32_MAX);
    image->align_bytes = 1U << get(r, MAX_CODE_ALIGN_LOG2);
    image->code = (uint8_t *)tj_cursor_contents(&r->cursor, image->code_bytes, SAVED_WORD_BYTES);
    return is_sound(r);
}

static bool is_routine(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_KERNEL;
}

/* One that has an address, or 0. */
static SymbolId get_optional(Reader *r)
{
    SymbolId id = (SymbolId)get(r, r->module->symbols.count - 1);
    const Symbol *symbol = &r->module->symbols.at[id];
    return require(r, !is_routine(symbol) || symbol->code_bytes, "a reference") ? id : 0;
}

static SymbolId get_reference(Reader *r)
{
    SymbolId id = get_optional(r);
    return require(r, id, "a reference") ? id : 0;
}

/* Writable data of the module's own, which the library itself reads; or 0. */
static SymbolId get_variable(Reader *r, uint64_t least_bytes)
{
    SymbolId id = get_optional(r);
    const Symbol *symbol = &r->module->symbols.at[id];
    bool is_own = symbol->kind == SYMBOL_DATA && !(symbol->flags & SYMBOL_WEAK) &&
                  symbol->data->size_bytes >= least_bytes &&
                  symbol->data->align_bytes >= sizeof(uint64_t);
    return id && require(r, is_own, "a table") ? id : 0;
}

static Symbol get_symbol(Reader *r, uint32_t *shape)
{
    static const uint8_t kinds[NUM_SAVED_KINDS] = {[SAVED_EXTERNAL] = SYMBOL_EXTERNAL,
                                                   [SAVED_FUNCTION] = SYMBOL_FUNCTION,
                                                   [SAVED_KERNEL] = SYMBOL_KERNEL,
                                                   [SAVED_DATA] = SYMBOL_DATA,
                                                   [SAVED_ALIAS] = SYMBOL_ALIAS};
    Symbol symbol = {.kind = kinds[get(r, NUM_SAVED_KINDS - 1)],
                     .flags = SYMBOL_PRIVATE,
                     .source = TJ_NO_SOURCE};
    for (uint64_t flags = get(r, (1 << NUM_SAVED_FLAGS) - 1); flags; flags &= flags - 1)
        symbol.flags |= tj_saved_flags[__builtin_ctzll(flags)];
    symbol.name = tj_cursor_string(&r->cursor, &symbol.name_length);
    *shape = (uint32_t)get(r, UINT32_MAX);
    if (is_routine(&symbol)) {
        symbol.code_offset = (uint32_t)get(r, r->image->code_bytes);
        symbol.code_bytes = (uint32_t)get(r, r->image->code_bytes - symbol.code_offset);
    }
    return symbol;
}

static void get_addresses(Reader *r, Data *data)
{
    uint32_t count = tj_cursor_count(&r->cursor);
    DataAddress *addresses = TJ_NEW(r->arena, DataAddress, count);
    if (!addresses || !count ||
        !require(r, data->size_bytes >= sizeof(uint64_t) && !data->is_apart, "a global"))
        return;
    for (uint32_t i = 0; i < count; i++) {
        addresses[i].offset = get(r, data->size_bytes - sizeof(uint64_t));
        addresses[i].symbol = get_reference(r);
        addresses[i].addend = tj_cursor_signed(&r->cursor, INT64_MAX);
    }
    data->addresses = addresses;
    data->num_addresses = count;
}

/* Data that is apart is not copied by the linker, so it must last. */
static void keep_apart(Reader *r, Data *data, bool is_writable)
{
    if (r->request->is_lent && !is_writable && (uintptr_t)data->bytes % data->align_bytes == 0)
        return;
    uint8_t *copy = tj_arena_pages(r->arena, data->size_bytes, data->align_bytes, is_writable);
    if (copy)
        data->bytes = memcpy(copy, data->bytes, data->size_bytes);
}

static void get_data(Reader *r, Symbol *symbol)
{
    Data *data = symbol->data = TJ_NEW_ZEROED(r->arena, Data, 1);
    if (!data)
        return;
    data->size_bytes = get(r, (uint64_t)1 << MAX_DATA_LOG2);
    data->align_bytes = 1U << get(r, MAX_DATA_ALIGN_LOG2);
    SavedContents contents = (SavedContents)get(r, NUM_SAVED_CONTENTS - 1);
    data->is_apart = contents == SAVED_APART;
    if (contents != SAVED_ZEROS)
        data->bytes = tj_cursor_contents(&r->cursor, data->size_bytes, tj_saved_alignment(data));
    get_addresses(r, data);
    if (data->is_apart && is_sound(r))
        keep_apart(r, data, !(symbol->flags & SYMBOL_READ_ONLY));
}

static bool get_symbols(Reader *r)
{
    Module *module = r->module;
    uint32_t count = tj_cursor_count(&r->cursor);
    uint32_t *shapes = r->restored->saved.shapes =
        TJ_NEW_ZEROED(r->arena, uint32_t, 1 + (size_t)count);
    if (!shapes || !TJ_RESERVE(r->arena, module->symbols, count))
        return false;
    while (module->symbols.count <= count) {
        module->symbols.at[module->symbols.count] = get_symbol(r, &shapes[module->symbols.count]);
        module->symbols.count++;
    }
    for (SymbolId id = 1; id <= count && is_sound(r); id++) {
        Symbol *symbol = &module->symbols.at[id];
        if (symbol->kind == SYMBOL_DATA) {
            get_data(r, symbol);
        } else if (symbol->kind == SYMBOL_ALIAS) {
            symbol->alias.symbol = get_reference(r);
            symbol->alias.offset = (int32_t)tj_cursor_signed(&r->cursor, INT32_MAX);
        }
    }
    for (SymbolId id = 1; id <= count && is_sound(r); id++)
        require(r, tj_module_aliasee(module, id, &(int64_t){0}), "an alias");
    return is_sound(r);
}

static uint8_t get_hole_kind(Reader *r)
{
    const Target *target = r->module->target;
    const char *name = tj_cursor_string(&r->cursor, NULL);
    for (uint32_t kind = 0; kind < target->num_hole_kinds; kind++)
        if (strcmp(target->hole_kinds[kind].name, name) == 0)
            return (uint8_t)kind;
    return UNSUITED(r, "the saved module has a hole of the kind '%.40s', which is unknown", name);
}

static bool get_relocations(Reader *r)
{
    Image *image = r->image;
    uint8_t kinds[UINT8_MAX] = {0};
    uint32_t num_kinds = (uint32_t)get(r, sizeof kinds);
    for (uint32_t i = 0; i < num_kinds; i++)
        kinds[i] = get_hole_kind(r);
    uint32_t count = tj_cursor_count(&r->cursor);
    if (!require(r, num_kinds || !count, "a hole") ||
        !TJ_RESERVE(r->arena, image->relocations, count))
        return false;
    for (uint32_t at = 0; image->relocations.count < count;) {
        Relocation *relocation = &image->relocations.at[image->relocations.count++];
        relocation->at = at = tj_cursor_step(&r->cursor, at, image->code_bytes);
        relocation->symbol = get_reference(r);
        relocation->addend = (int32_t)tj_cursor_signed(&r->cursor, INT32_MAX);
        uint64_t how = get(r, 2 * num_kinds - 1);
        relocation->kind = kinds[how >> 1];
        relocation->through_slot = how & 1;
    }
    return is_sound(r);
}

static void get_rules(Reader *r, FrameRules *rules)
{
    rules->base = (uint8_t)get(r, UINT8_MAX);
    rules->base_offset = (uint32_t)get(r, UINT32_MAX);
    rules->num_saves = (uint8_t)get(r, MAX_FRAME_SAVES);
    for (unsigned i = 0; i < rules->num_saves; i++) {
        rules->saves[i].reg = (uint8_t)get(r, UINT8_MAX);
        rules->saves[i].depth = (uint32_t)get(r, UINT32_MAX);
    }
}

/* The real sites are in the catch table. The unwind table asks one of them for the personality. */
static void get_catcher(Reader *r, FrameRecord *record)
{
    Image *image = r->image;
    Exceptions *exceptions = &r->module->exceptions;
    LandingPad pad = {.personality = get_optional(r)};
    if (!pad.personality || !require(r, image->catch_tables, "a frame"))
        return;
    record->catch_table_at = (uint32_t)get(r, UINT32_MAX);
    record->first_site = image->call_sites.count;
    if (TJ_PUSH(r->arena, exceptions->pads, pad))
        TJ_PUSH(r->arena, image->call_sites, (CallSite){.pad = exceptions->pads.count - 1});
    record->end_site = image->call_sites.count;
}

static bool get_frames(Reader *r)
{
    Image *image = r->image;
    image->catch_tables = get_optional(r);
    uint32_t count = tj_cursor_count(&r->cursor);
    FrameRules *rules = TJ_NEW(r->arena, FrameRules, count);
    if (!rules || !TJ_RESERVE(r->arena, image->frames, count))
        return false;
    for (uint32_t i = 0; i < count && is_sound(r); i++) {
        FrameRecord *record = &image->frames.at[image->frames.count++];
        *record = (FrameRecord){.symbol = get_reference(r), .rules = &rules[i]};
        const Symbol *symbol = &r->module->symbols.at[record->symbol];
        require(r, is_routine(symbol), "a frame");
        record->body = symbol->code_offset + (uint32_t)get(r, symbol->code_bytes);
        get_rules(r, &rules[i]);
        get_catcher(r, record);
    }
    return is_sound(r);
}

static StartupCall get_call(Reader *r)
{
    SymbolId function = get_reference(r);
    return (StartupCall){function, get(r, 1) ? PRIORITY_INITIALIZER : DEFAULT_PRIORITY};
}

static bool get_startup(Reader *r)
{
    Module *module = r->module;
    for (uint32_t count = tj_cursor_count(&r->cursor); count-- && is_sound(r);)
        TJ_PUSH(r->arena, module->constructors, get_call(r));
    module->num_initializers = (uint32_t)get(r, module->constructors.count);
    for (uint32_t count = tj_cursor_count(&r->cursor); count-- && is_sound(r);)
        TJ_PUSH(r->arena, module->destructors, get_call(r));
    SymbolId descriptors = module->thread_descriptors = get_variable(r, sizeof(ThreadLocal));
    uint64_t count =
        get(r, descriptors ? module->symbols.at[descriptors].data->size_bytes / sizeof(ThreadLocal)
                           : 0);
    require(r, count || !descriptors, "a table");
    for (SymbolId last = 0; count-- && is_sound(r);) {
        ThreadLocalUse use = {.variable = get_reference(r)};
        if (require(r, use.variable > last, "a thread-local"))
            TJ_PUSH(r->arena, module->thread_locals, use);
        last = use.variable;
    }
    return is_sound(r);
}

static void get_function(Reader *r, tjit_function *function)
{
    function->flags = (uint32_t)get(r, UINT32_MAX);
    function->num_params = tj_cursor_count(&r->cursor);
    function->num_results = tj_cursor_count(&r->cursor);
    size_t count = (size_t)function->num_params + function->num_results;
    uint8_t *types = TJ_NEW(r->arena, uint8_t, count);
    const char **spellings = TJ_NEW(r->arena, const char *, count);
    if (!types || !spellings)
        return;
    for (size_t i = 0; i < count; i++) {
        types[i] = (uint8_t)get(r, TJIT_TYPE_POINTER);
        spellings[i] = tj_cursor_string(&r->cursor, NULL);
    }
    function->params = types;
    function->results = types + function->num_params;
    function->spellings = spellings;
    function->offset = SIZE_MAX;
}

static SavedExport get_export(Reader *r)
{
    SavedExport export = {.symbol = get_reference(r)};
    Symbol *symbol = &r->module->symbols.at[export.symbol];
    symbol->flags |= SYMBOL_KEEP;
    require(r, tj_symbol_is_exported(symbol), "an export");
    export.is_function = get(r, 1);
    if (export.is_function) {
        export.caller = get_optional(r);
        require(r, !export.caller || is_routine(&r->module->symbols.at[export.caller]), "a caller");
        get_function(r, &export.function);
    }
    return export;
}

static bool get_interface(Reader *r)
{
    Saved *saved = &r->restored->saved;
    saved->num_ops = get(r, UINT32_MAX);
    saved->checks_bounds = get(r, 1);
    saved->profile = get_variable(r, sizeof(Profile));
    saved->thread_limit = get_variable(r, sizeof(int64_t));
    for (uint32_t count = tj_cursor_count(&r->cursor); count-- && is_sound(r);)
        TJ_PUSH(r->arena, saved->libraries, tj_cursor_string(&r->cursor, NULL));
    for (uint32_t count = tj_cursor_count(&r->cursor); count-- && is_sound(r);)
        TJ_PUSH(r->arena, saved->exports, get_export(r));
    return is_sound(r);
}

static bool get_origins(Reader *r)
{
    uint32_t num_files = tj_cursor_count(&r->cursor);
    Origin *files = TJ_NEW(r->arena, Origin, num_files);
    if (!files || !require(r, num_files, "a place"))
        return false;
    for (uint32_t i = 0; i < num_files; i++) {
        const char *name = tj_cursor_string(&r->cursor, NULL);
        files[i] = (Origin){.op = "", .file = name, .file_length = strlen(name)};
    }
    uint32_t count = tj_cursor_count(&r->cursor);
    if (!TJ_RESERVE(r->arena, r->restored->origins, count))
        return false;
    for (uint32_t line = 0; count--;) {
        Origin origin = files[get(r, num_files - 1)];
        origin.line = line = tj_cursor_step(&r->cursor, line, (uint64_t)UINT32_MAX + 1);
        origin.column = (uint32_t)get(r, UINT32_MAX);
        r->restored->origins.at[r->restored->origins.count++] = origin;
    }
    return is_sound(r);
}

static bool get_places(Reader *r)
{
    _Static_assert(TJ_NO_SOURCE == UINT32_MAX, "the file has 1 more than each source");
    Image *image = r->image;
    r->restored->saved.has_places = get(r, 1);
    if (!r->restored->saved.has_places || !r->request->wants_places || !get_origins(r))
        return is_sound(r);
    uint32_t num_origins = r->restored->origins.count;
    for (SymbolId id = 1; id < r->module->symbols.count; id++)
        r->module->symbols.at[id].source = (uint32_t)get(r, num_origins) - 1;
    uint32_t count = tj_cursor_count(&r->cursor);
    if (!TJ_RESERVE(r->arena, image->marks, count))
        return false;
    for (uint32_t at = 0, number = 0; count--;) {
        at = tj_cursor_step(&r->cursor, at, (uint64_t)image->code_bytes + 1);
        number = tj_cursor_step(&r->cursor, number, (uint64_t)num_origins + 1);
        image->marks.at[image->marks.count++] = (CodeMark){.at = at, .source = number - 1};
    }
    return is_sound(r);
}

bool tj_read_saved(const LoadRequest *request, Module *module, Image *image, Restored *restored)
{
    Reader r = {.request = request,
                .module = module,
                .image = image,
                .restored = restored,
                .arena = module->arena};
    *image = (Image){0};
    *restored = (Restored){0};
    return tj_cursor_open(&r.cursor, request->bytes, request->size_bytes, module->diag) &&
           get_machine(&r) && get_code(&r) && get_symbols(&r) && get_relocations(&r) &&
           get_frames(&r) && get_startup(&r) && get_interface(&r) && get_places(&r);
}
