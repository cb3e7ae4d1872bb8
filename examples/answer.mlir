// The smallest useful program; its result is printed:  mlir-tjit examples/answer.mlir
func.func @main() -> i32 {
  %six = arith.constant 6 : i32
  %seven = arith.constant 7 : i32
  %answer = arith.muli %six, %seven : i32
  return %answer : i32
}
