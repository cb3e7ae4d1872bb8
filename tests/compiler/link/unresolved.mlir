// An unresolved symbol is reported with its place before anything runs; unused ones do not matter.
// RUN: not mlir-tjit %s 2>&1 | FileCheck %s --implicit-check-not=1234
// RUN: mlir-tjit %s --compile-only
func.func private @never_called()
// CHECK: unresolved.mlir:[[@LINE+1]]:{{[0-9]+}}: error: unresolved symbol 'nowhere'; define it, or
func.func private @nowhere()
func.func @main() {
  %n = arith.constant 1234 : i32
  vector.print %n : i32
  call @nowhere() : () -> ()
  return
}
