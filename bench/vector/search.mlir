// Counts the commas in a text, and finds the first line's end in each block, from masks' bits.
// calls: 400000
!text = memref<4096xi8>
!v = vector<32xi8>
func.func @kernel(%text: !text, %out: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c4096 = arith.constant 4096 : index
  %zero = arith.constant 0 : i32
  %comma = arith.constant dense<44> : !v
  %newline = arith.constant dense<10> : !v
  %sums:2 = scf.for %i = %c0 to %c4096 step %c32 iter_args(%n = %zero, %at = %zero) -> (i32, i32) {
    %bytes = vector.load %text[%i] : !text, !v
    %is_comma = arith.cmpi eq, %bytes, %comma : !v
    %is_end = arith.cmpi eq, %bytes, %newline : !v
    %ones = arith.extui %is_comma : vector<32xi1> to vector<32xi32>
    %count = vector.reduction <add>, %ones, %n : vector<32xi32> into i32
    %word = vector.bitcast %is_end : vector<32xi1> to vector<1xi32>
    %bits = vector.extract %word[0] : i32 from vector<1xi32>
    %first = math.cttz %bits : i32
    %next = arith.addi %at, %first : i32
    scf.yield %count, %next : i32, i32
  }
  memref.store %sums#0, %out[%c0] : memref<2xi32>
  memref.store %sums#1, %out[%c1] : memref<2xi32>
  return
}
