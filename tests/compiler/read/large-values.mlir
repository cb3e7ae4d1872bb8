// An aggregate too large for registers is still a value: around a loop, through a swap and a call.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic --mlir-print-debuginfo \
// RUN:   | mlir-tjit - --no-generate | FileCheck %s --match-full-lines

!big = !llvm.array<1000 x i32>

func.func @with_first(%a: !big, %x: i32) -> !big {
  %r = llvm.insertvalue %x, %a[0] : !big
  return %r : !big
}

func.func @main() {
  %zero = llvm.mlir.zero : !big
  %sevens = llvm.mlir.constant(dense<7> : tensor<1000xi32>) : !big
  %c0 = arith.constant 0 : i32
  cf.br ^loop(%c0, %zero, %sevens, %zero : i32, !big, !big, !big)
^loop(%i: i32, %a: !big, %b: !big, %previous: !big):
  // CHECK: 0, 7, 0
  // CHECK-NEXT: 7, 0, 1
  // CHECK-NEXT: 0, 7, 2
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %next = arith.addi %i, %c1 : i32
  %new = call @with_first(%previous, %next) : (!big, i32) -> !big
  %x = llvm.extractvalue %a[999] : !big
  %y = llvm.extractvalue %b[999] : !big
  %z = llvm.extractvalue %previous[0] : !big
  vector.print %x : i32 punctuation <comma>
  vector.print %y : i32 punctuation <comma>
  vector.print %z : i32
  %more = arith.cmpi slt, %next, %c3 : i32
  cf.cond_br %more, ^loop(%next, %b, %a, %new : i32, !big, !big, !big), ^done
^done:
  return
}
