// Functions and subgraphs are entry points, and tokens order the uses of a global.
// RUN: mlir-opt %s --mlir-print-op-generic -o %t.generic && mlir-opt %s --emit-bytecode -o %t.bytecode
// RUN: mlir-tjit %s --no-generate -e pick --input=1 --input=1,2 | FileCheck %s --check-prefix=PICK
// RUN: mlir-tjit %t.bytecode --no-generate -e pick --input=1 --input=1,2 \
// RUN:   | FileCheck %s --check-prefix=PICK
// RUN: mlir-tjit %s --no-generate -e swap --input=3,4 | FileCheck %s --check-prefix=SWAP
// RUN: mlir-tjit %t.generic --no-generate -e swap --input=3,4 | FileCheck %s --check-prefix=SWAP
// RUN: mlir-tjit %t.bytecode --no-generate -e swap --input=3,4 | FileCheck %s --check-prefix=SWAP
ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
ml_program.func private @absent(i32) -> i32
ml_program.subgraph private @also_absent(i32) -> i32

// PICK: 2xi32=[2, 4]
ml_program.func @pick(%doubles: i1, %t: tensor<2xi32>) -> tensor<2xi32> {
  cf.cond_br %doubles, ^double, ^keep
^double:
  %sum = arith.addi %t, %t : tensor<2xi32>
  ml_program.return %sum : tensor<2xi32>
^keep:
  ml_program.return %t : tensor<2xi32>
}

// SWAP: 2xi32=[1, 2]
// SWAP-NEXT: 2xi32=[3, 4]
ml_program.subgraph @swap(%t: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %start = ml_program.token
  %old, %read = ml_program.global_load_graph @state ordering(() -> !ml_program.token) : tensor<2xi32>
  %written = ml_program.global_store_graph @state = %t ordering(%start, %read -> !ml_program.token)
    : tensor<2xi32>
  %new, %done = ml_program.global_load_graph @state ordering(%written -> !ml_program.token)
    : tensor<2xi32>
  ml_program.output %old, %new : tensor<2xi32>, tensor<2xi32>
}
