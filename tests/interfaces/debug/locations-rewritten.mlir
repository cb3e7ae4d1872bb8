// A module that MLIR rewrites keeps its ops' places, names and locations, also as bytecode.
// REQUIRES: O1
// RUN: mlir-tjit %s --input=2 --input=0 --expect=128 --profile=%t.csv && FileCheck %s < %t.csv
// RUN: mlir-opt %s --emit-bytecode -o %t.mlirbc
// RUN: mlir-tjit %t.mlirbc --input=2 --input=0 --expect=128 --profile=%t.csv
// RUN: FileCheck %s --check-prefix=BYTES < %t.csv

// CHECK: function,main,main,[[@LINE+2]],1,{{.*}},model.py,1,1
// BYTES: function,main,main,1,1,{{.*}},model.py,1,1
func.func @main(%a: tensor<32x32xf32>, %c: tensor<32x32xf32>) -> tensor<32x32xf32> {
  // CHECK: kernel,linalg.matmul,main,[[@LINE+2]],8,{{.*}},model.py,42,9
  // BYTES: kernel,linalg.matmul,main,42,9,{{.*}},model.py,42,9
  %m = linalg.matmul ins(%a, %a : tensor<32x32xf32>, tensor<32x32xf32>)
                     outs(%c : tensor<32x32xf32>) -> tensor<32x32xf32> loc(#product)
  return %m : tensor<32x32xf32>
} loc("model.py":1:1)
#product = loc("model.py":42:9)
