// An executable behaves as the command does, with nothing but the C library.
// RUN: rm -f %t.h && mlir-tjit %s -o %t && not test -e %t.h
// RUN: %run %t --input=3xf32=1,2,3 -2 > %t.out
// RUN: FileCheck %s < %t.out
// RUN: mlir-tjit %s --input=3xf32=1,2,3 -- -2 | diff - %t.out
// CHECK:      -2
// CHECK-NEXT: 5
// CHECK-NEXT: 3xf32=[-2, -4, -6]

// RUN: %run %t --input=3xf32=1,2,3 --output %t.npy --benchmark=2 -- 3 2>&1 | grep 'benchmark: 2 runs'
// RUN: %run %t --input=%t.npy --input=1 --expect=3xf32=3,6,9
// RUN: not %run %t --input=%t.npy --input=2 --expect=3xf32=3,6,9

// RUN: llvm-readelf --dynamic --program-headers %t 2>&1 | FileCheck %s --check-prefix=ELF \
// RUN:   --implicit-check-not=libtjit --implicit-check-not=LLVM --implicit-check-not=libmlir --implicit-check-not=warning --implicit-check-not=RWE
// ELF: NEEDED{{.*}}libc.so.6
// RUN: llvm-strip %t -o %t.stripped && %run %t.stripped --input=3xf32=1,2,3 -2 | diff - %t.out
// RUN: %if x86_64 %{strip%} %else %{%target-linux-gnu-strip%} %t -o %t.stripped
// RUN: %run %t.stripped --input=3xf32=1,2,3 -2 | diff - %t.out

// RUN: %run %t --help > %t.errors
// RUN: not %run %t 2>> %t.errors
// RUN: not %run %t --nonsense 2>> %t.errors
// RUN: not %run %t --profile 2>> %t.errors
// RUN: FileCheck %s --check-prefix=ERRORS < %t.errors
// ERRORS:      takes memref<?xf32>
// ERRORS:      --input=DATA
// ERRORS:      executable.mlir:[[@LINE+6]]:1: error: '@main' takes 2 arguments
// ERRORS-NEXT: func.func private @main(
// ERRORS:      error: unknown flag '--nonsense'
// ERRORS:      error: this program has no counters
memref.global "private" @wide : memref<i128> = dense<5> {alignment = 131072}

func.func private @main(%a: memref<?xf32>, %k: f32) -> memref<?xf32> {
  %half = arith.truncf %k : f32 to bf16
  vector.print %half : bf16
  %g = memref.get_global @wide : memref<i128>
  %w = memref.load %g[] : memref<i128>
  %square = arith.muli %w, %w : i128
  %root = arith.divsi %square, %w : i128
  %low = arith.trunci %root : i128 to i64
  vector.print %low : i64
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf32>
    %zero = arith.subf %x, %x : f32
    %one = math.cos %zero : f32
    %y = arith.mulf %x, %k : f32
    %z = arith.mulf %y, %one : f32
    affine.store %z, %a[%i] : memref<?xf32>
  }
  return %a : memref<?xf32>
}
