/* Gives each of an image's marks its function in the code, its function in the program, and its
 * location. */
#include "debug/places.h"

#include <stdlib.h>
#include <string.h>

typedef struct Run {
    uintptr_t start, end;
    tjit_code_place place;
} Run;

/* The names of functions and of files follow the runs. */
struct Places {
    size_t num_runs;
    Run runs[];
};

typedef struct Routine {
    uint32_t key; /* where it starts, in the code or as a source */
    const Symbol *symbol;
    const char *name; /* the table's copy; NULL for a kernel */
} Routine;

typedef struct Routines {
    Routine *at;
    size_t count;
} Routines;

/* What the places are made from. */
typedef struct Table {
    const LoadedCode *code;
    Routines by_code, by_source;
    const char **files; /* the copies of SourceMap.files */
    uint32_t num_files;
} Table;

/* A C interface has its function's place and a longer name; the function must come last. */
static int compare_keys(const void *left, const void *right)
{
    const Routine *a = left;
    const Routine *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (int)b->symbol->name_length - (int)a->symbol->name_length;
}

static const Routine *last_up_to(const Routines *routines, uint32_t key)
{
    size_t low = 0;
    for (size_t high = routines->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (routines->at[middle].key <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &routines->at[low - 1] : NULL;
}

static void list_routines(const Module *module, char *names, Routines *by_code, Routines *by_source)
{
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        const Symbol *symbol = &module->symbols.at[id];
        const char *name = NULL;
        if (symbol->kind == SYMBOL_FUNCTION && !symbol->is_kernel) {
            name = memcpy(names, symbol->name, symbol->name_length + 1);
            names += symbol->name_length + 1;
            if (symbol->name_length && symbol->source != TJ_NO_SOURCE)
                by_source->at[by_source->count++] = (Routine){symbol->source, symbol, name};
        }
        if (tj_symbol_has_code(symbol))
            by_code->at[by_code->count++] = (Routine){symbol->code_offset, symbol, name};
    }
    qsort(by_code->at, by_code->count, sizeof(Routine), compare_keys);
    qsort(by_source->at, by_source->count, sizeof(Routine), compare_keys);
}

static tjit_code_place place_of(const Table *table, const Routine *routine, uint32_t source)
{
    const LoadedCode *code = table->code;
    if (source == TJ_NO_SOURCE)
        source = routine->symbol->source;
    const Routine *author = source == TJ_NO_SOURCE ? NULL : last_up_to(&table->by_source, source);
    bool is_inlined = routine->name && author && author->key != routine->symbol->source;
    /* A loop that threads share is in a function of its own, which has the place of the program's.
     */
    bool is_own = routine->name && author && !is_inlined && source != routine->symbol->source;
    SourcePlace place = tj_find_source(code->sources, source);
    const char *file = place.file ? table->files[place.file - 1] : NULL;
    return (tjit_code_place){.start = (const void *)(code->address + routine->key),
                             .function = is_own ? author->name : routine->name,
                             .inlined = is_inlined ? author->name : NULL,
                             .offset = source == TJ_NO_SOURCE || !code->sources->has_text ? SIZE_MAX
                                                                                          : source,
                             .location = {file, place.line, place.column}};
}

static void add_runs(Places *places, const Table *table)
{
    const LoadedCode *code = table->code;
    const CodeMark *marks = code->image->marks.at;
    for (uint32_t i = 0, count = code->image->marks.count; i < count; i++) {
        const Routine *routine = last_up_to(&table->by_code, marks[i].at);
        if (!routine)
            continue;
        uint32_t end = routine->key + routine->symbol->code_bytes;
        if (i + 1 < count && marks[i + 1].at < end)
            end = marks[i + 1].at;
        places->runs[places->num_runs++] = (Run){code->address + marks[i].at, code->address + end,
                                                 place_of(table, routine, marks[i].source)};
    }
}

/* A file is listed only once a place has named it, so this asks about every source. */
static size_t count_name_bytes(const LoadedCode *code)
{
    size_t size_bytes = 0;
    for (SymbolId id = 1; id < code->module->symbols.count; id++) {
        const Symbol *symbol = &code->module->symbols.at[id];
        size_bytes += symbol->kind == SYMBOL_FUNCTION ? symbol->name_length + 1 : 0;
        if (tj_symbol_has_code(symbol))
            tj_find_source(code->sources, symbol->source);
    }
    for (uint32_t i = 0; i < code->image->marks.count; i++)
        tj_find_source(code->sources, code->image->marks.at[i].source);
    for (uint32_t i = 0; i < code->sources->files.count; i++)
        size_bytes += strlen(code->sources->files.at[i]) + 1;
    return size_bytes;
}

/* Returns the end of the copies. */
static char *copy_files(Table *table, char *names)
{
    for (uint32_t i = 0; i < table->num_files; i++) {
        table->files[i] = names;
        names = stpcpy(names, table->code->sources->files.at[i]) + 1;
    }
    return names;
}

Places *tj_places_create(const LoadedCode *code, Arena *scratch)
{
    const Module *module = code->module;
    size_t names_at = sizeof(Places) + code->image->marks.count * sizeof(Run);
    size_t size_bytes = names_at + count_name_bytes(code);
    Table table = {.code = code,
                   .by_code.at = TJ_NEW(scratch, Routine, module->symbols.count),
                   .by_source.at = TJ_NEW(scratch, Routine, module->symbols.count),
                   .files = TJ_NEW(scratch, const char *, code->sources->files.count),
                   .num_files = code->sources->files.count};
    Places *places =
        table.by_code.at && table.by_source.at && table.files && !tj_failed(scratch->diag)
            ? malloc(size_bytes)
            : NULL;
    if (!places) {
        tj_fail(scratch->diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
        return NULL;
    }
    places->num_runs = 0;
    list_routines(module, copy_files(&table, (char *)places + names_at), &table.by_code,
                  &table.by_source);
    add_runs(places, &table);
    return places;
}

static int compare_with_run(const void *address, const void *run)
{
    uintptr_t at = *(const uintptr_t *)address;
    return at < ((const Run *)run)->start ? -1 : at >= ((const Run *)run)->end;
}

const tjit_code_place *tj_places_find(const Places *places, uintptr_t address)
{
    const Run *run =
        bsearch(&address, places->runs, places->num_runs, sizeof(Run), compare_with_run);
    return run ? &run->place : NULL;
}
