// A load, an add and a store become one template only if no store lies between them.
// RUN: mlir-tjit %s -e main | FileCheck %s

func.func @increase(%a: memref<i32>, %b: memref<i32>, %step: i32) attributes {no_inline} {
  %old = memref.load %a[] : memref<i32>
  %first = arith.addi %old, %step : i32
  memref.store %first, %a[] : memref<i32>
  %again = memref.load %b[] : memref<i32>
  memref.store %step, %a[] : memref<i32>
  %second = arith.addi %again, %step : i32
  memref.store %second, %b[] : memref<i32>
  return
}

// CHECK: {{^}}110{{$}}
func.func @main() {
  %cell = memref.alloca() : memref<i32>
  %start = arith.constant 100 : i32
  %step = arith.constant 5 : i32
  memref.store %start, %cell[] : memref<i32>
  call @increase(%cell, %cell, %step) : (memref<i32>, memref<i32>, i32) -> ()
  %result = memref.load %cell[] : memref<i32>
  vector.print %result : i32
  return
}
