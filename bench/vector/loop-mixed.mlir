// A scalar loop over f32 and f64 that uses its counter as a value.
// calls: 50000
// size: 2000
func.func @kernel(%in: memref<?xf32>, %out: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %step = arith.constant 0.001 : f64
  %size = memref.dim %in, %c0 : memref<?xf32>
  scf.for %i = %c0 to %size step %c1 {
    %x = memref.load %in[%i] : memref<?xf32>
    %square = arith.mulf %x, %x : f32
    %wide = arith.extf %square : f32 to f64
    %count = arith.index_cast %i : index to i32
    %place = arith.sitofp %count : i32 to f64
    %ramp = arith.mulf %place, %step : f64
    %sum = arith.addf %wide, %ramp : f64
    memref.store %sum, %out[%i] : memref<?xf64>
  }
  return
}
