// A chain of table look-ups: CRC-32 of a buffer, many times over.
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c256 = arith.constant 256 : index
  %size = arith.constant 65536 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %eight = arith.constant 8 : i32
  %low_byte = arith.constant 255 : i32
  %polynomial = arith.constant 0xedb88320 : i32
  %table = memref.alloca() : memref<256xi32>
  scf.for %i = %c0 to %c256 step %c1 {
    %byte = arith.index_cast %i : index to i32
    %entry = scf.for %bit = %c0 to %c8 step %c1 iter_args(%x = %byte) -> i32 {
      %is_odd = arith.trunci %x : i32 to i1
      %half = arith.shrui %x, %one : i32
      %term = arith.select %is_odd, %polynomial, %zero : i32
      %next = arith.xori %half, %term : i32
      scf.yield %next : i32
    }
    memref.store %entry, %table[%i] : memref<256xi32>
  }
  %buffer = memref.alloc() : memref<65536xi8>
  scf.for %i = %c0 to %size step %c1 {
    %square = arith.muli %i, %i : index
    %mixed = arith.shrui %square, %c8 : index
    %byte = arith.index_cast %mixed : index to i8
    memref.store %byte, %buffer[%i] : memref<65536xi8>
  }
  %result = scf.for %round = %c0 to %c256 step %c1 iter_args(%start = %one) -> i32 {
    %end = scf.for %i = %c0 to %size step %c1 iter_args(%crc = %start) -> i32 {
      %byte = memref.load %buffer[%i] : memref<65536xi8>
      %wide = arith.extui %byte : i8 to i32
      %mixed = arith.xori %crc, %wide : i32
      %key = arith.andi %mixed, %low_byte : i32
      %slot = arith.index_castui %key : i32 to index
      %entry = memref.load %table[%slot] : memref<256xi32>
      %rest = arith.shrui %crc, %eight : i32
      %next = arith.xori %entry, %rest : i32
      scf.yield %next : i32
    }
    scf.yield %end : i32
  }
  vector.print %result : i32
  memref.dealloc %buffer : memref<65536xi8>
  return %zero : i32
}
