// A fault's location follows its place in the text. For bytecode it is the place.
// RUN: ended-by mlir-tjit %s -- 16 | FileCheck %s
// RUN: mlir-opt %s --emit-bytecode -o %t.mlirbc
// RUN: ended-by mlir-tjit %t.mlirbc -- 16 | FileCheck %s --check-prefix=BYTES
func.func @main(%address: i64) -> i64 {
  %p = llvm.inttoptr %address : i64 to !llvm.ptr
  // CHECK: location.mlir:[[@LINE+6]]:8: error: bad memory access at 0x10 in '@main'
  // CHECK-NEXT: llvm.load
  // CHECK-NEXT: ^
  // CHECK-NEXT: {{^}}query.sql:42:9: note: from here
  // BYTES: {{^}}query.sql:42:9: error: bad memory access at 0x10 in '@main'
  // BYTES-NOT: {{\^|note}}
  %v = llvm.load %p : !llvm.ptr -> i64 loc(#loc3)
  return %v : i64
}
#loc3 = loc("query.sql":42:9)
