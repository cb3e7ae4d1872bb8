/* Gives each of an image's marks its function in the code, and its function in the text. */
#include "debug/places.h"

#include <stdlib.h>
#include <string.h>

typedef struct Run {
    uintptr_t start, end;
    tjit_code_place place;
} Run;

/* The names follow the runs. */
struct Places {
    size_t num_runs;
    Run runs[];
};

typedef struct Routine {
    uint32_t key; /* where it starts, in the code or in the text */
    const Symbol *symbol;
    const char *name; /* the table's copy; NULL for a kernel */
} Routine;

typedef struct Routines {
    Routine *at;
    size_t count;
} Routines;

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

static void list_routines(const Module *module, char *names, Routines *by_code, Routines *by_text)
{
    for (SymbolId id = 1; id < module->symbols.count; id++) {
        const Symbol *symbol = &module->symbols.at[id];
        const char *name = NULL;
        if (symbol->kind == SYMBOL_FUNCTION) {
            name = memcpy(names, symbol->name, symbol->name_length + 1);
            names += symbol->name_length + 1;
            if (symbol->name_length && symbol->source != TJ_NO_SOURCE)
                by_text->at[by_text->count++] = (Routine){symbol->source, symbol, name};
        }
        if (tj_symbol_has_code(symbol))
            by_code->at[by_code->count++] = (Routine){symbol->code_offset, symbol, name};
    }
    qsort(by_code->at, by_code->count, sizeof(Routine), compare_keys);
    qsort(by_text->at, by_text->count, sizeof(Routine), compare_keys);
}

static tjit_code_place place_of(const Routine *routine, uint32_t source, const Routines *by_text,
                                uintptr_t code)
{
    if (source == TJ_NO_SOURCE)
        source = routine->symbol->source;
    const Routine *author = source == TJ_NO_SOURCE ? NULL : last_up_to(by_text, source);
    bool is_inlined = author && author->key != routine->symbol->source;
    return (tjit_code_place){.start = (const void *)(code + routine->key),
                             .function = routine->name,
                             .inlined = is_inlined ? author->name : NULL,
                             .offset = source == TJ_NO_SOURCE ? SIZE_MAX : source};
}

static void add_runs(Places *places, const LoadedCode *code, const Routines *by_code,
                     const Routines *by_text)
{
    const CodeMark *marks = code->image->marks.at;
    for (uint32_t i = 0, count = code->image->marks.count; i < count; i++) {
        const Routine *routine = last_up_to(by_code, marks[i].at);
        if (!routine)
            continue;
        uint32_t end = routine->key + routine->symbol->code_bytes;
        if (i + 1 < count && marks[i + 1].at < end)
            end = marks[i + 1].at;
        places->runs[places->num_runs++] =
            (Run){code->address + marks[i].at, code->address + end,
                  place_of(routine, marks[i].source, by_text, code->address)};
    }
}

Places *tj_places_create(const LoadedCode *code, Arena *scratch)
{
    const Module *module = code->module;
    size_t names_at = sizeof(Places) + code->image->marks.count * sizeof(Run);
    size_t size_bytes = names_at;
    for (SymbolId id = 1; id < module->symbols.count; id++)
        if (module->symbols.at[id].kind == SYMBOL_FUNCTION)
            size_bytes += module->symbols.at[id].name_length + 1;
    Routines by_code = {TJ_NEW(scratch, Routine, module->symbols.count), 0};
    Routines by_text = {TJ_NEW(scratch, Routine, module->symbols.count), 0};
    Places *places = by_code.at && by_text.at ? malloc(size_bytes) : NULL;
    if (!places) {
        tj_fail(scratch->diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
        return NULL;
    }
    places->num_runs = 0;
    list_routines(module, (char *)places + names_at, &by_code, &by_text);
    add_runs(places, code, &by_code, &by_text);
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
