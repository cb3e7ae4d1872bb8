// What MLIR 18 to 21 wrote.
// RUN: mlir-tjit %s --no-generate -- 6 | FileCheck %s
// CHECK:      {{^3$}}
// CHECK-NEXT: {{^6$}}
// CHECK-NEXT: {{^5$}}
func.func @main(%n: index) {
  %c0 = arith.constant 0 : index
  %five = arith.constant 5 : i32
  %flat = tensor.splat %five[%n] : tensor<?xi32>
  %pairs = tensor.expand_shape %flat [[0, 1]] : tensor<?xi32> into tensor<?x2xi32>
  %rows = tensor.dim %pairs, %c0 : tensor<?x2xi32>
  vector.print %rows : index
  %column = "tensor.expand_shape"(%flat) <{reassociation = [[0, 1]]}> : (tensor<?xi32>) -> tensor<?x1xi32>
  %length = tensor.dim %column, %c0 : tensor<?x1xi32>
  vector.print %length : index
  %m = bufferization.to_memref %pairs : memref<?x2xi32>
  %back = bufferization.to_tensor %m : memref<?x2xi32>
  %x = tensor.extract %back[%c0, %c0] : tensor<?x2xi32>
  vector.print %x : i32
  return
}
