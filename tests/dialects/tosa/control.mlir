// Choices, loops, variables, shapes, and types that leave the shape to be inferred.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit - --no-generate | FileCheck %s
// RUN: mlir-opt %s --emit-bytecode | mlir-tjit - --no-generate | FileCheck %s
!all = tensor<*xi32>
!pair = tensor<2xi32>
!s1 = !tosa.shape<1>
!s2 = !tosa.shape<2>

tosa.variable @total = dense<[10, 20]> : !pair
tosa.variable @blank : !pair
func.func private @printMemrefI32(!all)

func.func @choose(%c: tensor<i1>, %a: !pair, %b: tensor<1x2xi32>) {
  %r:2 = tosa.cond_if %c (%x = %a) : tensor<i1> (!pair) -> (!all, !all) {
  ^bb0(%x: !pair):
    %twice = tosa.add %x, %x : (!pair, !pair) -> !all
    tosa.yield %twice, %x : !all, !pair
  } else {
  ^bb0(%x: !pair):
    tosa.yield %x, %b : !pair, tensor<1x2xi32>
  }
  %sum = tosa.reduce_sum %r#0 {axis = 0 : i32} : (!all) -> !all
  call @printMemrefI32(%sum) : (!all) -> ()
  %flipped = tosa.bitwise_not %r#1 : (!all) -> !all
  call @printMemrefI32(%flipped) : (!all) -> ()
  return
}

// A value that was read stays as it was when the variable is written.
func.func @accumulate(%a: !pair) {
  %old = tosa.variable_read @total : !pair
  %new = tosa.add %old, %a : (!pair, !pair) -> !pair
  tosa.variable_write @total, %new : !pair
  %blank = tosa.variable_read @blank : tensor<?xi32>
  %both = tosa.concat %old, %blank {axis = 0 : i32} : (!pair, tensor<?xi32>) -> !all
  call @printMemrefI32(%both) : (!all) -> ()
  return
}

// The tensor doubles in length until its sum is 20.
func.func @grow(%a: tensor<?xi32>) {
  %limit = "tosa.const"() <{values = dense<20> : tensor<1xi32>}> : () -> tensor<1xi32>
  %r = tosa.while_loop (%x = %a) : (tensor<?xi32>) -> tensor<?xi32> {
    %sum = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<?xi32>) -> tensor<1xi32>
    %more = tosa.greater %limit, %sum : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    tosa.yield %more : tensor<1xi1>
  } do {
  ^bb0(%x: tensor<?xi32>):
    %back = tosa.reverse %x {axis = 0 : i32} : (tensor<?xi32>) -> tensor<?xi32>
    %longer = tosa.concat %x, %back {axis = 0 : i32} : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
    tosa.yield %longer : tensor<?xi32>
  }
  %length = tosa.dim %r {axis = 0 : i32} : (tensor<?xi32>) -> !s1
  %four = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !s1
  %rows = tosa.div_floor_shape %length, %four : (!s1, !s1) -> !s1
  %shape = tosa.concat_shape %rows, %four : (!s1, !s1) -> !s2
  %matrix = tosa.reshape %r, %shape : (tensor<?xi32>, !s2) -> !all
  %turned = tosa.transpose %matrix {perms = array<i32: 1, 0>} : (!all) -> !all
  call @printMemrefI32(%turned) : (!all) -> ()
  return
}

// Each result of an op on shapes is one size of a tensor.
func.func @shapes() {
  %a = tosa.const_shape {values = dense<7> : tensor<1xindex>} : () -> !s1
  %b = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !s1
  %0 = tosa.add_shape %a, %b : (!s1, !s1) -> !s1
  %1 = tosa.sub_shape %a, %b : (!s1, !s1) -> !s1
  %2 = tosa.mul_shape %a, %b : (!s1, !s1) -> !s1
  %3 = tosa.div_ceil_shape %a, %b : (!s1, !s1) -> !s1
  %4 = tosa.mod_shape %a, %b : (!s1, !s1) -> !s1
  %5 = tosa.max_shape %a, %b : (!s1, !s1) -> !s1
  %6 = tosa.min_shape %a, %b : (!s1, !s1) -> !s1
  %7 = tosa.exp2_shape %b : (!s1) -> !s1
  %8 = tosa.log2_ceil_shape %a : (!s1) -> !s1
  %9 = tosa.log2_floor_shape %a : (!s1) -> !s1
  %list = tosa.concat_shape %b, %0, %1, %2, %3, %4, %5, %6, %7, %8, %9
    : (!s1, !s1, !s1, !s1, !s1, !s1, !s1, !s1, !s1, !s1, !s1) -> !tosa.shape<11>
  %start = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %size = "tosa.const"() <{values = dense<10> : tensor<1xi32>}> : () -> tensor<1xi32>
  %sizes = tosa.slice_shape %list, %start, %size
    : (!tosa.shape<11>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<10>
  %one = arith.constant dense<1> : tensor<1x1x1x1x1x1x1x1x1x1xi8>
  %tiled = tosa.tile %one, %sizes : (tensor<1x1x1x1x1x1x1x1x1x1xi8>, !tosa.shape<10>) -> tensor<*xi8>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rank = tensor.rank %tiled : tensor<*xi8>
  scf.for %k = %c0 to %rank step %c1 {
    %n = tensor.dim %tiled, %k : tensor<*xi8>
    vector.print %n : index punctuation <comma>
  }
  vector.print punctuation <newline>
  return
}

func.func @scale(%x: i32, %v: vector<2xi32>) {
  %m = arith.constant 1073741824 : i32
  %s = arith.constant 32 : i8
  %y = tosa.apply_scale %x, %m, %s {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
  vector.print %y : i32
  %ms = vector.broadcast %m : i32 to vector<2xi32>
  %ss = vector.broadcast %s : i8 to vector<2xi8>
  %w = tosa.apply_scale %v, %ms, %ss {rounding_mode = SINGLE_ROUND}
    : (vector<2xi32>, vector<2xi32>, vector<2xi8>) -> vector<2xi32>
  vector.print %w : vector<2xi32>
  return
}

func.func @main() {
  %a = arith.constant dense<[1, 2]> : !pair
  %b = arith.constant dense<[[5, 6]]> : tensor<1x2xi32>
  %yes = arith.constant dense<true> : tensor<i1>
  %no = arith.constant dense<false> : tensor<i1>
  call @choose(%yes, %a, %b) : (tensor<i1>, !pair, tensor<1x2xi32>) -> ()
  // CHECK: {{^}}[6]
  // CHECK: {{^}}[-2, -3]
  call @choose(%no, %a, %b) : (tensor<i1>, !pair, tensor<1x2xi32>) -> ()
  // CHECK: {{^}}[3]
  // CHECK: {{^\[}}[-6, -7]]
  call @accumulate(%a) : (!pair) -> ()
  call @accumulate(%a) : (!pair) -> ()
  // CHECK: [10, 20, 0, 0]
  // CHECK: [11, 22, 0, 0]
  %any = tensor.cast %a : !pair to tensor<?xi32>
  call @grow(%any) : (tensor<?xi32>) -> ()
  // CHECK: sizes = [4, 4]
  // CHECK-NEXT: [1, 1, 1, 1],
  // CHECK-NEXT: [2, 2, 2, 2],
  call @shapes() : () -> ()
  // CHECK: 9, 5, 14, 4, 1, 7, 2, 4, 3, 2,
  %five = arith.constant 5 : i32
  %v = arith.constant dense<[5, -7]> : vector<2xi32>
  call @scale(%five, %v) : (i32, vector<2xi32>) -> ()
  // CHECK-NEXT: {{^2$}}
  // CHECK-NEXT: ( 1, -2 )
  return
}
