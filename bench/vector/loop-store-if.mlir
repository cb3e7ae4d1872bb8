// A scalar loop that stores only where a value passes a threshold.
// calls: 25000
// size: 2000
!row = memref<?xf32>
func.func @kernel(%in: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threshold = arith.constant 0.25 : f32
  %size = memref.dim %in, %c0 : !row
  scf.for %i = %c0 to %size step %c1 {
    %x = memref.load %in[%i] : !row
    %is_over = arith.cmpf ogt, %x, %threshold : f32
    scf.if %is_over {
      %excess = arith.subf %x, %threshold : f32
      memref.store %excess, %out[%i] : !row
    }
  }
  return
}
