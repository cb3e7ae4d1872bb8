// Looks values up in a table, and weights them.
// calls: 30000
!row = memref<2048xf32>
!v = vector<16xf32>
!keys = vector<16xi32>
func.func @kernel(%table: memref<1024xf32>, %keys: memref<2048xi32>, %weights: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c2048 = arith.constant 2048 : index
  %all = arith.constant dense<true> : vector<16xi1>
  %zero = arith.constant dense<0.0> : !v
  %last = arith.constant dense<1023> : !keys
  scf.for %i = %c0 to %c2048 step %c16 {
    %key = vector.load %keys[%i] : memref<2048xi32>, !keys
    %slot = arith.andi %key, %last : !keys
    %x = vector.gather %table[%c0] [%slot], %all, %zero
        : memref<1024xf32>, !keys, vector<16xi1>, !v into !v
    %weight = vector.load %weights[%i] : !row, !v
    %product = arith.mulf %x, %weight : !v
    vector.store %product, %out[%i] : !row, !v
  }
  return
}
