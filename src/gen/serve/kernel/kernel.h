/* Tiled vector kernels for structured ops on buffers. */
#ifndef TJ_GEN_SERVE_KERNEL_KERNEL_H
#define TJ_GEN_SERVE_KERNEL_KERNEL_H

#include "gen/serve/session.h"

/* `module` has one linalg.generic, alone in `@op`. Returns a new module whose `@op` does the same,
 * for any sizes and strides, or a null module if the op is of no kind that has a scheme. */
MlirModule tj_kernel_for(Session *session, MlirModule module);

#endif
