// Globals beyond the code's reach are an error, not a wrong address.
// RUN: not mlir-tjit %s 2>&1 | FileCheck %s
// CHECK: too-large.mlir:{{[0-9:]+}} error: the code cannot reach '{{[ab]}}'
memref.global @a : memref<5000000000xi8> = uninitialized
memref.global @b : memref<5000000000xi8> = uninitialized

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : i8
  %a = memref.get_global @a : memref<5000000000xi8>
  %b = memref.get_global @b : memref<5000000000xi8>
  memref.store %one, %a[%zero] : memref<5000000000xi8>
  memref.store %one, %b[%zero] : memref<5000000000xi8>
  return
}
