// Under afn a scalar's polynomial has no call and no branch, so its loop is vectorised.
// RUN: mlir-tjit %s -O2 %if x86_64 %{--cpu=x86-64-v3%} --compile-only --dump=ir \
// RUN:   | after-pass vectorize | FileCheck %s
// REQUIRES: O1, vectors

// CHECK-LABEL: func @exp
// CHECK: simd.fma.f32
func.func @exp(%x: memref<1000xf32>) {
  affine.for %i = 0 to 1000 {
    %a = affine.load %x[%i] : memref<1000xf32>
    %r = math.exp %a fastmath<afn> : f32
    affine.store %r, %x[%i] : memref<1000xf32>
  }
  return
}

// CHECK-LABEL: func @erf
// CHECK: simd.fma.f64
func.func @erf(%x: memref<1000xf64>) {
  affine.for %i = 0 to 1000 {
    %a = affine.load %x[%i] : memref<1000xf64>
    %r = math.erf %a fastmath<afn> : f64
    affine.store %r, %x[%i] : memref<1000xf64>
  }
  return
}
