// Transposes a matrix in tiles of 8x8.
// calls: 50000
!matrix = memref<56x56xf32>
!tile = vector<8x8xf32>
func.func @kernel(%in: !matrix, %out: !matrix) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c56 = arith.constant 56 : index
  %pad = arith.constant 0.0 : f32
  scf.for %i = %c0 to %c56 step %c8 {
    scf.for %j = %c0 to %c56 step %c8 {
      %tile = vector.transfer_read %in[%i, %j], %pad {in_bounds = [true, true]} : !matrix, !tile
      %turned = vector.transpose %tile, [1, 0] : !tile to !tile
      vector.transfer_write %turned, %out[%j, %i] {in_bounds = [true, true]} : !tile, !matrix
    }
  }
  return
}
