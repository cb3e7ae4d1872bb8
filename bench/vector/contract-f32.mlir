// A matrix product in tiles of 4x16x4.
// calls: 4000
!in = memref<64x64xf32>
!out = memref<64x64xf32>
!tile = vector<4x16xf32>
#product = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                   affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
func.func @kernel(%a: !in, %b: !in, %c: !out) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %pad = arith.constant 0.0 : f32
  %zero = arith.constant dense<0.0> : !tile
  scf.for %i = %c0 to %c64 step %c4 {
    scf.for %j = %c0 to %c64 step %c16 {
      %tile = scf.for %k = %c0 to %c64 step %c4 iter_args(%sum = %zero) -> !tile {
        %x = vector.transfer_read %a[%i, %k], %pad {in_bounds = [true, true]}
            : !in, vector<4x4xf32>
        %y = vector.transfer_read %b[%k, %j], %pad {in_bounds = [true, true]}
            : !in, vector<4x16xf32>
        %next = vector.contract #product %x, %y, %sum
            : vector<4x4xf32>, vector<4x16xf32> into !tile
        scf.yield %next : !tile
      }
      vector.transfer_write %tile, %c[%i, %j] {in_bounds = [true, true]} : !tile, !out
    }
  }
  return
}
