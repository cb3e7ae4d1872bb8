// arith.truncf rounds as its mode says: inexact values, ties, exact ones, overflow and underflow.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines

func.func @show(%x: f16) {
  %bits = arith.bitcast %x : f16 to i16
  %wide = arith.extui %bits : i16 to i32
  vector.print str " "
  vector.print %wide : i32 punctuation <no_punctuation>
  return
}

memref.global @inputs : memref<7xf32> = dense<[2048.5, -2051.5, 2049.0, -2049.0, 2.0, 1.0e9, -1.0e-20]>

// 2048 is 26624, and each step of the bits adds 2. The sign adds 32768.
//             to even, down, up, to zero, away
// CHECK:      26624 26624 26625 26624 26624
// CHECK-NEXT: 59394 59394 59393 59393 59394
// CHECK-NEXT: 26624 26624 26625 26624 26625
// CHECK-NEXT: 59392 59393 59392 59392 59393
// CHECK-NEXT: 16384 16384 16384 16384 16384
// CHECK-NEXT: 31744 31743 31744 31743 31744
// CHECK-NEXT: 32768 32769 32768 32768 32768
func.func @main() {
  %inputs = memref.get_global @inputs : memref<7xf32>
  affine.for %i = 0 to 7 {
    %x = memref.load %inputs[%i] : memref<7xf32>
    %even = arith.truncf %x to_nearest_even : f32 to f16
    %down = arith.truncf %x downward : f32 to f16
    %up = arith.truncf %x upward : f32 to f16
    %zero = arith.truncf %x toward_zero : f32 to f16
    %away = "arith.truncf"(%x) <{roundingmode = 4 : i32}> : (f32) -> f16
    func.call @show(%even) : (f16) -> ()
    func.call @show(%down) : (f16) -> ()
    func.call @show(%up) : (f16) -> ()
    func.call @show(%zero) : (f16) -> ()
    func.call @show(%away) : (f16) -> ()
    vector.print punctuation <newline>
  }
  return
}
