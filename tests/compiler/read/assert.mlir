// A failed assertion prints its message and aborts.
// RUN: not --crash mlir-tjit %s > %t 2>&1
// RUN: FileCheck %s < %t
// CHECK: the size is wrong
// CHECK-NOT: went on
func.func @main() {
  %false = arith.constant false
  cf.assert %false, "the size is wrong"
  vector.print str "went on"
  return
}
