/* Part of tjit_mlir.h: the state of a walk over a module, and its tables, lists and text. */
#ifndef TJIT_MLIR_WALK_H
#define TJIT_MLIR_WALK_H

#ifndef TJIT_MLIR_H
#error "include tjit_mlir.h"
#endif

#include <llvm/Config/llvm-config.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Kept out of the path that every op takes. */
#define TJ_MLIR_RARE __attribute__((noinline, unused)) static

/* From MLIR's addresses to our handles. A key is one address, or two. */
typedef struct tj_mlir_entry {
    const void *key, *subkey;
    const void *handle;
} tj_mlir_entry;

typedef struct tj_mlir_table {
    tj_mlir_entry *entries;
    size_t count, capacity;
} tj_mlir_table;

typedef struct tj_mlir_buffer {
    void *at;
    size_t size_bytes;
} tj_mlir_buffer;

typedef struct tj_mlir_walk {
    tjit_mlir_site site; /* first, so that a callback's site leads back here */
    tjit_context *context;
    tjit_mlir_dialect dialect;
    bool has_dialect;
    tj_mlir_table known;        /* types, attributes and the kinds of ops */
    tj_mlir_table dictionaries; /* of ops' attributes */
    tj_mlir_table local;        /* the function's values and blocks */
    tj_mlir_buffer kinds, operands, types, successors, text;
    size_t num_kinds, length; /* of `kinds` and `text` */
    uintptr_t num_keys;       /* see tj_mlir_new_key */
    unsigned depth;           /* of types and attributes */
    size_t num_forward;       /* values that are used and not yet defined */
    MlirLocation location;
    bool skips_locations;   /* those of the ops in functions */
    MlirOperation function; /* the op of a module that the walk is in */
    MlirAsmState names;     /* of its values, once an op has to be printed */
    bool is_out_of_memory;
} tj_mlir_walk;

enum { TJ_MLIR_FIRST_CAPACITY = 512, TJ_MLIR_MAX_DEPTH = 64 };

static inline tj_mlir_walk *tj_mlir_walk_of(tjit_mlir_site *site)
{
    return (tj_mlir_walk *)(void *)site;
}

static inline bool tj_mlir_has_failed(const tj_mlir_walk *w)
{
    return tjit_builder_error(w->site.builder)->status != TJIT_OK;
}

static inline void *tj_mlir_out_of_memory(tj_mlir_walk *w)
{
    w->is_out_of_memory = true;
    tjit_builder_fail(w->site.builder, TJIT_ERR_MEMORY, "out of memory");
    return NULL;
}

TJ_MLIR_RARE void *tj_mlir_enlarge(tj_mlir_walk *w, tj_mlir_buffer *buffer, size_t size_bytes)
{
    void *grown = realloc(buffer->at, 2 * size_bytes + 512);
    if (!grown)
        return tj_mlir_out_of_memory(w);
    buffer->size_bytes = 2 * size_bytes + 512;
    return buffer->at = grown;
}

/* Keeps what the buffer holds. NULL when out of memory. */
static inline void *tj_mlir_reserve(tj_mlir_walk *w, tj_mlir_buffer *buffer, size_t size_bytes)
{
    return size_bytes < buffer->size_bytes ? buffer->at : tj_mlir_enlarge(w, buffer, size_bytes);
}

static inline tj_mlir_entry *tj_mlir_probe(const tj_mlir_table *table, const void *key,
                                           const void *subkey)
{
    for (size_t i = ((uintptr_t)key + 31 * (uintptr_t)subkey) * 0x9e3779b97f4a7c15U >> 32;; i++) {
        tj_mlir_entry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->key || (entry->key == key && entry->subkey == subkey))
            return entry;
    }
}

static inline const void *tj_mlir_find(const tj_mlir_table *table, const void *key,
                                       const void *subkey)
{
    return table->capacity ? tj_mlir_probe(table, key, subkey)->handle : NULL;
}

TJ_MLIR_RARE bool tj_mlir_grow(tj_mlir_table *table)
{
    tj_mlir_table grown = *table;
    grown.capacity = table->capacity ? 4 * table->capacity : (size_t)TJ_MLIR_FIRST_CAPACITY;
    grown.entries = (tj_mlir_entry *)calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (const tj_mlir_entry *old = table->entries; table->capacity--; old++)
        if (old->key)
            *tj_mlir_probe(&grown, old->key, old->subkey) = *old;
    free(table->entries);
    *table = grown;
    return true;
}

static inline const void *tj_mlir_keep(tj_mlir_walk *w, tj_mlir_table *table, const void *key,
                                       const void *subkey, const void *handle)
{
    if (2 * table->count++ >= table->capacity && !tj_mlir_grow(table))
        return tj_mlir_out_of_memory(w);
    tj_mlir_entry entry = {key, subkey, handle};
    *tj_mlir_probe(table, key, subkey) = entry;
    return handle;
}

/* A few old entries do no harm. It goes back to its first size, or each small function would pay
 * for a large one before it. */
static inline void tj_mlir_clear(tj_mlir_table *table)
{
    if (table->count < TJ_MLIR_FIRST_CAPACITY / 4)
        return;
    table->count = 0;
    table->capacity = TJ_MLIR_FIRST_CAPACITY;
    memset(table->entries, 0, table->capacity * sizeof *table->entries);
}

/* A key that is no address, being odd. */
static inline const void *tj_mlir_new_key(tj_mlir_walk *w)
{
    return (const void *)(2 * w->num_keys++ + 1);
}

static inline void tj_mlir_append(MlirStringRef piece, void *walk)
{
    tj_mlir_walk *w = (tj_mlir_walk *)walk;
    char *text = (char *)tj_mlir_reserve(w, &w->text, w->length + piece.length + 1);
    if (!text)
        return;
    if (piece.length)
        memcpy(text + w->length, piece.data, piece.length);
    w->length += piece.length;
    text[w->length] = '\0';
}

static inline const char *tj_mlir_text(const tj_mlir_walk *w)
{
    return w->is_out_of_memory ? "" : (const char *)w->text.at;
}

static inline MlirStringRef tj_mlir_string(const char *text)
{
    return mlirStringRefCreate(text, strlen(text));
}

/* Starts the walk's text afresh. */
static inline const char *tj_mlir_start_text(tj_mlir_walk *w, MlirStringRef text)
{
    w->length = 0;
    tj_mlir_append(text, w);
    return tj_mlir_text(w);
}

static inline bool tj_mlir_is(MlirStringRef name, const char *text)
{
    return name.length == strlen(text) && memcmp(name.data, text, name.length) == 0;
}

static inline MlirStringRef tj_mlir_name(MlirOperation op)
{
    return mlirIdentifierStr(mlirOperationGetName(op));
}

static inline tjit_value tjit_mlir_refuse(tjit_mlir_site *site, const char *what)
{
    char message[400];
    MlirStringRef name = tj_mlir_name(site->op);
    snprintf(message, sizeof message, "'%.*s' %s", (int)name.length, name.data, what);
    tjit_builder_fail(site->builder, TJIT_ERR_UNSUPPORTED, message);
    return NULL;
}

static inline int64_t tjit_mlir_integer(tjit_mlir_site *site, const char *name)
{
    MlirAttribute attr = mlirOperationGetAttributeByName(site->op, tj_mlir_string(name));
    if (attr.ptr && mlirAttributeIsAInteger(attr))
        return mlirIntegerAttrGetValueInt(attr);
    char what[100];
    snprintf(what, sizeof what, "needs an integer attribute '%s'", name);
    tjit_mlir_refuse(site, what);
    return 0;
}

/* After a look-up in the context, whose error becomes the builder's. */
static inline void tj_mlir_check_look_up(tj_mlir_walk *w, tjit_status status)
{
    if (status == TJIT_OK)
        return;
    char what[340];
    snprintf(what, sizeof what, "cannot be built: %.300s", tjit_context_error(w->context)->message);
    if (status == TJIT_ERR_MEMORY)
        tjit_builder_fail(w->site.builder, status, "out of memory");
    tjit_mlir_refuse(&w->site, what);
}

/* Guards recursion; pair a true result with `w->depth--`. */
static inline bool tj_mlir_descend(tj_mlir_walk *w)
{
    if (w->depth == TJ_MLIR_MAX_DEPTH)
        tjit_mlir_refuse(&w->site, "has a type or an attribute that nests more than 64 deep");
    return !tj_mlir_has_failed(w) && ++w->depth;
}

/* For what is needed only during one call. NULL when out of memory. */
static inline void *tj_mlir_allocate(tj_mlir_walk *w, size_t count, size_t size_bytes)
{
    void *memory = calloc(count + 1, size_bytes);
    return memory ? memory : tj_mlir_out_of_memory(w);
}

#endif
