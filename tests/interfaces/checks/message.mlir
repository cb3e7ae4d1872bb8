// A failed check gives its place in every form of the program, after the output so far.
// RUN: ended-by mlir-tjit %s --check -- 3 | FileCheck %s --check-prefix=FINE
// RUN: ended-by mlir-tjit %s --check -- 4 | FileCheck %s --check-prefixes=CHECK,TEXT
// RUN: mlir-tjit %s --check -o %t.exe
// RUN: ended-by %run %t.exe 4 | FileCheck %s --check-prefixes=CHECK,TEXT
// RUN: mlir-opt %s --emit-bytecode -o %t.mlirbc
// RUN: ended-by mlir-tjit %t.mlirbc --check -- 4 | FileCheck %s --check-prefixes=CHECK,BYTECODE
// RUN: ended-by mlir-tjit %s --check '--pass-pipeline=builtin.module(cse)' -- 4 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TEXT
// RUN: mlir-tjit %s --compile-only --dump=ir | not grep tjit.stop
// FINE: ended by status 0
func.func @main(%i: index) -> i32 {
  %m = memref.alloca() : memref<4xi32>
  // CHECK: {{^}}4{{$}}
  vector.print %i : index
  // TEXT-NEXT: message.mlir:[[@LINE+3]]:8: error: 'memref.load' has the index 4, out of bounds for the size 4{{$}}
  // TEXT-NEXT: {{^}}100%d.sql:42:9: note: from here{{$}}
  // BYTECODE-NEXT: {{^}}100%d.sql:42:9: error: 'memref.load' has the index 4, out of bounds for the size 4{{$}}
  %x = memref.load %m[%i] : memref<4xi32> loc("100%d.sql":42:9)
  // CHECK-NEXT: ended by status 1
  return %x : i32
}
