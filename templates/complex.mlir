// The complex ops that have special cases or call libm, on real and imaginary parts.

// for T in f32 f64
// for OP in abs angle
func.func @complex.$OP.$T(%re: $T, %im: $T) -> $T attributes {tjit.kernel} {
  %a = complex.create %re, %im : complex<$T>
  %r = complex.$OP %a : complex<$T>
  return %r : $T
}

// for T in f32 f64
// for OP in exp expm1 log log1p sqrt rsqrt sign sin cos tan tanh
func.func @complex.$OP.$T(%re: $T, %im: $T) -> ($T, $T) attributes {tjit.kernel} {
  %a = complex.create %re, %im : complex<$T>
  %r = complex.$OP %a : complex<$T>
  %r_re = complex.re %r : complex<$T>
  %r_im = complex.im %r : complex<$T>
  return %r_re, %r_im : $T, $T
}

// for T in f32 f64
// for OP in div pow atan2
func.func @complex.$OP.$T(%a_re: $T, %a_im: $T, %b_re: $T, %b_im: $T) -> ($T, $T) attributes {tjit.kernel} {
  %a = complex.create %a_re, %a_im : complex<$T>
  %b = complex.create %b_re, %b_im : complex<$T>
  %r = complex.$OP %a, %b : complex<$T>
  %r_re = complex.re %r : complex<$T>
  %r_im = complex.im %r : complex<$T>
  return %r_re, %r_im : $T, $T
}
