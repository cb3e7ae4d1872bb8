/* Lowers sparse tensors to memrefs, and leaves dense ones to the reader. */
#ifndef TJ_GEN_SERVE_SPARSE_H
#define TJ_GEN_SERVE_SPARSE_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether an op whose name starts with `prefix` takes, gives or is a function of a sparse tensor.
 */
bool tj_has_sparse_tensors(MlirModule module, const char *prefix);
/* Adds the copies after which MLIR's sparse passes may write in place. No pass that moves or merges
 * ops may come between. An error is MLIR's diagnostic. */
bool tj_copy_for_sparse_passes(MlirModule module);
/* After those passes: a dense tensor that they only load from needs no buffer. */
void tj_read_dense_tensors_directly(MlirModule module);

#ifdef __cplusplus
}
#endif

#endif
