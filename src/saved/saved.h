/* A module between stitching and linking, to bytes and back. */
#ifndef TJ_SAVED_SAVED_H
#define TJ_SAVED_SAVED_H

#include "base/origin.h"
#include "base/source_map.h"
#include "object/layout.h"

/* A symbol that the host can look up. */
typedef struct SavedExport {
    SymbolId symbol;
    SymbolId caller; /* its tjit_packed_function, or 0 */
    bool is_function;
    tjit_function function; /* with its spellings */
} SavedExport;

/* What is saved beside the Module and its Image. */
typedef struct Saved {
    TJ_ARRAY(SavedExport) exports;
    TJ_ARRAY(const char *) libraries;
    uint32_t *shapes;      /* by SymbolId; see api/linking.h */
    SymbolId profile;      /* or 0 */
    SymbolId thread_limit; /* an i64 for the loader to fill in, or 0 */
    uint64_t num_ops;
    bool checks_bounds, has_places;
} Saved;

typedef struct SaveRequest {
    const Module *module;
    const Image *image;
    const Layout *layout;
    const Saved *saved;
    SourceMap *sources;
    void (*write)(void *user, const void *bytes, size_t size_bytes);
    void *user;
} SaveRequest;

/* Writes all of it, or nothing. */
bool tj_write_saved(const SaveRequest *request, Arena *scratch);

typedef struct LoadRequest {
    const uint8_t *bytes;
    size_t size_bytes;
    bool is_lent;      /* they outlive the module */
    bool wants_places; /* if it has them */
} LoadRequest;

typedef struct Restored {
    Saved saved;
    TJ_ARRAY(Origin) origins; /* by `source` */
} Restored;

/* `module` is empty, and says which target and CPU the code must suit. What is read lies in its
 * arena and in the request's bytes, and is safe to lay out, link and announce. */
bool tj_read_saved(const LoadRequest *request, Module *module, Image *image, Restored *restored);

#endif
