// Blends two rows of bf16 in f32, and rounds once.
// calls: 25000
!row = memref<2048xbf16>
!v = vector<16xbf16>
!wide = vector<16xf32>
func.func @kernel(%a: !row, %b: !row, %weights: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c2048 = arith.constant 2048 : index
  scf.for %i = %c0 to %c2048 step %c16 {
    %x16 = vector.load %a[%i] : !row, !v
    %y16 = vector.load %b[%i] : !row, !v
    %weight16 = vector.load %weights[%i] : !row, !v
    %x = arith.extf %x16 : !v to !wide
    %y = arith.extf %y16 : !v to !wide
    %weight = arith.extf %weight16 : !v to !wide
    %gap = arith.subf %y, %x : !wide
    %blend = vector.fma %gap, %weight, %x : !wide
    %rounded = arith.truncf %blend : !wide to !v
    vector.store %rounded, %out[%i] : !row, !v
  }
  return
}
