// MLIR takes flags that are a property from an integer of any type, so text must too.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
// RUN: mlir-opt --emit-bytecode %s | mlir-tjit - --no-generate | FileCheck %s
// CHECK: {{^3$}}
func.func @main() {
  %one = arith.constant 1 : i32
  %two = "llvm.add"(%one, %one) <{overflowFlags = 1 : i128}> : (i32, i32) -> i32
  %three = "llvm.add"(%two, %one) <{overflowFlags = 2 : index}> : (i32, i32) -> i32
  %null = llvm.mlir.zero : !llvm.ptr
  %at = "llvm.getelementptr"(%null)
    <{noWrapFlags = 3 : i8, elem_type = i8, rawConstantIndices = array<i32: 0>}> : (!llvm.ptr) -> !llvm.ptr
  vector.print %three : i32
  return
}
