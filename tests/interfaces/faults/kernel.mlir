// A fault inside a kernel is reported at the op that called it, though another op shares it.
// RUN: ended-by mlir-tjit %s -- 4000000000000 | FileCheck %s
// RUN: mlir-tjit %s --compile-only --dump=asm | FileCheck %s --check-prefix=KERNEL
// KERNEL-COUNT-3: ; {{(call )?}}@linalg.fill.0
func.func @main(%far: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %buffer = memref.alloc() : memref<8192xf32>
  %good = memref.reinterpret_cast %buffer to offset: [%zero], sizes: [8192], strides: [1]
    : memref<8192xf32> to memref<8192xf32, strided<[1], offset: ?>>
  %bad = memref.reinterpret_cast %buffer to offset: [%far], sizes: [8192], strides: [1]
    : memref<8192xf32> to memref<8192xf32, strided<[1], offset: ?>>
  linalg.fill ins(%one : f32) outs(%good : memref<8192xf32, strided<[1], offset: ?>>)
  // CHECK: kernel.mlir:[[@LINE+1]]:3: error: bad memory access {{.*}}in '@main'
  linalg.fill ins(%one : f32) outs(%bad : memref<8192xf32, strided<[1], offset: ?>>)
  linalg.fill ins(%one : f32) outs(%good : memref<8192xf32, strided<[1], offset: ?>>)
  return
}
