// A polynomial of degree 7 by Horner's rule.
// calls: 100000
!row = memref<2048xf32>
!v = vector<16xf32>
func.func @kernel(%in: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c2048 = arith.constant 2048 : index
  %k0 = arith.constant dense<1.0> : !v
  %k1 = arith.constant dense<0.9> : !v
  %k2 = arith.constant dense<0.5> : !v
  %k3 = arith.constant dense<0.17> : !v
  %k4 = arith.constant dense<0.04> : !v
  %k5 = arith.constant dense<0.008> : !v
  %k6 = arith.constant dense<0.0014> : !v
  %k7 = arith.constant dense<0.0002> : !v
  scf.for %i = %c0 to %c2048 step %c16 {
    %x = vector.load %in[%i] : !row, !v
    %p6 = vector.fma %k7, %x, %k6 : !v
    %p5 = vector.fma %p6, %x, %k5 : !v
    %p4 = vector.fma %p5, %x, %k4 : !v
    %p3 = vector.fma %p4, %x, %k3 : !v
    %p2 = vector.fma %p3, %x, %k2 : !v
    %p1 = vector.fma %p2, %x, %k1 : !v
    %p0 = vector.fma %p1, %x, %k0 : !v
    vector.store %p0, %out[%i] : !row, !v
  }
  return
}
