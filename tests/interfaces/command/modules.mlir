// --link-nested-modules and --no-implicit-module, beside mlir-runner.
// RUN: split-file %s %t
// RUN: mlir-runner %t/nested.mlir --link-nested-modules --no-implicit-module --entry-point-result=i32 \
// RUN:   | FileCheck %s
// RUN: mlir-tjit %t/nested.mlir --link-nested-modules --no-implicit-module --entry-point-result=i32 \
// RUN:   | FileCheck %s
// CHECK: {{^}}5{{$}}

// RUN: not mlir-runner %t/two.mlir --no-implicit-module 2>&1 | FileCheck %s --check-prefix=BARE
// RUN: not mlir-tjit %t/two.mlir --no-implicit-module 2>&1 | FileCheck %s --check-prefixes=AT,BARE
// RUN: not mlir-tjit %t/bare.mlir --no-implicit-module 2>&1 | FileCheck %s --check-prefix=BARE
// AT: two.mlir:2:1:
// BARE: error: source must contain a single top-level operation

//--- nested.mlir
module {
  module {
    llvm.func @kernel() -> i32 {
      %0 = llvm.mlir.constant(5 : i32) : i32
      llvm.return %0 : i32
    }
  }
  llvm.func @kernel() -> i32
  llvm.func @main() -> i32 {
    %0 = llvm.call @kernel() : () -> i32
    llvm.return %0 : i32
  }
}
//--- two.mlir
module {}
module {}
//--- bare.mlir
func.func @main() {
  return
}
