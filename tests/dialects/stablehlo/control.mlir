// Loops and choices, on tensors that stay values.
// RUN: mlir-tjit %s --no-generate --check -e count -- 4 | FileCheck %s --check-prefix=FOUR
// RUN: mlir-tjit %s --no-generate -e count -- 0 | FileCheck %s --check-prefix=NONE
// RUN: echo 0 1 2 3 -1 | xargs -n 1 mlir-tjit %s --no-generate -e choose -- | FileCheck %s
!one = tensor<i32>
!pair = tensor<2xi32>

// The two pairs change places on each trip.
// FOUR: [4, 8]
// FOUR: [40, 80]
// FOUR: [1, 2]
// NONE: [1, 2]
// NONE: [10, 20]
// NONE: [1, 2]
func.func @count(%n: i32) -> (!pair, !pair, !pair) {
  %limit = tensor.from_elements %n : !one
  %zero = arith.constant dense<0> : !one
  %step = arith.constant dense<1> : !one
  %a = arith.constant dense<[1, 2]> : !pair
  %b = arith.constant dense<[10, 20]> : !pair
  %r:3 = stablehlo.while(%i = %zero, %x = %a, %y = %b) : !one, !pair, !pair attributes {note}
  cond {
    %more = arith.cmpi slt, %i, %limit : !one
    stablehlo.return %more : tensor<i1>
  } do {
    %next = arith.addi %i, %step : !one
    %twice = arith.addi %x, %x : !pair
    stablehlo.return %next, %y, %twice : !one, !pair, !pair
  }
  stablehlo.while() cond {
    %no = arith.constant dense<false> : tensor<i1>
    stablehlo.return %no : tensor<i1>
  } do {
    stablehlo.return
  }
  stablehlo.optimization_barrier ()
  %kept:2 = stablehlo.optimization_barrier %r#2, %a : !pair, !pair
  return %r#1, %kept#0, %kept#1 : !pair, !pair, !pair
}

// An index that is out of range takes the last region.
// CHECK: [3, 5]
// CHECK: [-3, -5]
// CHECK: [9, 25]
// CHECK: [9, 25]
// CHECK: [6, 10]
func.func @choose(%n: i32) -> !pair {
  %index = tensor.from_elements %n : !one
  %zero = arith.constant dense<0> : !one
  %a = arith.constant dense<[3, 5]> : !pair
  %r = "stablehlo.case"(%index) ({
    stablehlo.return %a : !pair
  }, {
    %zeros = arith.constant dense<0> : !pair
    %negated = arith.subi %zeros, %a : !pair
    stablehlo.return %negated : !pair
  }, {
    %is_negative = arith.cmpi slt, %index, %zero : !one
    %inner = "stablehlo.if"(%is_negative) ({
      %twice = arith.addi %a, %a : !pair
      "stablehlo.return"(%twice) : (!pair) -> ()
    }, {
      %square = arith.muli %a, %a : !pair
      stablehlo.return %square : !pair
    }) : (tensor<i1>) -> !pair
    stablehlo.return %inner : !pair
  }) : (!one) -> !pair
  return %r : !pair
}
