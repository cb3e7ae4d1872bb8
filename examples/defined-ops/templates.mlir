// The meaning of the `pixel` dialect: a function for each op, named after it.

// for T in i32 i64
func.func @pixel.average.$T(%a: $T, %b: $T) -> $T {
  %one = arith.constant 1 : $T
  %sum = arith.addi %a, %b : $T
  %half = arith.shrsi %sum, %one : $T
  return %half : $T
}

func.func @pixel.clamp(%x: i32, %limit: i32 {tjit.attribute = "limit"}) -> i32 {
  %zero = arith.constant 0 : i32
  %above = arith.maxsi %x, %zero : i32
  %within = arith.minsi %above, %limit : i32
  return %within : i32
}

func.func @pixel.brighten(%row: memref<?xi32>, %by: i32) {
  %first = arith.constant 0 : index
  %one = arith.constant 1 : index
  %width = memref.dim %row, %first : memref<?xi32>
  scf.for %i = %first to %width step %one {
    %old = memref.load %row[%i] : memref<?xi32>
    %sum = arith.addi %old, %by : i32
    %new = "pixel.clamp"(%sum) {limit = 255 : i32} : (i32) -> i32
    memref.store %new, %row[%i] : memref<?xi32>
  }
  return
}
