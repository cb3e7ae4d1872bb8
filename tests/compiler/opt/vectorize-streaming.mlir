// A function in streaming mode gets no NEON loop.
// REQUIRES: O1, native
// RUN: mlir-tjit %s -O2 --target=aarch64 --compile-only --dump=ir | not grep simd
// RUN: sed 's/arm_locally_streaming}/}/' %s | mlir-tjit - -O2 --target=aarch64 --compile-only --dump=ir | grep simd
func.func @double(%m: memref<100xf32>) attributes {arm_locally_streaming} {
  affine.for %i = 0 to 100 {
    %x = affine.load %m[%i] : memref<100xf32>
    %y = arith.addf %x, %x : f32
    affine.store %y, %m[%i] : memref<100xf32>
  }
  return
}
