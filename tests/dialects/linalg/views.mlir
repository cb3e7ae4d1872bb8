// Fills, transposes, broadcasts and copies of tensors move no element.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
!row = tensor<3xi32>
!wide = tensor<1099511627776x3xi32>
!tall = tensor<3x1099511627776xi32>
func.func @main() {
  %two = arith.constant 2 : index
  %far = arith.constant 1000000000000 : index
  %row = arith.constant dense<[4, 5, 6]> : !row
  %wide = tensor.empty() : !wide
  %tall = tensor.empty() : !tall
  %rows = linalg.broadcast ins(%row : !row) outs(%wide : !wide) dimensions = [0]
  %columns = linalg.transpose ins(%rows : !wide) outs(%tall : !tall) permutation = [1, 0]
  %copy = linalg.copy ins(%columns : !tall) outs(%tall : !tall) -> !tall
  %six = tensor.extract %copy[%two, %far] : !tall
  vector.print %six : i32
  // CHECK: 6

  %sixes = linalg.fill ins(%six : i32) outs(%tall : !tall) -> !tall
  %squares = linalg.mul ins(%sixes, %sixes : !tall, !tall) outs(%tall : !tall) -> !tall
  %square = tensor.extract %squares[%two, %far] : !tall
  vector.print %square : i32
  // CHECK-NEXT: 36
  return
}
