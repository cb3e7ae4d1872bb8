/* Makes a module count its functions, loops and kernels. */
#ifndef TJ_PROFILE_PROBES_H
#define TJ_PROFILE_PROBES_H

#include "ir/module.h"

/* For a module as it was read from `text`, which may be NULL. Returns the Profile, or 0 after an
 * error. Resets `scratch`. */
SymbolId tj_add_probes(Module *module, const char *text, size_t length, Arena *scratch);

#endif
