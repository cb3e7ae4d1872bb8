// Two uses of fixed.iterate with different bodies. Both come from one recipe.
func.func @main() {
  %three = arith.constant 3 : index
  %hundred_f = arith.constant 100.0 : f64
  %rate_f = arith.constant 0.25 : f64
  %hundred = fixed.from_float %hundred_f as !fixed.q<16>
  %rate = fixed.from_float %rate_f as !fixed.q<16>

  // Compound interest: 195.312.
  %balance = fixed.iterate %three times from %x = %hundred : !fixed.q<16> {
    %grown = fixed.mul_add %x * %rate + %x : !fixed.q<16>
    fixed.next %grown : !fixed.q<16>
  }
  %shown = fixed.to_float %balance : !fixed.q<16>
  vector.print %shown : f64

  // Squaring and adding, step by step: 0.25, 0.3125, 0.347656.
  %last = fixed.iterate %three times from %z = %rate : !fixed.q<16> {
    %step = fixed.to_float %z : !fixed.q<16>
    vector.print %step : f64
    %squared = fixed.mul_add %z * %z + %rate : !fixed.q<16>
    fixed.next %squared : !fixed.q<16>
  }
  return
}
