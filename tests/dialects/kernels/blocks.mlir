// A product of blocks of one matrix, which lie apart, side by side or over each other.
// RUN: mlir-opt --convert-linalg-to-loops %s | mlir-tjit - > %t
// RUN: mlir-tjit %s --no-generate | diff %t -
// RUN: count 336 < %t
!matrix = memref<24x30xi32>
!block = memref<9x9xi32, strided<[30, 1], offset: ?>>

func.func @main() {
  %m = memref.alloca() : !matrix
  %prime = arith.constant 1000003 : i32
  affine.for %row = 0 to 16 {
    affine.for %column = 0 to 21 {
      affine.for %i = 0 to 24 {
        affine.for %j = 0 to 30 {
          %k = affine.apply affine_map<(i, j) -> (i * 31 + j)>(%i, %j)
          %x = arith.index_cast %k : index to i32
          affine.store %x, %m[%i, %j] : !matrix
        }
      }
      %a = memref.subview %m[%row, %column] [9, 9] [1, 1] : !matrix to !block
      %b = memref.subview %m[0, 0] [9, 9] [1, 1] : !matrix to memref<9x9xi32, strided<[30, 1]>>
      %c = memref.subview %m[4, 10] [9, 9] [1, 1]
        : !matrix to memref<9x9xi32, strided<[30, 1], offset: 130>>
      linalg.matmul ins(%a, %b : !block, memref<9x9xi32, strided<[30, 1]>>)
                    outs(%c : memref<9x9xi32, strided<[30, 1], offset: 130>>)
      %hash = affine.for %k = 0 to 720 iter_args(%old = %prime) -> i32 {
        %x = affine.load %m[%k floordiv 30, %k mod 30] : !matrix
        %product = arith.muli %old, %prime : i32
        %new = arith.addi %product, %x : i32
        affine.yield %new : i32
      }
      vector.print %hash : i32
    }
  }
  return
}
