/* Keeps dense tensors and linalg for the reader, in a module of which MLIR must lower a part.
 *
 * Coroutines and OpenMP pass through LLVM IR, which has no tensors. So the two kinds of op are
 * first put in different functions, which call each other with memrefs. Those for MLIR are then
 * lowered as a module of their own, which the reader links with the rest by name.
 *
 * An error is MLIR's diagnostic. */
#ifndef TJ_GEN_SERVE_DENSE_H
#define TJ_GEN_SERVE_DENSE_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* async_values.cpp. The first makes each tensor that a task takes or gives a memref. The second
 * completes that, between the counting of references and the lowering to calls of the runtime. */
bool tj_box_async_tensors(MlirModule module);
void tj_unbox_async_tensors(MlirModule module);

/* outline.cpp: leaves no dense op in a function with an op of `omp`, or in a task. */
bool tj_outline_dense_ops(MlirModule module);

/* split.cpp. Moves what must pass through LLVM IR to a new module, or with `takes_most` all that
 * MLIR can lower. A null module if nothing needs to stay. */
MlirModule tj_split_off(MlirModule module, bool takes_most);

#ifdef __cplusplus
}

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinTypes.h>

namespace tj
{

/* A function that takes tensors for the memrefs of a declaration has its name and then this. Once
 * they are in two modules they share the name, and the reader lends it the memrefs. */
constexpr llvm::StringLiteral BODY_SUFFIX = ".with_tensors";

/* Whether the op itself is for the reader alone. */
bool is_dense(mlir::Operation *op);
bool contains(mlir::Operation *root, bool (*is_wanted)(mlir::Operation *));

mlir::Type memref_like(mlir::Type tensor);
/* A new memref with the elements of a tensor or memref; null after an error. */
mlir::Value copy_to_heap(mlir::OpBuilder &builder, mlir::Location place, mlir::Value shaped);

} // namespace tj
#endif

#endif
