// A private function that nothing calls, or that was inlined everywhere, gets no code.
// RUN: mlir-tjit %s | FileCheck %s
// RUN: mlir-tjit %s -O1 --compile-only --dump=asm | FileCheck %s --check-prefix=ASM --implicit-check-not='{{^(unused|inlined):}}'
// CHECK: {{^}}42{{$}}
// ASM: {{^}}marked:
// ASM: {{^}}main:
func.func private @unused(%x: i32) -> i32 {
  return %x : i32
}

func.func private @inlined(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}

func.func private @marked(%x: i32) -> i32 attributes {no_inline} {
  return %x : i32
}

func.func @main() -> i32 {
  %half = arith.constant 21 : i32
  %whole = call @inlined(%half) : (i32) -> i32
  %same = call @marked(%whole) : (i32) -> i32
  return %same : i32
}
