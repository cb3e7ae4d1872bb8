/* What programs on tensors need, before and after MLIR bufferizes them. */
#ifndef TJ_GEN_SERVE_TENSORS_H
#define TJ_GEN_SERVE_TENSORS_H

#include "gen/serve/session.h"

/* Restates the ops that MLIR's passes refuse or get wrong: loads of `ml_program` globals, and a
 * softmax on buffers. Also moves a transpose into the product that reads it. */
void tj_restate_for_bufferization(MlirModule module);

/* Frees each new buffer after its last use, where no pointer to it can be left. */
void tj_free_temporaries(MlirModule module);

#endif
