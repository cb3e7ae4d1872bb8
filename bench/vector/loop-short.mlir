// Scalar loops over the rows of a triangle, of 1 to 40 trips, so that tails matter.
// calls: 100000
// size: 40
!matrix = memref<?x?xf32>
func.func @kernel(%in: !matrix, %scales: memref<?xf32>, %out: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %in, %c0 : !matrix
  scf.for %i = %c0 to %size step %c1 {
    %length = arith.addi %i, %c1 : index
    scf.for %j = %c0 to %length step %c1 {
      %x = memref.load %in[%i, %j] : !matrix
      %scale = memref.load %scales[%j] : memref<?xf32>
      %product = arith.mulf %x, %scale : f32
      memref.store %product, %out[%i, %j] : !matrix
    }
  }
  return
}
