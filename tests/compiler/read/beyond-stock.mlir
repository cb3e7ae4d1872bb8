// Ops that stock MLIR cannot lower, or lowers wrongly, follow their documentation.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines

func.func @classes(%x: f32) {
  %infinite = math.isinf %x : f32
  %normal = math.isnormal %x : f32
  vector.print %infinite : i1 punctuation <no_punctuation>
  vector.print %normal : i1
  return
}

func.func @clamp(%x: f64) {
  %low = arith.constant -1.0 : f64
  %high = arith.constant 2.0 : f64
  %r = math.clampf %x to [%low, %high] : f64
  vector.print %r : f64
  return
}

func.func @divide(%a: i128, %b: i128, %n: index, %m: index) {
  %q = arith.floordivsi %a, %b : i128
  %c64 = arith.constant 64 : i128
  %top = arith.shrsi %q, %c64 : i128
  %high = arith.trunci %top : i128 to i64
  %low = arith.trunci %q : i128 to i64
  vector.print %high : i64
  vector.print %low : i64
  %up = index.ceildivs %n, %m
  %signed = index.casts %up : index to i64
  vector.print %signed : i64
  return
}

func.func @main() {
  // CHECK: 10
  // CHECK-NEXT: 00
  // CHECK-NEXT: 01
  // CHECK-NEXT: 00
  %infinity = arith.constant 0xFF800000 : f32
  %subnormal = arith.constant 0x007FFFFF : f32
  %least = arith.constant 0x80800000 : f32
  %nan = arith.constant 0x7F800001 : f32
  call @classes(%infinity) : (f32) -> ()
  call @classes(%subnormal) : (f32) -> ()
  call @classes(%least) : (f32) -> ()
  call @classes(%nan) : (f32) -> ()

  // CHECK-NEXT: -1
  // CHECK-NEXT: 0.5
  // CHECK-NEXT: 2
  %below = arith.constant -7.0 : f64
  %within = arith.constant 0.5 : f64
  %above = arith.constant 7.0 : f64
  call @clamp(%below) : (f64) -> ()
  call @clamp(%within) : (f64) -> ()
  call @clamp(%above) : (f64) -> ()

  // CHECK-NEXT: -1
  // CHECK-NEXT: -4
  // CHECK-NEXT: -4611686018427387904
  %a = arith.constant -7 : i128
  %b = arith.constant 2 : i128
  %n = index.constant -9223372036854775808
  %m = index.constant 2
  call @divide(%a, %b, %n, %m) : (i128, i128, index, index) -> ()
  return
}
