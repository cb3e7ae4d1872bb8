/* Modules that call one another. */
#ifndef TJ_API_LINKING_H
#define TJ_API_LINKING_H

#include "api/context.h"

/* A digest of the machine values that a function takes and returns, in which a memref and its
 * descriptor agree. 0, which agrees with any, for a variadic function or NULL. Saved modules hold
 * it. */
uint32_t tj_shape_of(TypeRef function);
/* That of each symbol, by SymbolId. NULL after an error. */
uint32_t *tj_list_shapes(const Module *module, const ReadResult *read, Arena *arena);

/* Makes a module that has just been linked hold each module that it uses, and checks that it uses
 * their symbols as they are defined. */
bool tj_hold_callees(tjit_context *context, tjit_module *loaded, const Module *module,
                     const Layout *layout, const uintptr_t *addresses, const uint32_t *shapes);

#endif
