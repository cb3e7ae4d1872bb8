// A library's hooks run with the engine's start and end.
// do packed f 4
// CHECK: init
// CHECK-NEXT: f: 2a000000
// CHECK-NEXT: destroy
llvm.func @renamed() -> i32
llvm.func @f() -> i32 {
  %answer = llvm.call @renamed() : () -> i32
  llvm.return %answer : i32
}
