/* The directives of a templates file: `// for`, `// list` and `// only`. */
#ifndef TJ_GEN_EXPAND_H
#define TJ_GEN_EXPAND_H

#include "gen/util.h"
#include "target/cpu.h"

#include <mlir-c/IR.h>

/* Expands the directives and parses the outcome. On failure the module is null, and `error` has
 * a message that begins with the place in the source. */
MlirModule tj_gen_parse_source(MlirContext context, const char *path, const char *text,
                               const Cpu *cpu, Buffer *error);

#endif
