// The op inside itself, with calls and branches in its body, and the type in signatures.
func.func @show(%x: !fixed.q<16>) -> !fixed.q<16> {
  // A second function expands the recipe, whose names must outlive this one.
  %once = arith.constant 1 : index
  %same = fixed.iterate %once times from %y = %x : !fixed.q<16> { fixed.next %y : !fixed.q<16> }
  %float = fixed.to_float %same : !fixed.q<16>
  vector.print %float : f64
  return %x : !fixed.q<16>
}

func.func @main() {
  %two = arith.constant 2 : index
  %float = arith.constant 1.5 : f64
  %k = fixed.from_float %float as !fixed.q<16>
  %0 = fixed.iterate %two times from %outer = %k : !fixed.q<16> {
    %shown = func.call @show(%outer) : (!fixed.q<16>) -> !fixed.q<16>
    %1 = fixed.iterate %two times from %inner = %shown : !fixed.q<16> {
      %value = fixed.to_float %inner : !fixed.q<16>
      %limit = arith.constant 10.0 : f64
      %is_small = arith.cmpf olt, %value, %limit : f64
      %next = scf.if %is_small -> !fixed.q<16> {
        %more = fixed.mul_add %inner * %k + %inner : !fixed.q<16>
        scf.yield %more : !fixed.q<16>
      } else {
        scf.yield %inner : !fixed.q<16>
      }
      fixed.next %next : !fixed.q<16>
    }
    fixed.next %1 : !fixed.q<16>
  }
  %2 = func.call @show(%0) : (!fixed.q<16>) -> !fixed.q<16>
  return
}

// CHECK: 1.5
// CHECK: 9.375
// CHECK: 23.4375
