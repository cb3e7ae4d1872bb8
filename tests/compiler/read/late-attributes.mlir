// A parameter's attributes hold for calls that come before the declaration and do not repeat them.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic --mlir-print-debuginfo \
// RUN:   | mlir-tjit - --no-generate | FileCheck %s --match-full-lines

!pair = !llvm.struct<(i64, i64)>

func.func @main() {
  // CHECK: 42
  // CHECK-NEXT: 42
  %one = arith.constant 1 : i64
  %answer = arith.constant 42 : i64
  %p = llvm.alloca %one x !pair : (i64) -> !llvm.ptr
  llvm.store %answer, %p : i64, !llvm.ptr
  %seen = llvm.call @clear_copy(%p) : (!llvm.ptr) -> i64
  %kept = llvm.load %p : !llvm.ptr -> i64
  vector.print %seen : i64
  vector.print %kept : i64
  return
}

llvm.func @clear_copy(%copy: !llvm.ptr {llvm.byval = !pair}) -> i64 {
  %old = llvm.load %copy : !llvm.ptr -> i64
  %zero = arith.constant 0 : i64
  llvm.store %zero, %copy : i64, !llvm.ptr
  llvm.return %old : i64
}
