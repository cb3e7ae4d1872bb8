// Two activations, which may be approximated.
// calls: 600
// tolerance: 1e-4
!row = memref<2048xf32>
!v = vector<16xf32>
func.func @kernel(%in: !row, %powers: !row, %tangents: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c2048 = arith.constant 2048 : index
  %gain = arith.constant dense<3.0> : !v
  scf.for %i = %c0 to %c2048 step %c16 {
    %small = vector.load %in[%i] : !row, !v
    %x = arith.mulf %small, %gain : !v
    %power = math.exp %x fastmath<afn> : !v
    %tangent = math.tanh %x fastmath<afn> : !v
    vector.store %power, %powers[%i] : !row, !v
    vector.store %tangent, %tangents[%i] : !row, !v
  }
  return
}
