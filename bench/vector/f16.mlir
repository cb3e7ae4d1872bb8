// Blends two rows in f16, rounding after each op.
// calls: 40000
!row = memref<2048xf16>
!v = vector<16xf16>
func.func @kernel(%a: !row, %b: !row, %weights: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c2048 = arith.constant 2048 : index
  scf.for %i = %c0 to %c2048 step %c16 {
    %x = vector.load %a[%i] : !row, !v
    %y = vector.load %b[%i] : !row, !v
    %weight = vector.load %weights[%i] : !row, !v
    %gap = arith.subf %y, %x : !v
    %part = arith.mulf %gap, %weight : !v
    %blend = arith.addf %x, %part : !v
    vector.store %blend, %out[%i] : !row, !v
  }
  return
}
