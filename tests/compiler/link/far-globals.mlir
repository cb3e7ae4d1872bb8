// Zeroed globals may lie beyond the reach of an address that is relative to the code.
// RUN: mlir-tjit %s | FileCheck %s
// RUN: mlir-tjit %s -o %t && %run %t | FileCheck %s
// CHECK: 321
memref.global @a : memref<2200000000xi8> = uninitialized
memref.global "private" @b : memref<2200000000xi8> = uninitialized
memref.global "private" @small : memref<i8> = dense<3>

func.func @main() -> i32 {
  %last = arith.constant 2199999999 : index
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %a = memref.get_global @a : memref<2200000000xi8>
  %b = memref.get_global @b : memref<2200000000xi8>
  memref.store %one, %a[%last] : memref<2200000000xi8>
  memref.store %two, %b[%last] : memref<2200000000xi8>
  %sum = call @digits(%last) : (index) -> i32
  return %sum : i32
}

func.func @digits(%at: index) -> i32 attributes {no_inline} {
  %ten = arith.constant 10 : i32
  %a = memref.get_global @a : memref<2200000000xi8>
  %b = memref.get_global @b : memref<2200000000xi8>
  %small = memref.get_global @small : memref<i8>
  %x = memref.load %small[] : memref<i8>
  %y = memref.load %b[%at] : memref<2200000000xi8>
  %z = memref.load %a[%at] : memref<2200000000xi8>
  %hundreds = arith.extui %x : i8 to i32
  %tens = arith.extui %y : i8 to i32
  %ones = arith.extui %z : i8 to i32
  %0 = arith.muli %hundreds, %ten : i32
  %1 = arith.addi %0, %tens : i32
  %2 = arith.muli %1, %ten : i32
  %3 = arith.addi %2, %ones : i32
  return %3 : i32
}
