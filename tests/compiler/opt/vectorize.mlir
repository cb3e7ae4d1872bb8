// Selects, conversions, maxima, strided loads and an invariant product in vector loops.
// REQUIRES: vectors
// RUN: mlir-tjit %s -O0 > %t
// RUN: mlir-tjit %s -O2 | diff %t -
// RUN: mlir-tjit %s -O2 --compile-only --dump=ir | after-pass vectorize | FileCheck %s
!row = memref<?xf32>
memref.global constant @values : memref<7xf32> = dense<[-0.0, 2.5, -3.5, 0.0, 9.75, -1.0, 0x7FC00000]>

// CHECK-LABEL: func @relu
// CHECK: simd.ugt.f32
// CHECK: simd.{{and_not.i64|select.i32.v512}}
func.func @relu(%m: !row, %n: index) attributes {no_inline} {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    %x = affine.load %m[%i] : !row
    %drop = arith.cmpf ult, %x, %zero : f32
    %y = arith.select %drop, %zero, %x : f32
    affine.store %y, %m[%i] : !row
  }
  return
}

// CHECK-LABEL: func @largest
// CHECK: simd.maximumf.f32
// CHECK: simd.extract0.f32
func.func @largest(%m: !row, %n: index, %start: f32) -> f32 attributes {no_inline} {
  %most = affine.for %i = 0 to %n iter_args(%old = %start) -> f32 {
    %x = affine.load %m[%i] : !row
    %new = arith.maximumf %x, %old : f32
    affine.yield %new : f32
  }
  return %most : f32
}

// CHECK-LABEL: func @quantise
// CHECK: simd.mulf.f32
// CHECK: jump
// CHECK: simd.fptosi.f32
func.func @quantise(%m: !row, %n: index, %scale: memref<f32>) attributes {no_inline} {
  affine.for %i = 0 to %n {
    %s = affine.load %scale[] : memref<f32>
    %square = arith.mulf %s, %s : f32
    %x = affine.load %m[%i] : !row
    %y = arith.mulf %x, %square : f32
    %whole = arith.fptosi %y : f32 to i32
    %z = arith.sitofp %whole : i32 to f32
    affine.store %z, %m[%i] : !row
  }
  return
}

// CHECK-LABEL: func @add_evens
// CHECK: simd.addf.f32
func.func @add_evens(%to: !row, %from: !row, %n: index) attributes {no_inline} {
  affine.for %i = 0 to affine_map<()[n] -> (n floordiv 2)>()[%n] {
    %x = affine.load %from[%i * 2] : !row
    %y = affine.load %to[%i] : !row
    %sum = arith.addf %x, %y : f32
    affine.store %sum, %to[%i] : !row
  }
  return
}

func.func @show(%x: f32) attributes {no_inline} {
  %is_nan = arith.cmpf uno, %x, %x : f32
  %mark = arith.constant 777.0 : f32
  %y = arith.select %is_nan, %mark, %x : f32
  vector.print %y : f32
  return
}

func.func @main() {
  %values = memref.get_global @values : memref<7xf32>
  %start = arith.constant -2.0 : f32
  %scale = memref.alloca() : memref<f32>
  affine.store %start, %scale[] : memref<f32>
  affine.for %kinds = 1 to 8 {
    affine.for %n = 1 to 60 step 9 {
      %m = memref.alloc(%n) : !row
      affine.for %i = 0 to affine_map<(n) -> (n)>(%n) {
        %k = arith.remui %i, %kinds : index
        %x = memref.load %values[%k] : memref<7xf32>
        affine.store %x, %m[%i] : !row
      }
      %most = func.call @largest(%m, %n, %start) : (!row, index, f32) -> f32
      func.call @show(%most) : (f32) -> ()
      func.call @relu(%m, %n) : (!row, index) -> ()
      %copy = memref.alloc(%n) : !row
      memref.copy %m, %copy : !row to !row
      func.call @add_evens(%m, %copy, %n) : (!row, !row, index) -> ()
      func.call @add_evens(%m, %m, %n) : (!row, !row, index) -> ()
      memref.dealloc %copy : !row
      func.call @quantise(%m, %n, %scale) : (!row, index, memref<f32>) -> ()
      affine.for %i = 0 to affine_map<(n) -> (n)>(%n) {
        %x = affine.load %m[%i] : !row
        func.call @show(%x) : (f32) -> ()
      }
      memref.dealloc %m : !row
    }
  }
  return
}
