// Prefix sums, by shifting lanes.
// calls: 50000
!row = memref<2048xi32>
!v = vector<16xi32>
func.func @kernel(%in: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c2048 = arith.constant 2048 : index
  %zero = arith.constant dense<0> : !v
  %total = scf.for %i = %c0 to %c2048 step %c16 iter_args(%before = %zero) -> !v {
    %x = vector.load %in[%i] : !row, !v
    %by1 = vector.shuffle %zero, %x
        [0, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30] : !v, !v
    %sum1 = arith.addi %x, %by1 : !v
    %by2 = vector.shuffle %zero, %sum1
        [0, 0, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29] : !v, !v
    %sum2 = arith.addi %sum1, %by2 : !v
    %by4 = vector.shuffle %zero, %sum2
        [0, 0, 0, 0, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27] : !v, !v
    %sum4 = arith.addi %sum2, %by4 : !v
    %by8 = vector.shuffle %zero, %sum4
        [0, 0, 0, 0, 0, 0, 0, 0, 16, 17, 18, 19, 20, 21, 22, 23] : !v, !v
    %sum8 = arith.addi %sum4, %by8 : !v
    %sums = arith.addi %sum8, %before : !v
    vector.store %sums, %out[%i] : !row, !v
    %last = vector.shuffle %sums, %sums
        [15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15] : !v, !v
    scf.yield %last : !v
  }
  return
}
