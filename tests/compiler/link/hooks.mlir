// A library's hooks define symbols, and run around the constructors and destructors.
// The library needs LLVM, which is installed only for the host.
// REQUIRES: native
// RUN: g++ -std=c++17 -shared -fPIC -I%llvm/include %S/Inputs/hooks.cpp -L%llvm/lib -lLLVM -o %t.so
// RUN: mlir-runner %s --entry-point-result=i32 --shared-libs=%t.so | FileCheck %s
// RUN: mlir-tjit %s --entry-point-result=i32 --shared-libs=%t.so | FileCheck %s
// CHECK:      init
// CHECK-NEXT: CMDdestroy
// CHECK-NEXT: 42
llvm.func @putchar(i32) -> i32
llvm.func @renamed() -> i32

llvm.mlir.global_ctors ctors = [@before], priorities = [0 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@after], priorities = [0 : i32], data = [#llvm.zero]

llvm.func @before() {
  %c = llvm.mlir.constant(67 : i32) : i32
  llvm.call @putchar(%c) : (i32) -> i32
  llvm.return
}

llvm.func @after() {
  %d = llvm.mlir.constant(68 : i32) : i32
  llvm.call @putchar(%d) : (i32) -> i32
  llvm.return
}

llvm.func @main() -> i32 {
  %m = llvm.mlir.constant(77 : i32) : i32
  llvm.call @putchar(%m) : (i32) -> i32
  %answer = llvm.call @renamed() : () -> i32
  llvm.return %answer : i32
}
