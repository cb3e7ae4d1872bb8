// A scalar loop over records of two fields: the squared magnitudes of complex numbers.
// calls: 100000
// size: 2002
func.func @kernel(%in: memref<?x2xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %out, %c0 : memref<?xf32>
  affine.for %i = 0 to %size {
    %re = affine.load %in[%i, 0] : memref<?x2xf32>
    %im = affine.load %in[%i, 1] : memref<?x2xf32>
    %first = arith.mulf %re, %re : f32
    %second = arith.mulf %im, %im : f32
    %sum = arith.addf %first, %second : f32
    affine.store %sum, %out[%i] : memref<?xf32>
  }
  return
}
