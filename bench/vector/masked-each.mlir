// Every trip makes its mask afresh, as MLIR's vectoriser writes a loop of unknown length.
// calls: 400000
// size: 1003
!row = memref<?xf32>
!v = vector<8xf32>
!mask = vector<8xi1>
func.func @kernel(%a: !row, %b: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant dense<0.0> : !v
  %size = memref.dim %a, %c0 : !row
  scf.for %i = %c0 to %size step %c8 {
    %left = affine.min affine_map<(i)[n] -> (n - i, 8)>(%i)[%size]
    %mask = vector.create_mask %left : !mask
    %x = vector.maskedload %a[%i], %mask, %zero : !row, !mask, !v into !v
    %y = vector.maskedload %b[%i], %mask, %zero : !row, !mask, !v into !v
    %product = arith.mulf %x, %y : !v
    %is_large = arith.cmpf ogt, %product, %x : !v
    %kept = arith.select %is_large, %zero, %product : !mask, !v
    vector.maskedstore %out[%i], %mask, %kept : !row, !mask, !v
  }
  return
}
