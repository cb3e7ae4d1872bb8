/* The built-in template libraries: read-only data in the binary, which need no start-up work. */
#ifndef TJ_STORE_BUILTIN_H
#define TJ_STORE_BUILTIN_H

#include "target/cpu.h"

/* Each level's library is complete in itself. NULL if the build left it out. */
const Pack *tj_builtin_pack(const Cpu *cpu);

#endif
