// An attribute of another width than its constant is extended or cut, as mlir-translate does it.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
func.func @main() {
  %0 = llvm.mlir.constant(255 : i8) : i32
  %1 = llvm.mlir.constant(300 : i32) : i8
  %2 = llvm.mlir.constant(true) : i32
  vector.print %0 : i32 // CHECK: {{^}}-1
  vector.print %1 : i8 // CHECK-NEXT: 44
  vector.print %2 : i32 // CHECK-NEXT: {{^}}1
  return
}
