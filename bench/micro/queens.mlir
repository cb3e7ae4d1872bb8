// Bit tricks and values kept across calls: counts the placements of 12 queens.
func.func @place(%all: i32, %columns: i32, %left: i32, %right: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %is_full = arith.cmpi eq, %columns, %all : i32
  %result = scf.if %is_full -> i32 {
    scf.yield %c1 : i32
  } else {
    %diagonals = arith.ori %left, %right : i32
    %attacked = arith.ori %columns, %diagonals : i32
    %inside = arith.andi %attacked, %all : i32
    %safe = arith.xori %inside, %all : i32
    %end:2 = scf.while (%free = %safe, %count = %c0) : (i32, i32) -> (i32, i32) {
      %more = arith.cmpi ne, %free, %c0 : i32
      scf.condition(%more) %free, %count : i32, i32
    } do {
    ^bb0(%free: i32, %count: i32):
      %negated = arith.subi %c0, %free : i32
      %bit = arith.andi %free, %negated : i32
      %taken = arith.ori %columns, %bit : i32
      %l = arith.ori %left, %bit : i32
      %r = arith.ori %right, %bit : i32
      %next_left = arith.shli %l, %c1 : i32
      %next_right = arith.shrui %r, %c1 : i32
      %found = func.call @place(%all, %taken, %next_left, %next_right) : (i32, i32, i32, i32) -> i32
      %rest = arith.xori %free, %bit : i32
      %sum = arith.addi %count, %found : i32
      scf.yield %rest, %sum : i32, i32
    }
    scf.yield %end#1 : i32
  }
  return %result : i32
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : i32
  %all = arith.constant 4095 : i32
  %count = call @place(%all, %c0, %c0, %c0) : (i32, i32, i32, i32) -> i32
  vector.print %count : i32
  return %c0 : i32
}
