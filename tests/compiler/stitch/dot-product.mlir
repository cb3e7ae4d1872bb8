// A loop's values stay in registers: between its first load and its back edge nothing touches
// the stack or copies a register.
// RUN: mlir-tjit %s | FileCheck %s
// RUN: mlir-tjit %s --compile-only --dump=asm --disable=inline 2>&1 | FileCheck %s --check-prefix=ASM
// CHECK: {{^}}70{{$}}
// ASM-LABEL: dot
// ASM: load.f64
// ASM-NOT: {{rsp|rbp|\[sp|x29|movaps}}
// ASM: fadd.f64
// ASM-NOT: {{rsp|rbp|\[sp|x29|movaps}}
// ASM: br.{{.*}}.i64
// ASM-NOT: {{rsp|rbp|\[sp|x29|movaps}}
// ASM: {{j[a-z]+|b\.[a-z]+|cbnz}}
func.func @dot(%a: memref<?xf64>, %b: memref<?xf64>, %n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> f64 {
    %x = memref.load %a[%i] : memref<?xf64>
    %y = memref.load %b[%i] : memref<?xf64>
    %p = arith.mulf %x, %y : f64
    %next = arith.addf %acc, %p : f64
    scf.yield %next : f64
  }
  return %sum : f64
}

memref.global constant @left : memref<4xf64> = dense<[1.0, 2.0, 3.0, 4.0]>
memref.global constant @right : memref<4xf64> = dense<[5.0, 6.0, 7.0, 8.0]>

func.func @main() {
  %c4 = arith.constant 4 : index
  %left = memref.get_global @left : memref<4xf64>
  %right = memref.get_global @right : memref<4xf64>
  %a = memref.cast %left : memref<4xf64> to memref<?xf64>
  %b = memref.cast %right : memref<4xf64> to memref<?xf64>
  %sum = call @dot(%a, %b, %c4) : (memref<?xf64>, memref<?xf64>, index) -> f64
  vector.print %sum : f64
  return
}
