/* Loads a stitched module into memory and gives every symbol that it uses an address. */
#ifndef TJ_EXEC_LINK_H
#define TJ_EXEC_LINK_H

#include "exec/memory.h"
#include "exec/resolve.h"
#include "object/layout.h"

typedef struct LinkOptions {
    MemoryPool *pool;
    Resolver *resolver; /* NULL: look nothing up */
    bool allow_missing; /* for code that will not run */
} LinkOptions;

/* Returns the addresses of the layout's needed symbols, by SymbolId, in `scratch`. After an error
 * returns NULL and leaves no memory to release. */
const uintptr_t *tj_link(Memory *memory, const Module *module, const Image *image,
                         const Layout *layout, Arena *scratch, const LinkOptions *options);

#endif
