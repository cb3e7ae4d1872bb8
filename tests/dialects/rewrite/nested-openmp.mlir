// The way through LLVM IR has no nested modules; without an error, this would call the C library.
// RUN: not mlir-tjit %s 2>&1 | FileCheck %s
// CHECK: :[[@LINE+1]]:1: error: 'builtin.module' cannot be nested in a program with coroutines or OpenMP
module {
  llvm.func @getpid() -> i32 {
    %none = llvm.mlir.constant(0 : i32) : i32
    llvm.return %none : i32
  }
}

llvm.func @getpid() -> i32
llvm.func @main() -> i32 {
  omp.barrier
  %id = llvm.call @getpid() : () -> i32
  llvm.return %id : i32
}
