// A softmax on buffers, which MLIR decomposes only on tensors.
// RUN: mlir-tjit %s | FileCheck %s
// CHECK: [0.0900306, 0.244728, 0.665241]
// CHECK-NEXT: [0.333333, 0.333333, 0.333333]
memref.global constant @x : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [0.0, 0.0, 0.0]]>
func.func private @printMemrefF32(memref<*xf32>)
func.func @main() {
  %x = memref.get_global @x : memref<2x3xf32>
  %y = memref.alloc() : memref<2x3xf32>
  linalg.softmax dimension(1) ins(%x : memref<2x3xf32>) outs(%y : memref<2x3xf32>)
  %u = memref.cast %y : memref<2x3xf32> to memref<*xf32>
  call @printMemrefF32(%u) : (memref<*xf32>) -> ()
  return
}
