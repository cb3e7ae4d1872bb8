// Functions and data come from --shared-libs. One that does not load is only a warning.
// RUN: mkdir -p %t && cd %t && %cc -shared -fPIC %S/Inputs/library.c -o local.so
// RUN: mlir-tjit %s --shared-libs=%t/local.so | FileCheck %s
// RUN: mlir-tjit %s -shared-libs absent.so,local.so 2>&1 | FileCheck %s --check-prefixes=WARN,CHECK
// WARN: mlir-tjit: warning: cannot load a shared library: absent.so
// CHECK: {{^}}82

// MLIR's own libraries are loaded only for a symbol that is not built in.
// RUN: cp local.so libmlir_c_runner_utils.so && echo broken > libmlir_runner_utils.so
// RUN: mlir-tjit %s --shared-libs=libmlir_runner_utils.so,libmlir_c_runner_utils.so 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning
llvm.mlir.global external @counter() : i32
llvm.func @bump() -> i32
llvm.func @main() -> i32 {
  %first = llvm.call @bump() : () -> i32
  %address = llvm.mlir.addressof @counter : !llvm.ptr
  %second = llvm.load %address : !llvm.ptr -> i32
  %sum = llvm.add %first, %second : i32
  llvm.return %sum : i32
}
