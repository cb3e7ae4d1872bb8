// The adapter builds while loops, function addresses, several results and atomic updates.
// REQUIRES: native, O1
// RUN: %build/lingodb/lingodb-host %build/lingodb/util.pack < %s | FileCheck %s --match-full-lines
func.func private @print(i64)
func.func private @print_bool(i1)
func.func private @apply((i64) -> i64, i64) -> i64

func.func @collatz_steps(%start: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %steps, %end = scf.while (%n = %start, %count = %c0) : (i64, i64) -> (i64, i64) {
    %goes_on = arith.cmpi ne, %n, %c1 : i64
    scf.condition(%goes_on) %count, %n : i64, i64
  } do {
  ^body(%count: i64, %n: i64):
    %is_odd = arith.trunci %n : i64 to i1
    %next = scf.if %is_odd -> i64 {
      %triple = arith.muli %n, %c3 overflow<nsw> : i64
      %more = arith.addi %triple, %c1 : i64
      scf.yield %more : i64
    } else {
      %half = arith.shrui %n, %c1 : i64
      scf.yield %half : i64
    }
    %counted = arith.addi %count, %c1 : i64
    scf.yield %next, %counted : i64, i64
  }
  return %steps : i64
}

func.func @divide(%a: i64, %b: i64) -> (i64, i64) {
  %quotient = arith.divsi %a, %b : i64
  %rest = arith.remsi %a, %b : i64
  return %quotient, %rest : i64, i64
}

func.func @main() {
  // CHECK: 111
  // CHECK-NEXT: 4
  // CHECK-NEXT: 3
  %c27 = arith.constant 27 : i64
  %collatz = func.constant @collatz_steps : (i64) -> i64
  %print = func.constant @print : (i64) -> ()
  %steps = call @apply(%collatz, %c27) : ((i64) -> i64, i64) -> i64
  call_indirect %print(%steps) : (i64) -> ()
  %parts:2 = call @divide(%steps, %c27) : (i64, i64) -> (i64, i64)
  call @print(%parts#0) : (i64) -> ()
  call @print(%parts#1) : (i64) -> ()

  // CHECK-NEXT: true
  // CHECK-NEXT: 6
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %first = arith.constant 2.5 : f64
  %grid = memref.alloca() : memref<3x4xf64>
  memref.store %first, %grid[%c2, %c1] : memref<3x4xf64>
  %old = memref.generic_atomic_rmw %grid[%c2, %c1] : memref<3x4xf64> {
  ^update(%now: f64):
    %square = arith.mulf %now, %now : f64
    memref.atomic_yield %square : f64
  }
  %is_first = arith.cmpf oeq, %old, %first : f64
  %new = memref.load %grid[%c2, %c1] : memref<3x4xf64>
  %whole = arith.fptosi %new : f64 to i64
  call @print_bool(%is_first) : (i1) -> ()
  call @print(%whole) : (i64) -> ()
  return
}
