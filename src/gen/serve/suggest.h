/* Adds the nearest name to MLIR's complaint about an unknown op. */
#ifndef TJ_GEN_SERVE_SUGGEST_H
#define TJ_GEN_SERVE_SUGGEST_H

#include "gen/util.h"

#include <mlir-c/IR.h>

/* Any other message is left as it is. */
void tj_suggest_op(MlirContext context, Buffer *message);

#endif
