/* An object file can ask the C library for a CPU level, but not for a feature. */
#ifndef TJ_API_CPU_GUARD_H
#define TJ_API_CPU_GUARD_H

#include "ir/module.h"

/* If the module's code needs features beyond its level, adds a first constructor that ends the
 * process with a message where one is absent. Call it once no more code will be added. */
bool tj_add_cpu_guard(Module *module, Arena *scratch);

#endif
