// It prints 85. The first release rewrote it twice and rounded the constant to an f64, which gives 0.
func.func @low_byte(%x: f128) -> i8 {
  %bits = arith.bitcast %x : f128 to i128
  %low = arith.trunci %bits : i128 to i8
  %there = builtin.unrealized_conversion_cast %low : i8 to f32
  %back = builtin.unrealized_conversion_cast %there : f32 to i8
  return %back : i8
}

func.func @main() -> i8 {
  %third = arith.constant 0x3FFD5555555555555555555555555555 : f128
  %low = call @low_byte(%third) : (f128) -> i8
  return %low : i8
}
