// The linalg ops of MLIR 18 to 21 that have since been moved, merged or changed.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
!m = tensor<2x2xi32>
!b = tensor<1x2x2xi32>
#id = affine_map<(i, j) -> (i, j)>

func.func @show(%m: !m) {
  %zero = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %m[%zero, %zero], %pad : !m, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  return
}

func.func @show_batch(%b: !b) {
  %m = tensor.collapse_shape %b [[0, 1], [2]] : !b into !m
  call @show(%m) : (!m) -> ()
  return
}

func.func @main() {
  %a = arith.constant dense<[[1, 2], [3, 4]]> : !m
  %b = arith.constant dense<[[5, 6], [7, 8]]> : !m
  %bytes = arith.constant dense<[[-1, 0], [0, 1]]> : tensor<2x2xi8>
  %empty = tensor.empty() : !m

  // A fill cast its value.
  %nothing = arith.constant 0.5 : f64
  %zeros = linalg.fill ins(%nothing : f64) outs(%empty : !m) -> !m
  %0 = linalg.matmul_transpose_a ins(%a, %b : !m, !m) outs(%zeros : !m) -> !m
  call @show(%0) : (!m) -> ()
  // CHECK: ( ( 26, 30 ), ( 38, 44 ) )
  %1 = linalg.matmul_transpose_b ins(%a, %b : !m, !m) outs(%zeros : !m) -> !m
  call @show(%1) : (!m) -> ()
  // CHECK-NEXT: ( ( 17, 23 ), ( 39, 53 ) )
  %2 = linalg.matmul_unsigned ins(%bytes, %b : tensor<2x2xi8>, !m) outs(%zeros : !m) -> !m
  call @show(%2) : (!m) -> ()
  // CHECK-NEXT: ( ( 1275, 1530 ), ( 7, 8 ) )

  %as = arith.constant dense<[[[1, 2], [3, 4]]]> : !b
  %bs = arith.constant dense<[[[5, 6], [7, 8]]]> : !b
  %3 = linalg.batch_matmul_transpose_a ins(%as, %bs : !b, !b) outs(%as : !b) -> !b
  call @show_batch(%3) : (!b) -> ()
  // CHECK-NEXT: ( ( 27, 32 ), ( 41, 48 ) )
  %4 = linalg.batch_matmul_transpose_b ins(%as, %bs : !b, !b) outs(%as : !b) -> !b
  call @show_batch(%4) : (!b) -> ()
  // CHECK-NEXT: ( ( 18, 25 ), ( 42, 57 ) )

  %5 = linalg.elemwise_binary ins(%a, %bytes : !m, tensor<2x2xi8>) outs(%empty : !m) -> !m
  call @show(%5) : (!m) -> ()
  // CHECK-NEXT: ( ( 0, 2 ), ( 3, 5 ) )
  %ten = arith.constant 10 : i32
  %6 = linalg.elemwise_binary {fun = #linalg.binary_fn<mul>, cast = #linalg.type_fn<cast_unsigned>}
      ins(%bytes, %ten : tensor<2x2xi8>, i32) outs(%empty : !m) -> !m
  call @show(%6) : (!m) -> ()
  // CHECK-NEXT: ( ( 2550, 0 ), ( 0, 10 ) )
  %floats = tensor.empty() : tensor<2x2xf32>
  %negated = linalg.elemwise_unary {fun = #linalg.unary_fn<negf>}
      ins(%a : !m) outs(%floats : tensor<2x2xf32>) -> tensor<2x2xf32>

  // The region of a map had no argument for its output.
  %7 = linalg.map ins(%negated : tensor<2x2xf32>) outs(%empty : !m) (%x: f32) {
    %i = arith.fptosi %x : f32 to i32
    linalg.yield %i : i32
  }
  call @show(%7) : (!m) -> ()
  // CHECK-NEXT: ( ( -1, -2 ), ( -3, -4 ) )
  %8 = "linalg.map"(%a, %empty) ({
  ^bb0(%x: i32):
    %y = arith.addi %x, %ten : i32
    "linalg.yield"(%y) : (i32) -> ()
  }) : (!m, !m) -> !m
  call @show(%8) : (!m) -> ()
  // CHECK-NEXT: ( ( 11, 12 ), ( 13, 14 ) )

  %9 = "linalg.generic"(%a, %empty) ({
  ^bb0(%x: i32, %old: i32):
    "linalg.yield"(%x) : (i32) -> ()
  }) {indexing_maps = [affine_map<(i, j) -> (j, i)>, #id], iterator_types = ["parallel", "parallel"],
      operand_segment_sizes = array<i32: 1, 1>} : (!m, !m) -> !m
  call @show(%9) : (!m) -> ()
  // CHECK-NEXT: ( ( 1, 3 ), ( 2, 4 ) )
  %10 = "linalg.matmul_transpose_b"(%a, %b, %zeros) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: i32, %y: i32, %sum: i32):
    %p = arith.muli %x, %y : i32
    %s = arith.addi %sum, %p : i32
    "linalg.yield"(%s) : (i32) -> ()
  }) {linalg.memoized_indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                                       affine_map<(m, n, k) -> (m, n)>]} : (!m, !m, !m) -> !m
  call @show(%10) : (!m) -> ()
  // CHECK-NEXT: ( ( 17, 23 ), ( 39, 53 ) )

  // A pack could add a whole tile of padding.
  %row = arith.constant dense<[7, 8]> : tensor<2xi32>
  %11 = tensor.pack %row padding_value(%ten : i32) inner_dims_pos = [0] inner_tiles = [2]
      into %empty : tensor<2xi32> -> !m
  call @show(%11) : (!m) -> ()
  // CHECK-NEXT: ( ( 7, 8 ), ( 10, 10 ) )
  %12 = tensor.unpack %as outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %empty : !b -> !m
  call @show(%12) : (!m) -> ()
  // CHECK-NEXT: ( ( 1, 2 ), ( 3, 4 ) )

  %filter = arith.constant dense<[[[[2.]], [[4.]], [[8.]]]]> : tensor<1x3x1x1xf32>
  %room = tensor.empty() : tensor<4x1x1x1xf32>
  %13 = linalg.winograd_filter_transform m(2) r(3) ins(%filter : tensor<1x3x1x1xf32>)
      outs(%room : tensor<4x1x1x1xf32>) -> tensor<4x1x1x1xf32>
  %shape = arith.constant dense<2> : tensor<2xindex>
  %square = tensor.reshape %13(%shape) : (tensor<4x1x1x1xf32>, tensor<2xindex>) -> tensor<2x2xf32>
  %whole = arith.fptosi %square : tensor<2x2xf32> to !m
  call @show(%whole) : (!m) -> ()
  // CHECK-NEXT: ( ( -2, 3 ), ( 7, 8 ) )
  return
}
