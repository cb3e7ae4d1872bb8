// The sum and the greatest of each short row. The sums are exact in any order.
// calls: 50000
!matrix = memref<128x32xf32>
!column = memref<128xf32>
!v = vector<32xf32>
func.func @kernel(%in: !matrix, %sums: !column, %peaks: !column) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  scf.for %i = %c0 to %c128 step %c1 {
    %row = vector.load %in[%i, %c0] : !matrix, !v
    %sum = vector.reduction <add>, %row fastmath<reassoc> : !v into f32
    %peak = vector.reduction <maxnumf>, %row fastmath<nnan> : !v into f32
    memref.store %sum, %sums[%i] : !column
    memref.store %peak, %peaks[%i] : !column
  }
  return
}
