// A filter of three taps, on vectors that are longer than all the registers together.
// calls: 150000
!row = memref<2056xf32>
!v = vector<128xf32>
func.func @kernel(%in: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c128 = arith.constant 128 : index
  %c2048 = arith.constant 2048 : index
  %side = arith.constant dense<0.25> : !v
  %centre = arith.constant dense<0.5> : !v
  scf.for %i = %c0 to %c2048 step %c128 {
    %j = arith.addi %i, %c1 : index
    %k = arith.addi %i, %c2 : index
    %left = vector.load %in[%i] : !row, !v
    %middle = vector.load %in[%j] : !row, !v
    %right = vector.load %in[%k] : !row, !v
    %sides = arith.addf %left, %right : !v
    %part = arith.mulf %sides, %side : !v
    %smooth = vector.fma %middle, %centre, %part : !v
    vector.store %smooth, %out[%i] : !row, !v
  }
  return
}
