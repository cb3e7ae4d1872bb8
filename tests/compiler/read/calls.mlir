// Indirect calls, results that do not fit in registers, and the C interface in both directions.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic --mlir-print-debuginfo \
// RUN:   | mlir-tjit - --no-generate | FileCheck %s --match-full-lines

func.func @main() {
  // CHECK: -3
  %f = func.constant @subtract : (i32, i32) -> i32
  %two = arith.constant 2 : i32
  %five = arith.constant 5 : i32
  %d = call @apply(%f, %two, %five) : ((i32, i32) -> i32, i32, i32) -> i32
  vector.print %d : i32

  // CHECK-NEXT: 1.5, 7, -2, 1, 2.5
  %half = arith.constant 1.5 : f16
  %r:6 = call @many(%half) : (f16) -> (f16, i128, i7, i1, complex<f64>, i64)
  %low = arith.trunci %r#1 : i128 to i8
  %im = complex.im %r#4 : complex<f64>
  vector.print %r#0 : f16 punctuation <comma>
  vector.print %low : i8 punctuation <comma>
  vector.print %r#2 : i7 punctuation <comma>
  vector.print %r#3 : i1 punctuation <comma>
  vector.print %im : f64

  // The descriptor outlives the frame of the function that made it.
  // CHECK-NEXT: 9
  %u = call @unranked() : () -> memref<*xf32>
  %again = call @unranked() : () -> memref<*xf32>
  %ranked = memref.cast %u : memref<*xf32> to memref<?x?xf32>
  %c1 = arith.constant 1 : index
  %size = memref.dim %ranked, %c1 : memref<?x?xf32>
  vector.print %size : index

  // CHECK-NEXT: 9
  // CHECK-NEXT: 5
  %same, %n = call @through_c(%ranked, %five) : (memref<?x?xf32>, i32) -> (memref<?x?xf32>, i32)
  %still = memref.dim %same, %c1 : memref<?x?xf32>
  vector.print %still : index
  vector.print %n : i32
  return
}

func.func private @subtract(%a: i32, %b: i32) -> i32 {
  %r = arith.subi %a, %b : i32
  return %r : i32
}

func.func @apply(%f: (i32, i32) -> i32, %a: i32, %b: i32) -> i32 {
  %r = call_indirect %f(%a, %b) : (i32, i32) -> i32
  return %r : i32
}

func.func @many(%x: f16) -> (f16, i128, i7, i1, complex<f64>, i64) {
  %wide = arith.constant 7 : i128
  %odd = arith.constant -2 : i7
  %true = arith.constant true
  %z = complex.constant [1.0, 2.5] : complex<f64>
  %zero = arith.constant 0 : i64
  return %x, %wide, %odd, %true, %z, %zero : f16, i128, i7, i1, complex<f64>, i64
}

func.func @unranked() -> memref<*xf32> {
  %m = memref.alloc() : memref<2x9xf32>
  %u = memref.cast %m : memref<2x9xf32> to memref<*xf32>
  return %u : memref<*xf32>
}

// Calls _mlir_ciface_through_c, which the nested module defines.
func.func private @through_c(memref<?x?xf32>, i32) -> (memref<?x?xf32>, i32)
  attributes {llvm.emit_c_interface}

module @library {
  func.func @through_c(%m: memref<?x?xf32>, %n: i32) -> (memref<?x?xf32>, i32)
    attributes {llvm.emit_c_interface} {
    return %m, %n : memref<?x?xf32>, i32
  }
}
