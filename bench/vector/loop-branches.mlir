// A scalar loop whose sum and count change on only one side of a branch.
// calls: 50000
// size: 2000
func.func @kernel(%keys: memref<?xi32>, %values: memref<?xf32>, %sums: memref<1xf64>,
                  %counts: memref<1xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f64
  %limit = arith.constant 1000000000 : i32
  %size = memref.dim %keys, %c0 : memref<?xi32>
  %total, %found = scf.for %i = %c0 to %size step %c1
      iter_args(%sum = %zero, %count = %none) -> (f64, i64) {
    %key = memref.load %keys[%i] : memref<?xi32>
    %is_wanted = arith.cmpi slt, %key, %limit : i32
    %next:2 = scf.if %is_wanted -> (f64, i64) {
      %value = memref.load %values[%i] : memref<?xf32>
      %wide = arith.extf %value : f32 to f64
      %larger = arith.addf %sum, %wide fastmath<reassoc> : f64
      %more = arith.addi %count, %one : i64
      scf.yield %larger, %more : f64, i64
    } else {
      scf.yield %sum, %count : f64, i64
    }
    scf.yield %next#0, %next#1 : f64, i64
  }
  memref.store %total, %sums[%c0] : memref<1xf64>
  memref.store %found, %counts[%c0] : memref<1xi64>
  return
}
