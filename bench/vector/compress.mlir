// Keeps the positive values, packed together.
// calls: 20000
!row = memref<2048xi32>
!v = vector<16xi32>
func.func @kernel(%in: !row, %out: !row) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c2048 = arith.constant 2048 : index
  %zero = arith.constant dense<0> : !v
  %kept = scf.for %i = %c0 to %c2048 step %c16 iter_args(%end = %c0) -> index {
    %x = vector.load %in[%i] : !row, !v
    %keep = arith.cmpi sgt, %x, %zero : !v
    vector.compressstore %out[%end], %keep, %x : !row, vector<16xi1>, !v
    %bits = vector.bitcast %keep : vector<16xi1> to vector<1xi16>
    %word = vector.extract %bits[0] : i16 from vector<1xi16>
    %ones = math.ctpop %word : i16
    %count = arith.index_castui %ones : i16 to index
    %next = arith.addi %end, %count : index
    scf.yield %next : index
  }
  return
}
