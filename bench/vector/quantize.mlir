// Scales, rounds and clamps floats to i8, and then turns them back.
// calls: 120000
!row = memref<2048xf32>
!v = vector<16xf32>
!words = vector<16xi32>
func.func @kernel(%in: !row, %bytes: memref<2048xi8>, %out: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c2048 = arith.constant 2048 : index
  %scale = arith.constant dense<150.3> : !v
  %inverse = arith.constant dense<0.00665> : !v
  %least = arith.constant dense<-128> : !words
  %most = arith.constant dense<127> : !words
  scf.for %i = %c0 to %c2048 step %c16 {
    %x = vector.load %in[%i] : !row, !v
    %scaled = arith.mulf %x, %scale : !v
    %rounded = math.roundeven %scaled : !v
    %whole = arith.fptosi %rounded : !v to !words
    %raised = arith.maxsi %whole, %least : !words
    %clamped = arith.minsi %raised, %most : !words
    %q = arith.trunci %clamped : !words to vector<16xi8>
    vector.store %q, %bytes[%i] : memref<2048xi8>, vector<16xi8>
  }
  scf.for %i = %c0 to %c2048 step %c16 {
    %q = vector.load %bytes[%i] : memref<2048xi8>, vector<16xi8>
    %float = arith.sitofp %q : vector<16xi8> to !v
    %x = arith.mulf %float, %inverse : !v
    vector.store %x, %out[%i] : !row, !v
  }
  return
}
