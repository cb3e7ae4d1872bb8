// Transform scripts are dropped, with no generator.
// RUN: mlir-tjit %s --no-generate --store=%t.none | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate --store=%t.none | FileCheck %s
// RUN: mlir-opt %s --emit-bytecode | mlir-tjit --no-generate --store=%t.none | FileCheck %s
// RUN: mlir-tjit %s '--pass-pipeline=builtin.module(transform-interpreter)' | FileCheck %s
// CHECK: {{^6$}}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %fill tile_sizes [2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
  func.func @main() -> i32 {
    %six = arith.constant 6 : i32
    %last = arith.constant 4 : index
    %empty = tensor.empty() : tensor<5xi32>
    %t = linalg.fill ins(%six : i32) outs(%empty : tensor<5xi32>) -> tensor<5xi32>
    %x = tensor.extract %t[%last] : tensor<5xi32>
    return %x : i32
  }
  transform.sequence failures(propagate) {
  ^bb0(%root: !transform.any_op):
  }
}
