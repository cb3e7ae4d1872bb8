// Rows that are longer than all the registers are not spilled, and no load passes a store.
// REQUIRES: vectors
// RUN: mlir-tjit %s -O1 | FileCheck %s
// DEFINE: %{code} = mlir-tjit %s -O1 --compile-only --dump=asm
// RUN: %{code} %if x86_64 %{ --cpu=x86-64-v3 %} | FileCheck %s --check-prefix=ASM
// RUN: %{code} %if x86_64 %{ --cpu=x86-64-v3 %} --disable=schedule | not FileCheck %s --check-prefix=ASM
// ASM-LABEL: {{^}}total
// ASM-NOT: {{\[r?sp}}
// ASM: {{ ret}}
!row = vector<160xi32>
func.func @total(%a: memref<160xi32>, %b: memref<160xi32>) -> i32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %x = vector.load %a[%c0] : memref<160xi32>, !row
  %y = vector.load %b[%c0] : memref<160xi32>, !row
  %sum = arith.addi %x, %y : !row
  %total = vector.reduction <add>, %sum : !row into i32
  return %total : i32
}

func.func @swap(%a: memref<160xi32>, %b: memref<160xi32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %x = vector.load %a[%c0] : memref<160xi32>, !row
  %y = vector.load %b[%c0] : memref<160xi32>, !row
  vector.store %y, %a[%c0] : memref<160xi32>, !row
  vector.store %x, %b[%c0] : memref<160xi32>, !row
  return
}

memref.global @ones : memref<160xi32> = dense<1>
memref.global @fives : memref<160xi32> = dense<5>

func.func @main() {
  %a = memref.get_global @ones : memref<160xi32>
  %b = memref.get_global @fives : memref<160xi32>
  call @swap(%a, %b) : (memref<160xi32>, memref<160xi32>) -> ()
  // CHECK: {{^}}1600{{$}}
  %x = call @total(%a, %a) : (memref<160xi32>, memref<160xi32>) -> i32
  vector.print %x : i32
  // CHECK-NEXT: {{^}}320{{$}}
  %y = call @total(%b, %b) : (memref<160xi32>, memref<160xi32>) -> i32
  vector.print %y : i32
  return
}
