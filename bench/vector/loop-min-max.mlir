// A scalar loop that finds the least and the greatest integer.
// calls: 120000
// size: 4000
func.func @kernel(%in: memref<?xi32>, %out: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %in, %c0 : memref<?xi32>
  %first = memref.load %in[%c0] : memref<?xi32>
  %least, %most = scf.for %i = %c1 to %size step %c1
      iter_args(%low = %first, %high = %first) -> (i32, i32) {
    %x = memref.load %in[%i] : memref<?xi32>
    %lower = arith.minsi %low, %x : i32
    %higher = arith.maxsi %high, %x : i32
    scf.yield %lower, %higher : i32, i32
  }
  memref.store %least, %out[%c0] : memref<2xi32>
  memref.store %most, %out[%c1] : memref<2xi32>
  return
}
