/* Tells a misspelt op from one that the generator may know, and finds what was meant. */
#include "base/nearest.h"
#include "foreign/foreign.h"
#include "mlir/schema.h"

#include <stdio.h>

/* The schemas have every op of these dialects, but for two that MLIR defines in C++ alone. */
#define BUILT_IN_DIALECTS                                                                          \
    "affine arith builtin cf complex func index llvm math memref scf ub vector"
#define OPS_WITHOUT_SCHEMAS "affine.dma_start affine.dma_wait"
#define BARE_NAMES "call call_indirect constant module return unrealized_conversion_cast"

enum { MAX_SUGGESTIONS = 3, MAX_SHOWN_CHARS = 100 };

typedef struct Suggestions {
    Nearest nearest;
    Text at[MAX_SUGGESTIONS]; /* all as near as `nearest` */
    size_t count;
} Suggestions;

static void offer(Suggestions *found, Text name)
{
    Nearest one = {.word = found->nearest.word, .length = found->nearest.length};
    tj_nearest_offer(&one, name.at, name.length);
    if (!found->count || one.distance < found->nearest.distance) {
        found->nearest = one;
        found->count = 0;
    }
    if (one.distance == found->nearest.distance && found->count < MAX_SUGGESTIONS)
        found->at[found->count++] = name;
}

static Suggestions suggest(Text name, bool is_bare)
{
    Suggestions found = {.nearest = {.word = name.at, .length = name.length}};
    if (is_bare)
        for (const char *words = BARE_NAMES; *words;)
            offer(&found, tj_next_word(&words));
    else
        for (size_t i = 0; tj_schema_at(i); i++)
            offer(&found, tj_text_of(tj_schema_text(tj_schema_at(i)->name)));
    return found;
}

static bool refuse(Lowerer *l, const char *at, Text name, const Suggestions *found)
{
    char advice[MAX_SUGGESTIONS * (MAX_SHOWN_CHARS + sizeof "; did you mean ''?")] = "";
    size_t count = tj_nearest_is_close(&found->nearest) ? found->count : 0;
    for (size_t i = 0, used = 0; i < count && used < sizeof advice; i++)
        used += (size_t)snprintf(advice + used, sizeof advice - used, "%s '%.*s'%s",
                                 i ? " or" : "; did you mean", (int)found->at[i].length,
                                 found->at[i].at, i + 1 < count ? "" : "?");
    l->result->is_final = true;
    int length = name.length < MAX_SHOWN_CHARS ? (int)name.length : MAX_SHOWN_CHARS;
    return tj_error_at(l, at, "unknown op '%.*s'%s", length, name.at, advice);
}

/* One slip leaves a word's first or last letter. This spares real dialects the whole search. */
static bool resembles_built_in(Text dialect)
{
    for (const char *words = BUILT_IN_DIALECTS; *words;) {
        Text known = tj_next_word(&words);
        Nearest nearest = {.word = dialect.at, .length = dialect.length};
        if (known.length + 1 < dialect.length || dialect.length + 1 < known.length ||
            (*known.at != *dialect.at &&
             known.at[known.length - 1] != dialect.at[dialect.length - 1]))
            continue;
        tj_nearest_offer(&nearest, known.at, known.length);
        if (nearest.distance == 1)
            return true;
    }
    return false;
}

bool tj_check_op_name(Lowerer *l, const Operation *op)
{
    Text name = tj_word_at(op->start + (*op->start == '"'));
    if (!name.length || tj_find_schema(name))
        return true;
    const char *dot = memchr(name.at, '.', name.length);
    Text dialect = {name.at, dot ? (size_t)(dot - name.at) : 0};
    bool is_built_in = dot && tj_word_index(dialect, BUILT_IN_DIALECTS) >= 0;
    /* Of the built-in dialects, MLIR lets only `llvm` have ops that it does not know. */
    bool is_open = !is_built_in || tj_text_is(dialect, "llvm");
    if ((is_open && tj_store_may_define_ops(l->module->store)) ||
        (is_built_in ? tj_word_index(name, OPS_WITHOUT_SCHEMAS) >= 0
                     : dot && !resembles_built_in(dialect)))
        return true;
    Suggestions found = suggest(name, !dot);
    return (!is_built_in && found.nearest.distance != 1) || refuse(l, op->start, name, &found);
}
