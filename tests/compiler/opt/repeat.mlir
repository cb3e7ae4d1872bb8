// A repeated loop makes every trip once, whatever is left over.
// RUN: mlir-tjit %s -O2 | FileCheck %s
// RUN: %if vectors %{ mlir-tjit %s -O2 --compile-only --dump=ir | FileCheck %s --check-prefix=IR %}
// IR: after repeat
// CHECK: ( 0, 0, 0, 0 )
// CHECK-NEXT: ( 1, 2, 3, 4 )
// CHECK-NEXT: ( 4, 8, 12, 16 )
// CHECK-NEXT: ( 11, 22, 33, 44 )
// CHECK-NEXT: ( 26, 52, 78, 104 )
// CHECK-NEXT: ( 57, 114, 171, 228 )
// CHECK-NEXT: ( 120, 240, 360, 480 )
// CHECK-NEXT: ( 247, 494, 741, 988 )
// CHECK-NEXT: ( 502, 1004, 1506, 2008 )
// CHECK-NEXT: ( 1013, 2026, 3039, 4052 )
func.func @sum(%n: index) -> vector<4xi32> attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0> : vector<4xi32>
  %step = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zeros, %term = %step) -> (vector<4xi32>, vector<4xi32>) {
    %twice = arith.addi %sum, %sum : vector<4xi32>
    %next = arith.addi %twice, %term : vector<4xi32>
    %larger = arith.addi %term, %step : vector<4xi32>
    scf.yield %next, %larger : vector<4xi32>, vector<4xi32>
  }
  return %r#0 : vector<4xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  scf.for %n = %c0 to %c10 step %c1 {
    %sum = func.call @sum(%n) : (index) -> vector<4xi32>
    vector.print %sum : vector<4xi32>
  }
  return
}
