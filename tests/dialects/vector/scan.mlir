// Running totals along either dimension. Stock MLIR lowers this op only in a test pass, so the
// answers follow from its documentation.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
func.func @main() {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %starts = arith.constant dense<[10, 20]> : vector<2xi32>
  %before:2 = vector.scan <add>, %a, %starts {inclusive = false, reduction_dim = 1}
      : vector<2x3xi32>, vector<2xi32>
  // CHECK: ( ( 10, 11, 13 ), ( 20, 24, 29 ) )
  vector.print %before#0 : vector<2x3xi32>
  // CHECK-NEXT: ( 13, 29 )
  vector.print %before#1 : vector<2xi32>
  %ones = arith.constant dense<1> : vector<3xi32>
  %through:2 = vector.scan <mul>, %a, %ones {inclusive = true, reduction_dim = 0}
      : vector<2x3xi32>, vector<3xi32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 10, 18 ) )
  vector.print %through#0 : vector<2x3xi32>
  return
}
