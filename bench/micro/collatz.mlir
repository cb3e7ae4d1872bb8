// Division by constants in a while loop: the longest Collatz chain from a start below 150,000.
func.func private @chain_length(%start: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %c3 = arith.constant 3 : i64
  %end:2 = scf.while (%n = %start, %length = %c1) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %n, %c1 : i64
    scf.condition(%more) %n, %length : i64, i64
  } do {
  ^bb0(%n: i64, %length: i64):
    %parity = arith.remui %n, %c2 : i64
    %is_even = arith.cmpi eq, %parity, %c0 : i64
    %half = arith.divui %n, %c2 : i64
    %triple = arith.muli %n, %c3 : i64
    %grown = arith.addi %triple, %c1 : i64
    %next = arith.select %is_even, %half, %grown : i64
    %longer = arith.addi %length, %c1 : i64
    scf.yield %next, %longer : i64, i64
  }
  return %end#1 : i64
}

func.func @main() -> i32 {
  %c1 = arith.constant 1 : i64
  %limit = arith.constant 150000 : i64
  %longest = scf.for %start = %c1 to %limit step %c1 iter_args(%best = %c1) -> i64 : i64 {
    %length = func.call @chain_length(%start) : (i64) -> i64
    %next = arith.maxsi %best, %length : i64
    scf.yield %next : i64
  }
  vector.print %longest : i64
  %status = arith.constant 0 : i32
  return %status : i32
}
