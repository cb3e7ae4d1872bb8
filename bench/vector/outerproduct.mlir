// The inner kernel of a matrix product: a 4x32 tile, summed over packed panels.
// calls: 30000
!tile = vector<4x32xf32>
func.func @kernel(%a: memref<128x4xf32>, %b: memref<128x32xf32>, %c: memref<4x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  %pad = arith.constant 0.0 : f32
  %start = vector.transfer_read %c[%c0, %c0], %pad {in_bounds = [true, true]}
      : memref<4x32xf32>, !tile
  %end = scf.for %k = %c0 to %c128 step %c1 iter_args(%sum = %start) -> !tile {
    %column = vector.load %a[%k, %c0] : memref<128x4xf32>, vector<4xf32>
    %row = vector.load %b[%k, %c0] : memref<128x32xf32>, vector<32xf32>
    %next = vector.outerproduct %column, %row, %sum : vector<4xf32>, vector<32xf32>
    scf.yield %next : !tile
  }
  vector.transfer_write %end, %c[%c0, %c0] {in_bounds = [true, true]} : !tile, memref<4x32xf32>
  return
}
