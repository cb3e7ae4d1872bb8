// A product of i8 matrices into i32, in tiles of 4x16x4.
// calls: 2000
!in = memref<64x64xi8>
!out = memref<64x64xi32>
!tile = vector<4x16xi32>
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
  %pad = arith.constant 0 : i8
  %zero = arith.constant dense<0> : !tile
  scf.for %i = %c0 to %c64 step %c4 {
    scf.for %j = %c0 to %c64 step %c16 {
      %tile = scf.for %k = %c0 to %c64 step %c4 iter_args(%sum = %zero) -> !tile {
        %x = vector.transfer_read %a[%i, %k], %pad {in_bounds = [true, true]}
            : !in, vector<4x4xi8>
        %y = vector.transfer_read %b[%k, %j], %pad {in_bounds = [true, true]}
            : !in, vector<4x16xi8>
        %wide_x = arith.extsi %x : vector<4x4xi8> to vector<4x4xi32>
        %wide_y = arith.extsi %y : vector<4x16xi8> to vector<4x16xi32>
        %next = vector.contract #product %wide_x, %wide_y, %sum
            : vector<4x4xi32>, vector<4x16xi32> into !tile
        scf.yield %next : !tile
      }
      vector.transfer_write %tile, %c[%i, %j] {in_bounds = [true, true]} : !tile, !out
    }
  }
  return
}
