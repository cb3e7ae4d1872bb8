// Switches on any width, assertions that hold, and values that are defined further on.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic --mlir-print-debuginfo \
// RUN:   | mlir-tjit - --no-generate | FileCheck %s --match-full-lines

func.func @narrow(%x: i64) {
  %selector = arith.trunci %x : i64 to i5
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  cf.switch %selector : i5, [
    default: ^done(%one, %one : i32, i32),
    -1: ^done(%two, %one : i32, i32),
    3: ^other,
    4: ^done(%two, %two : i32, i32)
  ]
^other:
  return
^done(%a: i32, %b: i32):
  %sum = arith.addi %a, %b : i32
  vector.print %sum : i32
  return
}

func.func @wide(%x: i128) {
  cf.switch %x : i128, [default: ^no, 5: ^yes]
^yes:
  vector.print str "five\n"
  return
^no:
  vector.print str "other\n"
  return
}

func.func @later(%x: i128, %holds: i1) -> i64 {
  cf.br ^define
^use:
  %sum = arith.addi %pair#0, %pair#1 : i128
  %low = arith.trunci %sum : i128 to i64
  return %low : i64
^define:
  cf.assert %holds, "never shown"
  %pair:2 = arith.mului_extended %x, %x : i128
  cf.cond_br %holds weights([100, 1]), ^use, ^never
^never:
  ub.unreachable
^unreachable:
  %self = arith.addi %self, %x : i128
  %poison = ub.poison : i64
  return %poison : i64
}

func.func @main() {
  // CHECK: 3
  // CHECK-NEXT: 4
  // CHECK-NEXT: 2
  affine.for %i = 63 to 70 step 5 {
    %x = arith.index_cast %i : index to i64
    func.call @narrow(%x) : (i64) -> ()
  }
  %c33 = arith.constant 33 : i64
  call @narrow(%c33) : (i64) -> ()
  // CHECK-NEXT: five
  // CHECK-NEXT: other
  %five = arith.constant 5 : i128
  %large = arith.constant 0x10000000000000005 : i128
  call @wide(%five) : (i128) -> ()
  call @wide(%large) : (i128) -> ()
  // CHECK-NEXT: 26
  %true = arith.constant true
  %r = call @later(%large, %true) : (i128, i1) -> i64
  vector.print %r : i64
  return
}
