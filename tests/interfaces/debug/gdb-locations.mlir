// GDB goes by an op's location where it has one, and otherwise by the text.
// REQUIRES: native
// DEFINE: %{gdb} = gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break query.sql:42' -ex run \
// DEFINE:   -ex backtrace --args %build/bin/mlir-tjit --gdb -O0
// RUN: %{gdb} %s | FileCheck %s
// RUN: mlir-opt %s --emit-bytecode -o %t.mlirbc && %{gdb} %t.mlirbc | FileCheck %s
func.func @leaf(%x: i32) {
  // CHECK: #0 {{.*}}leaf () at query.sql:42
  vector.print %x : i32 loc("query.sql":42:9)
  return
}

func.func @middle(%x: i32) {
  // CHECK-NEXT: #1 {{.*}}middle () at view.sql:7
  call @leaf(%x) : (i32) -> () loc("view.sql":7:1)
  return
}

func.func @main() {
  %x = arith.constant 6 : i32
  // CHECK-NEXT: #2 {{.*}}main () at {{.*}}gdb-locations.mlir:[[# @LINE + 1]]
  call @middle(%x) : (i32) -> ()
  return
}
