// An error on a line of older syntax says what has changed, whether it is the reader's or MLIR's.
// RUN: split-file %s %t
// RUN: not mlir-tjit %t/tensor 2>&1 | FileCheck %t/tensor
// RUN: not mlir-tjit %t/kind --no-generate 2>&1 | FileCheck %t/kind
// RUN: not mlir-tjit %t/mixed 2>&1 | FileCheck %t/mixed
// RUN: not mlir-tjit %t/numbered --no-generate 2>&1 | FileCheck %t/numbered
// RUN: not mlir-tjit %t/ambiguous 2>&1 | FileCheck %t/ambiguous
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
func.func @main(%t: !async.token) {
  %p = llvm.mlir.undef : !llvm.ptr<f32>
  // CHECK: :2:{{.*}}older MLIR: a pointer is now '!llvm.ptr'
  return
}
//--- numbered
func.func @main(%x: i16, %m: memref<i16>) {
  %old = "memref.atomic_rmw"(%x, %m) <{kind = 5 : i64}> : (i16, memref<i16>) -> i16
  // CHECK: :2:{{.*}}older MLIR: the numbers of its kinds have changed
  return
}
//--- ambiguous
func.func @main(%x: i16, %m: memref<i16>) {
  %old = "memref.atomic_rmw"(%x, %m) <{kind = 7 : i64}> : (i16, memref<i16>) -> i16
  // CHECK: :2:{{.*}}older MLIR
  %p = llvm.mlir.null : !llvm.ptr
  return
}
