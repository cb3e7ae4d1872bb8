/* The built-in template libraries: read-only data in the binary, which need no start-up work. */
#ifndef TJ_STORE_BUILTIN_H
#define TJ_STORE_BUILTIN_H

#include "store/pack.h"

/* Each level's library is complete in itself. */
const Pack *tj_builtin_pack(CpuLevel level);

#endif
