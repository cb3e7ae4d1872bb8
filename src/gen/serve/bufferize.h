/* Turns tensors into buffers. MLIR's analysis of what may be written in place is not used: it
 * misses buffers that calls, loops and branches make shared. */
#ifndef TJ_GEN_SERVE_BUFFERIZE_H
#define TJ_GEN_SERVE_BUFFERIZE_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both report an error as MLIR's diagnostic. */

/* copies.cpp: adds the copies after which every op may write in place. No pass that moves or merges
 * ops may follow before tj_bufferize. */
bool tj_copy_shared_tensors(MlirModule module);
/* With `is_contiguous`, functions take and return buffers with no strides. */
bool tj_bufferize(MlirModule module, bool is_contiguous);

#ifdef __cplusplus
}
#endif

#endif
