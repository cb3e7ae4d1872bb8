// Memory that is handed over as writable is where the writes go.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
// CHECK:      ( 7, 7, 7, 7 )
// CHECK-NEXT: ( 14, 14, 14, 14 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %zeros = arith.constant dense<0> : vector<4xi32>
  %m = memref.alloca() : memref<4xi32>
  vector.store %zeros, %m[%c0] : memref<4xi32>, vector<4xi32>
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %filled = linalg.fill ins(%seven : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  %first = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %first : vector<4xi32>
  %sum = linalg.add ins(%filled, %filled : tensor<4xi32>, tensor<4xi32>) outs(%filled : tensor<4xi32>) -> tensor<4xi32>
  %second = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %second : vector<4xi32>
  return
}
