// y += a * x, in whole vectors and then one masked tail.
// calls: 1200000
// size: 251
!row = memref<?xf32>
!v = vector<16xf32>
!mask = vector<16xi1>
func.func @kernel(%x: !row, %y: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %a = arith.constant dense<0.75> : !v
  %zero = arith.constant dense<0.0> : !v
  %size = memref.dim %x, %c0 : !row
  %left = arith.remui %size, %c16 : index
  %whole = arith.subi %size, %left : index
  scf.for %i = %c0 to %whole step %c16 {
    %xs = vector.load %x[%i] : !row, !v
    %ys = vector.load %y[%i] : !row, !v
    %sum = vector.fma %a, %xs, %ys : !v
    vector.store %sum, %y[%i] : !row, !v
  }
  %mask = vector.create_mask %left : !mask
  %xs = vector.maskedload %x[%whole], %mask, %zero : !row, !mask, !v into !v
  %ys = vector.maskedload %y[%whole], %mask, %zero : !row, !mask, !v into !v
  %sum = vector.fma %a, %xs, %ys : !v
  vector.maskedstore %y[%whole], %mask, %sum : !row, !mask, !v
  return
}
