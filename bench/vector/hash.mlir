// Mixes words with products and rotations, and takes them modulo a prime.
// calls: 60000
!row = memref<2048xi32>
!v = vector<16xi32>
func.func @kernel(%in: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c2048 = arith.constant 2048 : index
  %odd = arith.constant dense<0x2545F491> : !v
  %turn = arith.constant dense<13> : !v
  %buckets = arith.constant dense<1009> : !v
  %seven = arith.constant dense<7> : !v
  scf.for %i = %c0 to %c2048 step %c16 {
    %x = vector.load %in[%i] : !row, !v
    %product = arith.muli %x, %odd : !v
    %turned = llvm.intr.fshl(%product, %product, %turn) : (!v, !v, !v) -> !v
    %seventh = arith.divsi %x, %seven : !v
    %mixed = arith.xori %turned, %seventh : !v
    %bucket = arith.remui %mixed, %buckets : !v
    vector.store %bucket, %out[%i] : !row, !v
  }
  return
}
