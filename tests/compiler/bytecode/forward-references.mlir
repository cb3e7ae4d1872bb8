// Bytecode gives an operand no type, even when its definition is further on.
// RUN: mlir-opt --emit-bytecode %s -o %t
// RUN: mlir-tjit %t --no-generate | FileCheck %s --match-full-lines
func.func @main() {
  cf.br ^define
^use:
  // CHECK: 42
  %sum = arith.addi %x, %x : i32
  vector.print %sum : i32
  // From inside a region, and of a block's argument.
  // CHECK-NEXT: ( 1.5, 2.5 )
  scf.if %yes {
    vector.print %pair : vector<2xf32>
  }
  // A second result, in several parts.
  // CHECK-NEXT: -1
  %word = arith.trunci %high : i128 to i64
  vector.print %word : i64
  // CHECK-NEXT: 63
  %triple = call @later(%x) : (i32) -> i32
  vector.print %triple : i32
  return
^pass(%pair: vector<2xf32>):
  %wide = arith.extsi %x : i32 to i128
  %minus = arith.constant -1 : i128
  %low, %high = arith.mulsi_extended %wide, %minus : i128
  cf.br ^use
^define:
  %yes = arith.constant true
  // The values of this region have numbers of their own.
  %x = scf.execute_region -> i32 {
    cf.br ^second
  ^first:
    scf.yield %inner : i32
  ^second:
    %inner = arith.constant 21 : i32
    cf.br ^first
  }
  %floats = arith.constant dense<[1.5, 2.5]> : vector<2xf32>
  cf.br ^pass(%floats : vector<2xf32>)
}

func.func @later(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %y = arith.muli %x, %three : i32
  return %y : i32
}
