// Updates that repeat are applied in order, and those out of range are dropped.
// RUN: mlir-tjit %s --no-generate -e rows | FileCheck %s --check-prefix=ROWS
// RUN: mlir-tjit %s --no-generate -e batches | FileCheck %s --check-prefix=BATCHES
!one = tensor<i32>

// The input is also a result, and is unchanged.
// ROWS: [2, 4, 6]
// ROWS: [8, 10, 1202]
// ROWS: [2, 4, 6]
// ROWS: [8, 10, 12]
func.func @rows() -> (tensor<2x3xi32>, tensor<2x3xi32>) {
  %half = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %input = arith.addi %half, %half : tensor<2x3xi32>
  %starts = arith.constant dense<[[1, 2], [-1, 0], [1, 2], [2, 0]]> : tensor<4x2xi8>
  %updates = arith.constant dense<[[0, 9], [7, 7], [2, 9], [7, 7]]> : tensor<4x2xi32>
  %r = "stablehlo.scatter"(%input, %starts, %updates) <{scatter_dimension_numbers =
      #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0],
                         scatter_dims_to_operand_dims = [0, 1], index_vector_dim = 1>}> ({
  ^bb0(%old: !one, %new: !one):
    %ten = arith.constant dense<10> : !one
    %shifted = arith.muli %old, %ten : !one
    %sum = arith.addi %shifted, %new : !one
    stablehlo.return %sum : !one
  }) : (tensor<2x3xi32>, tensor<4x2xi8>, tensor<4x2xi32>) -> tensor<2x3xi32>
  return %r, %input : tensor<2x3xi32>, tensor<2x3xi32>
}

// Two inputs, with indices for each row that are plain unsigned numbers.
// BATCHES: [6, 0, 5]
// BATCHES: [0, 8, 0]
// BATCHES: [1, 0, 1]
// BATCHES: [0, 1, 0]
func.func @batches() -> (tensor<2x3xi32>, tensor<2x3xi32>) {
  %zeros = arith.constant dense<0> : tensor<2x3xi32>
  %ones = arith.constant dense<1> : tensor<2x2xi32>
  %starts = arith.constant dense<[[2, 0], [18446744073709551615, 1]]> : tensor<2x2xui64>
  %updates = arith.constant dense<[[5, 6], [7, 8]]> : tensor<2x2xi32>
  %r:2 = "stablehlo.scatter"(%zeros, %zeros, %starts, %updates, %ones) <{scatter_dimension_numbers =
      #stablehlo.scatter<inserted_window_dims = [1], input_batching_dims = [0],
                         scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1],
                         index_vector_dim = 2>}> ({
  ^bb0(%old: !one, %count: !one, %new: !one, %step: !one):
    %more = arith.addi %count, %step : !one
    stablehlo.return %new, %more : !one, !one
  }) : (tensor<2x3xi32>, tensor<2x3xi32>, tensor<2x2xui64>, tensor<2x2xi32>, tensor<2x2xi32>)
      -> (tensor<2x3xi32>, tensor<2x3xi32>)
  return %r#0, %r#1 : tensor<2x3xi32>, tensor<2x3xi32>
}
