// Each kind of float is in the right classes, in packed lanes and element by element.
// RUN: sed 's/FLOAT/f32/g; s/LEAST/0x00800000/; s/BELOW/0x007FFFFF/; s/INF/0x7F800000/; s/NAN/0x7F800001/' %s | mlir-tjit --no-generate | FileCheck %s
// RUN: sed 's/FLOAT/f64/g; s/LEAST/0x0010000000000000/; s/BELOW/0x000FFFFFFFFFFFFF/; s/INF/0x7FF0000000000000/; s/NAN/0x7FF0000000000001/' %s | mlir-tjit --no-generate | FileCheck %s
// RUN: sed 's/FLOAT/f16/g; s/LEAST/0x0400/; s/BELOW/0x03FF/; s/INF/0x7C00/; s/NAN/0x7C01/' %s | mlir-tjit --no-generate | FileCheck %s
!floats = vector<6xFLOAT>

func.func @classify(%x: !floats) attributes {no_inline} {
  // CHECK: ( 0, 0, 0, 0, 0, 1 )
  %nan = math.isnan %x : !floats
  vector.print %nan : vector<6xi1>
  // CHECK-NEXT: ( 0, 0, 0, 0, 1, 0 )
  %infinite = math.isinf %x : !floats
  vector.print %infinite : vector<6xi1>
  // CHECK-NEXT: ( 1, 1, 1, 1, 0, 0 )
  %finite = math.isfinite %x : !floats
  vector.print %finite : vector<6xi1>
  // CHECK-NEXT: ( 0, 0, 1, 1, 0, 0 )
  %normal = math.isnormal %x : !floats
  vector.print %normal : vector<6xi1>
  return
}

func.func @main() {
  %x = arith.constant dense<[0.0, BELOW, LEAST, -3.0, INF, NAN]> : !floats
  %negated = arith.negf %x : !floats
  call @classify(%negated) : (!floats) -> ()
  return
}
