/* What the server knows of structured ops, from their indexing maps. */
#ifndef TJ_GEN_SERVE_LINALG_H
#define TJ_GEN_SERVE_LINALG_H

#include "gen/serve/session.h"

/* Appends what MLIR's verifier demands of static sizes, for the reader to check in its place:
 *     LOOPS, then for each dimension of each operand: ARGUMENT DIMENSION CONSTANT FACTOR...
 * The subscript is the constant plus each factor times its loop's index. False if one is not. */
bool tj_linalg_describe_shapes(MlirOperation op, Buffer *out);

/* Makes the loop of a linalg.generic that walks memory in order the innermost, where that changes
 * no result. */
void tj_linalg_order_loops(MlirModule module);

/* Turns into loops each op on buffers that is too small for a kernel, or cannot be one. */
bool tj_linalg_expand_small(Session *session, MlirModule module);

#endif
