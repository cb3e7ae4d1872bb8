// vector.contract with both operands read along their rows.
// calls: 2000
!matrix = memref<64x64xf32>
!rows = vector<8x8xf32>
#product = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                   affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
func.func @kernel(%a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %pad = arith.constant 0.0 : f32
  %zero = arith.constant dense<0.0> : !rows
  scf.for %i = %c0 to %c64 step %c8 {
    scf.for %j = %c0 to %c64 step %c8 {
      %tile = scf.for %k = %c0 to %c64 step %c8 iter_args(%sum = %zero) -> !rows {
        %x = vector.transfer_read %a[%i, %k], %pad {in_bounds = [true, true]} : !matrix, !rows
        %y = vector.transfer_read %b[%j, %k], %pad {in_bounds = [true, true]} : !matrix, !rows
        %next = vector.contract #product %x, %y, %sum : !rows, !rows into !rows
        scf.yield %next : !rows
      }
      vector.transfer_write %tile, %c[%i, %j] {in_bounds = [true, true]} : !rows, !matrix
    }
  }
  return
}
