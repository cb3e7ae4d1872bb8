/* Tiled vector kernels for structured ops on buffers. */
#ifndef TJ_GEN_SERVE_KERNEL_KERNEL_H
#define TJ_GEN_SERVE_KERNEL_KERNEL_H

#include "gen/serve/session.h"

/* LLVM's, for what is already tiled and vectorised. -O3 would double the time of a miss. */
#define TILED_KERNEL_PASSES                                                                        \
    "function(sroa,early-cse,loop-mssa(loop-rotate,licm),instcombine<no-verify-fixpoint>,"         \
    "simplifycfg)"

/* If `@op` is one linalg.generic of a kind that has a scheme, returns a new module whose `@op` does
 * the same, for any sizes and strides. Otherwise a null module. */
MlirModule tj_kernel_for(Session *session, MlirModule module);

#endif
