/* Writes the format of format.h. read.c has a function for each of these that adds to the table. */
#include "saved/format.h"
#include "saved/saved.h"

#include "target/target.h"

#include <stdlib.h>

typedef struct Writer {
    const SaveRequest *request;
    const Module *module;
    const Image *image;
    Arena *arena;
    Bytes table;
    TJ_ARRAY(uint32_t) sources; /* each that has a place, in order; the file has their indexes */
    bool is_measuring;
    uint64_t size_bytes, checksum;
} Writer;

static void put(Writer *w, uint64_t number)
{
    tj_bytes_uleb(w->arena, &w->table, number);
}

static void put_signed(Writer *w, int64_t number)
{
    put(w, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
}

static void put_name(Writer *w, const char *name, size_t length)
{
    put(w, length);
    tj_bytes_append(w->arena, &w->table, name, length);
    put(w, 0);
}

static void put_string(Writer *w, const char *string)
{
    put_name(w, string, strlen(string));
}

static void put_machine(Writer *w)
{
    const Target *target = w->module->target;
    put_string(w, target->name);
    put_string(w, w->module->cpu->name);
    put(w, (unsigned)__builtin_popcount(w->module->features));
    for (unsigned left = w->module->features; left; left &= left - 1)
        put_string(w, tj_feature_name(target->cpus, left));
}

static bool is_needed(const Writer *w, SymbolId id)
{
    return w->request->layout->places[id].needs;
}

static SavedKind kind_of(const Writer *w, SymbolId id)
{
    const Symbol *symbol = &w->module->symbols.at[id];
    switch (symbol->kind) {
    case SYMBOL_FUNCTION: return symbol->is_kernel ? SAVED_KERNEL : SAVED_FUNCTION;
    case SYMBOL_KERNEL: return SAVED_KERNEL;
    case SYMBOL_DATA: return is_needed(w, id) ? SAVED_DATA : SAVED_EXTERNAL;
    case SYMBOL_ALIAS: return is_needed(w, id) ? SAVED_ALIAS : SAVED_EXTERNAL;
    default: return SAVED_EXTERNAL;
    }
}

static void put_symbol(Writer *w, SymbolId id)
{
    const Symbol *symbol = &w->module->symbols.at[id];
    SavedKind kind = kind_of(w, id);
    unsigned flags = 0;
    for (unsigned bit = 0; bit < NUM_SAVED_FLAGS; bit++)
        flags |= symbol->flags & tj_saved_flags[bit] ? 1U << bit : 0;
    put(w, kind);
    put(w, flags);
    put_name(w, symbol->name,
             kind == SAVED_EXTERNAL && !is_needed(w, id) ? 0 : symbol->name_length);
    put(w, w->request->saved->shapes[id]);
    if (kind == SAVED_FUNCTION || kind == SAVED_KERNEL) {
        put(w, symbol->code_bytes ? symbol->code_offset : 0);
        put(w, symbol->code_bytes);
    }
}

static void put_data(Writer *w, const Data *data)
{
    put(w, data->size_bytes);
    put(w, data->align_bytes ? (unsigned)__builtin_ctz(data->align_bytes) : 0);
    put(w, !data->bytes ? SAVED_ZEROS : data->is_apart ? SAVED_APART : SAVED_BYTES);
    put(w, data->num_addresses);
    for (uint32_t i = 0; i < data->num_addresses; i++) {
        put(w, data->addresses[i].offset);
        put(w, data->addresses[i].symbol);
        put_signed(w, data->addresses[i].addend);
    }
}

/* What one symbol says of another comes after them all. */
static void put_symbols(Writer *w)
{
    put(w, w->module->symbols.count - 1);
    for (SymbolId id = 1; id < w->module->symbols.count; id++)
        put_symbol(w, id);
    for (SymbolId id = 1; id < w->module->symbols.count; id++) {
        const Symbol *symbol = &w->module->symbols.at[id];
        if (kind_of(w, id) == SAVED_DATA) {
            put_data(w, symbol->data);
        } else if (kind_of(w, id) == SAVED_ALIAS) {
            put(w, symbol->alias.symbol);
            put_signed(w, symbol->alias.offset);
        }
    }
}

static void put_relocations(Writer *w)
{
    const Target *target = w->module->target;
    const Relocation *first = w->image->relocations.at;
    uint32_t count = w->image->relocations.count, num_kinds = 0, last_at = 0;
    uint8_t kinds[UINT8_MAX + 1], numbers[UINT8_MAX + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!numbers[first[i].kind]) {
            kinds[num_kinds++] = first[i].kind;
            numbers[first[i].kind] = (uint8_t)num_kinds;
        }
    }
    put(w, num_kinds);
    for (uint32_t i = 0; i < num_kinds; i++)
        put_string(w, target->hole_kinds[kinds[i]].name);
    put(w, count);
    for (uint32_t i = 0; i < count; last_at = first[i++].at) {
        put_signed(w, (int64_t)first[i].at - last_at);
        put(w, first[i].symbol);
        put_signed(w, first[i].addend);
        put(w, (numbers[first[i].kind] - 1U) << 1 | first[i].through_slot);
    }
}

static void put_frame(Writer *w, const FrameRecord *record)
{
    FrameRules rules;
    w->module->target->glue->describe_frame(&record->frame, &rules);
    put(w, record->symbol);
    put(w, record->body - w->module->symbols.at[record->symbol].code_offset);
    put(w, rules.base);
    put(w, rules.base_offset);
    put(w, rules.num_saves);
    for (unsigned i = 0; i < rules.num_saves; i++) {
        put(w, rules.saves[i].reg);
        put(w, rules.saves[i].depth);
    }
    SymbolId personality = tj_personality_of(w->module, w->image, record);
    put(w, personality);
    if (personality)
        put(w, record->catch_table_at);
}

static void put_frames(Writer *w)
{
    put(w, is_needed(w, w->image->catch_tables) ? w->image->catch_tables : 0);
    put(w, w->image->frames.count);
    for (uint32_t i = 0; i < w->image->frames.count; i++)
        put_frame(w, &w->image->frames.at[i]);
}

static void put_calls(Writer *w, const StartupCall *calls, uint32_t count)
{
    put(w, count);
    for (uint32_t i = 0; i < count; i++) {
        put(w, calls[i].function);
        put(w, calls[i].priority == PRIORITY_INITIALIZER);
    }
}

static void put_startup(Writer *w)
{
    const Module *module = w->module;
    put_calls(w, module->constructors.at, module->constructors.count);
    put(w, module->num_initializers);
    put_calls(w, module->destructors.at, module->destructors.count);
    put(w, module->thread_descriptors);
    put(w, module->thread_locals.count);
    for (uint32_t i = 0; i < module->thread_locals.count; i++)
        put(w, module->thread_locals.at[i].variable);
}

static void put_export(Writer *w, const SavedExport *export)
{
    const tjit_function *function = &export->function;
    put(w, export->symbol);
    put(w, export->is_function);
    if (!export->is_function)
        return;
    put(w, export->caller);
    put(w, function->flags);
    put(w, function->num_params);
    put(w, function->num_results);
    for (uint32_t i = 0; i < function->num_params + function->num_results; i++) {
        put(w, i < function->num_params ? function->params[i]
                                        : function->results[i - function->num_params]);
        put_string(w, function->spellings[i]);
    }
}

static void put_interface(Writer *w)
{
    const Saved *saved = w->request->saved;
    put(w, saved->num_ops);
    put(w, saved->checks_bounds);
    put(w, is_needed(w, saved->profile) ? saved->profile : 0);
    put(w, is_needed(w, saved->thread_limit) ? saved->thread_limit : 0);
    put(w, saved->libraries.count);
    for (uint32_t i = 0; i < saved->libraries.count; i++)
        put_string(w, saved->libraries.at[i]);
    put(w, saved->exports.count);
    for (uint32_t i = 0; i < saved->exports.count; i++)
        put_export(w, &saved->exports.at[i]);
}

static int compare_sources(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Their order is kept, since it tells which function an op was written in. */
static bool list_sources(Writer *w)
{
    uint32_t num_all = 0;
    if (!TJ_RESERVE(w->arena, w->sources, (size_t)w->module->symbols.count + w->image->marks.count))
        return false;
    uint32_t *all = w->sources.at;
    for (SymbolId id = 1; id < w->module->symbols.count; id++)
        all[num_all++] = w->module->symbols.at[id].source;
    for (uint32_t i = 0; i < w->image->marks.count; i++)
        all[num_all++] = w->image->marks.at[i].source;
    qsort(all, num_all, sizeof *all, compare_sources);
    for (uint32_t i = 0; i < num_all && all[i] != TJ_NO_SOURCE; i++)
        if (!w->sources.count || all[i] != all[w->sources.count - 1])
            all[w->sources.count++] = all[i];
    return true;
}

/* 1 + its index, or 0. */
static uint32_t number_source(const Writer *w, uint32_t source)
{
    const uint32_t *found =
        bsearch(&source, w->sources.at, w->sources.count, sizeof source, compare_sources);
    return found ? (uint32_t)(found - w->sources.at) + 1 : 0;
}

/* The text is not saved, so an op with no location of its own has its place in that. File 0 is the
 * program. */
static void put_origins(Writer *w)
{
    SourceMap *map = w->request->sources;
    SourcePlace *places = TJ_NEW(w->arena, SourcePlace, w->sources.count);
    if (!places)
        return;
    for (uint32_t i = 0; i < w->sources.count; i++)
        places[i] = tj_find_source(map, w->sources.at[i]);
    put(w, 1 + (uint64_t)map->files.count);
    put_string(w, map->name);
    for (uint32_t i = 0; i < map->files.count; i++)
        put_string(w, map->files.at[i]);
    put(w, w->sources.count);
    for (uint32_t i = 0, last_line = 0; i < w->sources.count; i++) {
        uint32_t line = places[i].file ? places[i].line : places[i].text_line;
        put(w, places[i].file);
        put_signed(w, (int64_t)line - last_line);
        put(w, places[i].file ? places[i].column : places[i].text_column);
        last_line = line;
    }
}

/* They come last, so that a reader which does not want them can stop. */
static void put_places(Writer *w)
{
    put(w, w->request->saved->has_places);
    if (!w->request->saved->has_places || !list_sources(w))
        return;
    put_origins(w);
    for (SymbolId id = 1; id < w->module->symbols.count; id++)
        put(w, number_source(w, w->module->symbols.at[id].source));
    put(w, w->image->marks.count);
    for (uint32_t i = 0, last_at = 0, last_number = 0; i < w->image->marks.count; i++) {
        const CodeMark *mark = &w->image->marks.at[i];
        uint32_t number = number_source(w, mark->source);
        put_signed(w, (int64_t)mark->at - last_at);
        put_signed(w, (int64_t)number - last_number);
        last_at = mark->at;
        last_number = number;
    }
}

static void emit_words(Writer *w, const void *words, size_t size_bytes)
{
    w->size_bytes += size_bytes;
    if (w->is_measuring || !size_bytes)
        return;
    w->checksum = tj_saved_checksum(w->checksum, words, size_bytes);
    w->request->write(w->request->user, words, size_bytes);
}

static void emit(Writer *w, const void *bytes, size_t size_bytes, uint64_t align_bytes)
{
    uint64_t word = 0;
    size_t tail_bytes = size_bytes % sizeof word;
    while (w->size_bytes % align_bytes)
        emit_words(w, &word, sizeof word);
    emit_words(w, bytes, size_bytes - tail_bytes);
    if (tail_bytes)
        emit_words(w, memcpy(&word, (const char *)bytes + size_bytes - tail_bytes, tail_bytes),
                   sizeof word);
}

static void emit_file(Writer *w, const SavedHeader *header)
{
    w->size_bytes = 0;
    emit(w, header, sizeof *header, SAVED_WORD_BYTES);
    emit(w, w->table.at, w->table.count, SAVED_WORD_BYTES);
    emit(w, w->image->code, w->image->code_bytes, SAVED_WORD_BYTES);
    for (SymbolId id = 1; id < w->module->symbols.count; id++) {
        const Data *data = kind_of(w, id) == SAVED_DATA ? w->module->symbols.at[id].data : NULL;
        if (data && data->bytes)
            emit(w, data->bytes, data->size_bytes, tj_saved_alignment(data));
    }
    emit(w, &(uint64_t){w->checksum}, sizeof w->checksum, SAVED_WORD_BYTES);
}

bool tj_write_saved(const SaveRequest *request, Arena *scratch)
{
    Writer w = {request, request->module, request->image, scratch, .is_measuring = true};
    put_machine(&w);
    put(&w, w.image->code_bytes);
    put(&w, (unsigned)__builtin_ctz(w.image->align_bytes));
    put_symbols(&w);
    put_relocations(&w);
    put_frames(&w);
    put_startup(&w);
    put_interface(&w);
    put_places(&w);
    if (tj_failed(scratch->diag))
        return false;
    SavedHeader header = {.version = SAVED_VERSION,
                          .table_bytes = tj_align_up(w.table.count, SAVED_WORD_BYTES)};
    memcpy(header.magic, TJIT_SAVED_MAGIC, sizeof header.magic);
    emit_file(&w, &header);
    header.size_bytes = w.size_bytes;
    w.is_measuring = false;
    emit_file(&w, &header);
    return true;
}
