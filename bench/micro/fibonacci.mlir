// Calls: the doubly recursive definition.
func.func @fibonacci(%n: i64) -> i64 {
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %small = arith.cmpi slt, %n, %c2 : i64
  %result = scf.if %small -> i64 {
    scf.yield %n : i64
  } else {
    %n1 = arith.subi %n, %c1 : i64
    %n2 = arith.subi %n, %c2 : i64
    %a = func.call @fibonacci(%n1) : (i64) -> i64
    %b = func.call @fibonacci(%n2) : (i64) -> i64
    %sum = arith.addi %a, %b : i64
    scf.yield %sum : i64
  }
  return %result : i64
}

func.func @main() -> i32 {
  %n = arith.constant 35 : i64
  %result = call @fibonacci(%n) : (i64) -> i64
  vector.print %result : i64
  %status = arith.constant 0 : i32
  return %status : i32
}
