// GDB stops at a source line and shows compiled frames by name. It cannot trace an emulated process.
// REQUIRES: native
// RUN: gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break gdb.mlir:8' -ex run -ex backtrace \
// RUN:   --args %build/bin/mlir-tjit --gdb -O0 %s | FileCheck %s
func.func @leaf(%x: i32) {
  %y = arith.muli %x, %x : i32
  // CHECK: #0 {{.*}}leaf () at {{.*}}gdb.mlir:[[# @LINE + 1]]
  vector.print %y : i32
  return
}

func.func @main() {
  %x = arith.constant 6 : i32
  // CHECK-NEXT: #1 {{.*}}main () at {{.*}}gdb.mlir:[[# @LINE + 1]]
  call @leaf(%x) : (i32) -> ()
  return
}
// CHECK: #{{[0-9]+}} {{.*}}main (argc=
