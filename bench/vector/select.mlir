// A leaky ReLU, whose result gives way to a limit where it lies outside it.
// calls: 150000
!row = memref<2048xf32>
!v = vector<16xf32>
!mask = vector<16xi1>
func.func @kernel(%in: !row, %limits: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c2048 = arith.constant 2048 : index
  %zero = arith.constant dense<0.0> : !v
  %slope = arith.constant dense<0.1> : !v
  scf.for %i = %c0 to %c2048 step %c16 {
    %x = vector.load %in[%i] : !row, !v
    %limit = vector.load %limits[%i] : !row, !v
    %is_negative = arith.cmpf olt, %x, %zero : !v
    %leak = arith.mulf %x, %slope : !v
    %y = arith.select %is_negative, %leak, %x : !mask, !v
    %is_over = arith.cmpf ogt, %y, %limit : !v
    %has_limit = arith.cmpf oge, %limit, %zero : !v
    %is_cut = arith.andi %is_over, %has_limit : !mask
    %z = arith.select %is_cut, %limit, %y : !mask, !v
    vector.store %z, %out[%i] : !row, !v
  }
  return
}
