// A store that runs off the end of a buffer ruins the heap before it faults.
// REQUIRES: native
// RUN: ended-by mlir-tjit %s | FileCheck %s
// RUN: ended-by mlir-tjit %s -O2 | FileCheck %s
func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %far = arith.constant 0x10000000000 : index
  %junk = arith.constant -1 : i64
  %buffer = memref.alloc() : memref<10000xi64>
  scf.for %i = %zero to %far step %one {
    // CHECK: ruined-heap.mlir:[[@LINE+2]]:5: error: bad memory access at 0x{{[0-9a-f]+}} in '@main'
    // CHECK: ended by SIGSEGV
    memref.store %junk, %buffer[%i] : memref<10000xi64>
  }
  return
}
