// A scalar loop that scales bytes in 32 bits, clamps them and stores bytes again.
// calls: 100000
// size: 4001
!row = memref<?xi8>
func.func @kernel(%in: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %gain = arith.constant 45 : i32
  %shift = arith.constant 5 : i32
  %white = arith.constant 255 : i32
  %size = memref.dim %in, %c0 : !row
  affine.for %i = 0 to %size {
    %byte = affine.load %in[%i] : !row
    %x = arith.extui %byte : i8 to i32
    %product = arith.muli %x, %gain : i32
    %scaled = arith.shrsi %product, %shift : i32
    %clamped = arith.minsi %scaled, %white : i32
    %result = arith.trunci %clamped : i32 to i8
    affine.store %result, %out[%i] : !row
  }
  return
}
