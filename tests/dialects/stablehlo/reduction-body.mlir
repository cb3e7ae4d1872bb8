// StableHLO's lowering passes a reduction's scalars through tensors, which must not cost a kernel.
// RUN: mlir-tjit %s --no-generate -e sums --input=2x1000xi32=3 --input=i32=5 | FileCheck %s
// RUN: mlir-tjit %s --no-generate -e kept --input=2x1000xi32=3 | FileCheck %s --check-prefix=KEPT
// RUN: mlir-tjit %s --no-generate --compile-only --dump=ir 2>&1 | FileCheck %s --check-prefix=IR
#rows = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
         iterator_types = ["parallel", "reduction"]}

// CHECK: [15000, 15000]
// IR: func @linalg.generic
func.func @sums(%x: tensor<2x1000xi32>, %factor: i32) -> tensor<2xi32> {
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %outer = tensor.from_elements %factor : tensor<i32>
  %r = linalg.generic #rows ins(%x : tensor<2x1000xi32>) outs(%zeros : tensor<2xi32>) {
  ^bb0(%in: i32, %out: i32):
    %wrapped = tensor.from_elements %in : tensor<i32>
    %element = tensor.extract %wrapped[] : tensor<i32>
    %scale = tensor.extract %outer[] : tensor<i32>
    %term = arith.muli %element, %scale : i32
    %sum = arith.addi %out, %term : i32
    %again = tensor.from_elements %sum : tensor<i32>
    %result = tensor.extract %again[] : tensor<i32>
    linalg.yield %result : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// Here the tensor itself is needed.
// KEPT: [9000, 9000]
func.func @kept(%x: tensor<2x1000xi32>) -> tensor<2xi32> {
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %r = linalg.generic #rows ins(%x : tensor<2x1000xi32>) outs(%zeros : tensor<2xi32>) {
  ^bb0(%in: i32, %out: i32):
    %wrapped = tensor.from_elements %in : tensor<i32>
    %square = arith.muli %wrapped, %wrapped : tensor<i32>
    %term = tensor.extract %square[] : tensor<i32>
    %sum = arith.addi %out, %term : i32
    linalg.yield %sum : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
