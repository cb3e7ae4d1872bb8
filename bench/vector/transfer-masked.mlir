// Adds a bias to each row with every access masked, as MLIR's own vectoriser leaves dynamic shapes.
// calls: 15000
// size: 53
!matrix = memref<?x?xf32>
!v = vector<16xf32>
func.func @kernel(%in: !matrix, %bias: memref<?xf32>, %out: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %pad = arith.constant 0.0 : f32
  %rows = memref.dim %in, %c0 : !matrix
  %columns = memref.dim %in, %c1 : !matrix
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c16 {
      %left = arith.subi %columns, %j : index
      %mask = vector.create_mask %left : vector<16xi1>
      %x = vector.transfer_read %in[%i, %j], %pad, %mask {in_bounds = [true]} : !matrix, !v
      %b = vector.transfer_read %bias[%j], %pad, %mask {in_bounds = [true]} : memref<?xf32>, !v
      %sum = arith.addf %x, %b : !v
      vector.transfer_write %sum, %out[%i, %j], %mask {in_bounds = [true]} : !v, !matrix
    }
  }
  return
}
