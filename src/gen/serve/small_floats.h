/* Keeps ops on the float types that LLVM lacks, such as f4E2M1FN, from stock MLIR's lowering. That
 * rounds some of them wrongly and has none for the rest, while the runtime has them all. */
#ifndef TJ_GEN_SERVE_SMALL_FLOATS_H
#define TJ_GEN_SERVE_SMALL_FLOATS_H

#include "gen/serve/ops.h"

/* Whether an op in `root` computes on such a type. Moving its bits does not count. */
bool tj_computes_on_small_floats(MlirOperation root);

/* Replaces each such op by a call. Returns an array of MlirBlock, each with a copy of one. */
Buffer tj_hide_small_float_ops(MlirModule module);
/* Once the module is in the llvm dialect, makes each op the body of the function that it calls.
 * Frees `hidden`, also if the lowering has failed. */
void tj_restore_small_float_ops(MlirModule module, Buffer hidden);

#endif
