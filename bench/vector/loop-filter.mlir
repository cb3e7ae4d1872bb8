// A scalar loop like a query's: the sum of price * amount over the rows in a range of days.
// calls: 50000
// size: 2000
!column = memref<?xi32>
func.func @kernel(%days: !column, %prices: !column, %amounts: memref<?xi16>, %out: memref<1xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %first = arith.constant -1000000000 : i32
  %last = arith.constant 500000000 : i32
  %size = memref.dim %days, %c0 : !column
  %total = scf.for %i = %c0 to %size step %c1 iter_args(%sum = %zero) -> i64 {
    %day = memref.load %days[%i] : !column
    %price32 = memref.load %prices[%i] : !column
    %amount16 = memref.load %amounts[%i] : memref<?xi16>
    %has_begun = arith.cmpi sge, %day, %first : i32
    %is_before_end = arith.cmpi slt, %day, %last : i32
    %is_wanted = arith.andi %has_begun, %is_before_end : i1
    %price = arith.extsi %price32 : i32 to i64
    %amount = arith.extsi %amount16 : i16 to i64
    %cost = arith.muli %price, %amount : i64
    %term = arith.select %is_wanted, %cost, %zero : i64
    %next = arith.addi %sum, %term : i64
    scf.yield %next : i64
  }
  memref.store %total, %out[%c0] : memref<1xi64>
  return
}
