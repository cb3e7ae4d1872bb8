// A linalg op is a kernel at its own line, though the module is rewritten.
// REQUIRES: O1
// RUN: mlir-tjit %s --input=2 --input=0 --expect=384 --profile=%t.csv && FileCheck %s < %t.csv
func.func @main(%a: tensor<32x32xf32>, %c: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %c) -> tensor<32x32xf32> {
    // CHECK: kernel,linalg.matmul,main,[[@LINE+1]],{{[0-9]+}},2,3,
    %m = linalg.matmul ins(%a, %a : tensor<32x32xf32>, tensor<32x32xf32>)
                       outs(%sum : tensor<32x32xf32>) -> tensor<32x32xf32>
    scf.yield %m : tensor<32x32xf32>
  }
  return %r : tensor<32x32xf32>
}

// An op that becomes several loops is one site.
// RUN: mlir-tjit %s -e parts --input=7 --expect=0.25 --profile=%t.csv && FileCheck %s --check-prefix=PARTS < %t.csv
func.func @parts(%a: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %empty = tensor.empty() : tensor<2x4xf32>
  // PARTS: kernel,linalg.softmax,parts,[[@LINE+2]],{{[0-9]+}},1,1,
  // PARTS-NOT: linalg.softmax
  %r = linalg.softmax dimension(1) ins(%a : tensor<2x4xf32>) outs(%empty : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
