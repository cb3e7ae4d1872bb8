// An error on a line of older syntax says what has changed, whether it is the reader's or MLIR's.
// RUN: split-file %s %t
// RUN: not mlir-tjit %t/tensor 2>&1 | FileCheck %t/tensor
// RUN: not mlir-tjit %t/kind --no-generate 2>&1 | FileCheck %t/kind
// RUN: not mlir-tjit %t/mixed 2>&1 | FileCheck %t/mixed
//--- tensor
func.func @main() {
  %t = linalg.init_tensor [4] : tensor<4xf32>
  // CHECK: :2:8: error: {{.*}}older MLIR: it is now 'tensor.empty'
  return
}
//--- kind
func.func @main(%v: vector<4xf32>) {
  %x = vector.reduction <maxf>, %v : vector<4xf32> into f32
  // CHECK: :2:{{.*}}older MLIR: the kind is now 'maximumf' or 'maxnumf'
  return
}
//--- mixed
func.func @main(%t: tensor<4xf32>) {
  %p = llvm.mlir.undef : !llvm.ptr<f32>
  // CHECK: :2:{{.*}}older MLIR: a pointer is now '!llvm.ptr'
  return
}
