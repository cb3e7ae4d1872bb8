// A shared library holds the support functions, and runs its constructors and destructors.
// RUN: mlir-tjit %s -o %t.so
// RUN: echo 'func.func private @greet() func.func @main() { call @greet() : () -> () return }' > %t.mlir
// RUN: mlir-tjit %t.mlir --shared-libs=%t.so | FileCheck %s
// RUN: mlir-tjit %t.mlir --shared-libs=%t.so -o %t && %run %t | FileCheck %s
// CHECK:      first
// CHECK-NEXT: hello
// CHECK-NEXT: last
// RUN: rm %t.so && not %run %t 2>&1 | FileCheck %s --check-prefix=GONE
// GONE: warning: cannot load a shared library
// GONE: error: unresolved symbol 'greet'
llvm.mlir.global_ctors ctors = [@first], priorities = [0 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@last], priorities = [0 : i32], data = [#llvm.zero]

llvm.func internal @first() {
  vector.print str "first\n"
  llvm.return
}

llvm.func internal @last() {
  vector.print str "last\n"
  llvm.return
}

func.func @greet() {
  vector.print str "hello\n"
  return
}
