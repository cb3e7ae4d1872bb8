// Every timed call starts from the inputs as given, and results are released between calls.
// RUN: mlir-tjit %s --input=i32=41 --benchmark=7 --expect=42 --expect=42 2>&1 | FileCheck %s -DN=7
// CHECK: {{^}}benchmark: [[N]] runs, minimum {{[0-9.]+}} us, median {{[0-9.]+}} us, maximum {{[0-9.]+}} us, spread {{[0-9.]+}}%{{$}}
// RUN: mlir-tjit %s --input=i32=41 --benchmark --output 2>&1 | FileCheck %s --check-prefix=AUTO
// AUTO: benchmark: {{[0-9]+}} runs
// AUTO: i32=42
memref.global "private" constant @one : memref<i32> = dense<1>

func.func @main(%a: memref<i32>) -> (memref<i32>, memref<i32>, memref<i32>, memref<i32>) {
  %g = memref.get_global @one : memref<i32>
  %one = memref.load %g[] : memref<i32>
  %x = memref.load %a[] : memref<i32>
  %y = arith.addi %x, %one : i32
  memref.store %y, %a[] : memref<i32>
  %b = memref.alloc() : memref<i32>
  memref.store %y, %b[] : memref<i32>
  return %a, %b, %b, %g : memref<i32>, memref<i32>, memref<i32>, memref<i32>
}
