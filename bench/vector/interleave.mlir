// Multiplies complex numbers that are stored as pairs.
// calls: 70000
!row = memref<2048xf32>
!v = vector<16xf32>
!pairs = vector<32xf32>
func.func @kernel(%a: !row, %b: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c2048 = arith.constant 2048 : index
  scf.for %i = %c0 to %c2048 step %c32 {
    %x = vector.load %a[%i] : !row, !pairs
    %y = vector.load %b[%i] : !row, !pairs
    %x_re, %x_im = vector.deinterleave %x : !pairs -> !v
    %y_re, %y_im = vector.deinterleave %y : !pairs -> !v
    %re_re = arith.mulf %x_re, %y_re : !v
    %im_im = arith.mulf %x_im, %y_im : !v
    %re_im = arith.mulf %x_re, %y_im : !v
    %re = arith.subf %re_re, %im_im : !v
    %im = vector.fma %x_im, %y_re, %re_im : !v
    %product = vector.interleave %re, %im : !v -> !pairs
    vector.store %product, %out[%i] : !row, !pairs
  }
  return
}
