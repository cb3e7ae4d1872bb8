/* CPU levels as the generator's users name them: by their built-in libraries. */
#ifndef TJ_GEN_LEVELS_H
#define TJ_GEN_LEVELS_H

#include "target/targets.h"

/* NULL for an unknown name. */
const Cpu *tj_gen_level_named(const char *name, size_t length);
/* The same, or by any name that mlir-tjit's --cpu takes: the level whose library serves that CPU.
 */
const Cpu *tj_gen_library_for(const char *name);

/* Every name, for a message: "A, B or C" for the conjunction "or". Lasts until the next call. */
const char *tj_gen_level_names(const char *conjunction);

#endif
