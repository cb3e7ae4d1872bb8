/* Makes a module count its functions, loops and kernels. */
#ifndef TJ_PROFILE_PROBES_H
#define TJ_PROFILE_PROBES_H

#include "base/source_map.h"
#include "ir/module.h"

/* For a module as it was read. Returns the Profile, or 0 after an error. Resets `scratch`. */
SymbolId tj_add_probes(Module *module, SourceMap *sources, Arena *scratch);

#endif
