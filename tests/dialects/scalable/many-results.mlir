// Results that overflow the vector or mask registers go through an address.
// REQUIRES: qemu
// RUN: at-lengths mlir-tjit %s | FileCheck %s
// CHECK-COUNT-3: {{^}}7{{[[:space:]]}}9{{[[:space:]]}}( 1, 0, 0, 0
!long = vector<[16]xi64>
!p = vector<[4]xi1>
func.func @many(%n: index) -> (!long, index, vector<[4]xi32>, !p) attributes {no_inline} {
  %long = arith.constant dense<7> : !long
  %short = arith.constant dense<9> : vector<[4]xi32>
  %mask = vector.create_mask %n : !p
  return %long, %n, %short, %mask : !long, index, vector<[4]xi32>, !p
}

func.func @main() {
  %one = arith.constant 1 : index
  %r:4 = call @many(%one) : (index) -> (!long, index, vector<[4]xi32>, !p)
  %all = vector.reduction <and>, %r#0 : !long into i64
  %short = vector.extract %r#2[%r#1] : i32 from vector<[4]xi32>
  vector.print %all : i64
  vector.print %short : i32
  vector.print %r#3 : !p
  return
}
