// A matrix times a vector, eight rows at a time, with the rows summed by vector.multi_reduction.
// calls: 100000
!matrix = memref<64x64xf32>
!column = memref<64xf32>
!tile = vector<8x16xf32>
func.func @kernel(%a: !matrix, %x: !column, %y: !column) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %pad = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : !tile
  %start = arith.constant dense<0.0> : vector<8xf32>
  scf.for %i = %c0 to %c64 step %c8 {
    %sums = scf.for %k = %c0 to %c64 step %c16 iter_args(%sum = %zeros) -> !tile {
      %rows = vector.transfer_read %a[%i, %k], %pad {in_bounds = [true, true]} : !matrix, !tile
      %xs = vector.transfer_read %x[%k], %pad
          {in_bounds = [true, true], permutation_map = affine_map<(k) -> (0, k)>} : !column, !tile
      %next = vector.fma %rows, %xs, %sum : !tile
      scf.yield %next : !tile
    }
    %totals = vector.multi_reduction <add>, %sums, %start [1] : !tile to vector<8xf32>
    vector.store %totals, %y[%i] : !column, vector<8xf32>
  }
  return
}
