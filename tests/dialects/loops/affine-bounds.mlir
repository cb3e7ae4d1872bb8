// Affine bounds, sets and index conversions.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate | FileCheck %s --match-full-lines
#band = affine_set<(d0)[s0] : (d0 - 2 >= 0, d0 <= s0, d0 mod 2 == 0)>
#upper = affine_map<()[s0] -> (s0 + 2, 9)>

func.func @bounds(%n: index) {
  %zero = arith.constant 0 : index
  %sum = affine.for %i = max affine_map<()[s0] -> (s0 - 6, 1)>()[%n] to min #upper()[%n]
      iter_args(%total = %zero) -> index {
    %term = affine.if #band(%i)[%n] -> index {
      %big = affine.max affine_map<(d0) -> (100 * d0, 300)>(%i)
      affine.yield %big : index
    } else {
      %small = affine.min affine_map<(d0)[s0] -> (d0, s0 - 2)>(%i)[%n]
      affine.yield %small : index
    }
    %next = arith.addi %total, %term : index
    affine.yield %next : index
  }
  vector.print %sum : index
  %k = arith.constant -59 : index
  %parts:3 = affine.delinearize_index %k into (%n, 4) : index, index, index
  vector.print %parts#0 : index
  vector.print %parts#1 : index
  vector.print %parts#2 : index
  %joined = affine.linearize_index [%parts#2, %parts#1, %n] by (4, %n, 10) : index
  vector.print %joined : index
  return
}

func.func @main() {
  %a = arith.constant 5 : index
  %b = arith.constant 20 : index
  call @bounds(%a) : (index) -> ()
  call @bounds(%b) : (index) -> ()
  return
}

// CHECK:      710
// CHECK-NEXT: 18446744073709551613
// CHECK-NEXT: 0
// CHECK-NEXT: 1
// CHECK-NEXT: 55
// CHECK-NEXT: 0
// CHECK-NEXT: 18446744073709551615
// CHECK-NEXT: 5
// CHECK-NEXT: 1
// CHECK-NEXT: 270
