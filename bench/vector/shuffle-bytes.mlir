// Turns RGBA pixels into BGRA.
// calls: 300000
!row = memref<8192xi8>
!v = vector<32xi8>
func.func @kernel(%in: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c8192 = arith.constant 8192 : index
  scf.for %i = %c0 to %c8192 step %c32 {
    %rgba = vector.load %in[%i] : !row, !v
    %bgra = vector.shuffle %rgba, %rgba
        [2, 1, 0, 3, 6, 5, 4, 7, 10, 9, 8, 11, 14, 13, 12, 15,
         18, 17, 16, 19, 22, 21, 20, 23, 26, 25, 24, 27, 30, 29, 28, 31] : !v, !v
    vector.store %bgra, %out[%i] : !row, !v
  }
  return
}
