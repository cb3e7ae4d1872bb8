// A product of unknown sizes chooses at run time whether to take its columns in panels.
// RUN: /usr/bin/python3 %S/Inputs/unknown.py %s %t
// REQUIRES: O1
!matrix = tensor<?x?xf32>
!buffer = memref<?x?xf32>

func.func @fused(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %one = arith.constant 1.0 : f32
  %ones = linalg.fill ins(%one : f32) outs(%c : !matrix) -> !matrix
  %sums = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%ones : !matrix) -> !matrix
  %result = arith.subf %sums, %c : !matrix
  return %result : !matrix
}

func.func @added(%a: !buffer, %b: !buffer, %c: !buffer) {
  linalg.matmul ins(%a, %b : !buffer, !buffer) outs(%c : !buffer)
  return
}

// Each row of the result is the right side's row for those that follow.
func.func @overlapping(%a: !buffer, %b: !buffer, %c: !buffer) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %c, %c0 : !buffer
  %n = memref.dim %c, %c1 : !buffer
  %top = memref.subview %b[0, 0] [%m, %n] [1, 1] : !buffer to memref<?x?xf32, strided<[?, 1]>>
  linalg.matmul ins(%a, %b : !buffer, !buffer) outs(%top : memref<?x?xf32, strided<[?, 1]>>)
  memref.copy %top, %c : memref<?x?xf32, strided<[?, 1]>> to !buffer
  return
}
