// scf.if, scf.while, scf.index_switch and scf.execute_region carry values in and out.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate | FileCheck %s --match-full-lines
func.func @classify(%n: index) -> (i32, f32) {
  %r:2 = scf.index_switch %n {note} -> i32, f32
  case 2 {
    %a = arith.constant 20 : i32
    %b = arith.constant 2.5 : f32
    scf.yield %a, %b : i32, f32
  }
  case -1 {
    %a = arith.constant -10 : i32
    %b = arith.constant -1.5 : f32
    scf.yield %a, %b : i32, f32
  }
  default {
    %a = arith.index_cast %n : index to i32
    %b = arith.sitofp %a : i32 to f32
    scf.yield %a, %b : i32, f32
  }
  return %r#0, %r#1 : i32, f32
}

func.func @collatz(%start: i64) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i64
  %r:2 = scf.while (%n = %start, %steps = %zero) : (i64, i32) -> (i32, i64) {
    %more = arith.cmpi ne, %n, %one : i64
    scf.condition(%more) %steps, %n : i32, i64
  } do {
  ^bb0(%steps: i32, %n: i64):
    %odd = arith.trunci %n : i64 to i1
    %next = scf.if %odd -> i64 {
      %three = arith.constant 3 : i64
      %tripled = arith.muli %n, %three : i64
      %up = arith.addi %tripled, %one : i64
      scf.yield %up : i64
    } else {
      %down = arith.shrui %n, %one : i64
      scf.yield %down : i64
    } {note}
    %step = arith.constant 1 : i32
    %counted = arith.addi %steps, %step : i32
    scf.yield %next, %counted : i64, i32
  } attributes {note}
  return %r#0 : i32
}

func.func @magnitude(%x: i32) -> i32 {
  %r = scf.execute_region -> i32 no_inline {
    %zero = arith.constant 0 : i32
    %negative = arith.cmpi slt, %x, %zero : i32
    cf.cond_br %negative, ^flip, ^keep
  ^flip:
    %flipped = arith.subi %zero, %x : i32
    scf.yield %flipped : i32
  ^keep:
    scf.yield %x : i32
  }
  return %r : i32
}

func.func @main() {
  affine.for %n = -1 to 4 step 3 {
    %a, %b = func.call @classify(%n) : (index) -> (i32, f32)
    %m = func.call @magnitude(%a) : (i32) -> i32
    vector.print %m : i32
    vector.print %b : f32
  } {note}
  %other = arith.constant 7 : index
  %a, %b = func.call @classify(%other) : (index) -> (i32, f32)
  vector.print %b : f32
  %start = arith.constant 27 : i64
  %steps = func.call @collatz(%start) : (i64) -> i32
  vector.print %steps : i32
  return
}

// CHECK:      10
// CHECK-NEXT: -1.5
// CHECK-NEXT: 20
// CHECK-NEXT: 2.5
// CHECK-NEXT: 7
// CHECK-NEXT: 111
