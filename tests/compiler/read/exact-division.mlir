// An exact division by a power of two is one shift.
// RUN: mlir-tjit %s -e eighth -- -40 | FileCheck %s
// RUN: mlir-tjit %s -e eighth -O0 --compile-only --dump=ir 2>&1 | FileCheck %s --check-prefix=IR
// CHECK: {{^}}-5{{$}}
// IR: ashr
// IR-NEXT: return
func.func @eighth(%x: i64) -> i64 {
  %eight = arith.constant 8 : i64
  %r = arith.divsi %x, %eight exact : i64
  return %r : i64
}
