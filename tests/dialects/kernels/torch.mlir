// What Torch-MLIR emits for a small model: weights as resources, a seed that nothing uses, a shape
// assertion, padding, transposed weights, and the start of a softmax, with an unused argmax.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
// CHECK: ( 1, 0.40363, 0.412786 )
#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d1)>
#map3 = affine_map<(d0, d1) -> (d0)>
#map4 = affine_map<(d0, d1) -> (d0, 0)>
module attributes {torch.debug_module_name = "Net"} {
  ml_program.global private mutable @global_seed(dense<0> : tensor<i64>) : tensor<i64>
  func.func @forward(%arg0: tensor<?x1x4x4xf32>) -> tensor<?x3xf32> {
    %c0 = arith.constant 0 : index
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant dense_resource<torch_tensor_2_1_3_3_torch.float32> : tensor<2x1x3x3xf32>
    %cst_0 = arith.constant dense<[0.5, -0.25]> : tensor<2xf32>
    %cst_1 = arith.constant dense_resource<torch_tensor_3_8_torch.float32> : tensor<3x8xf32>
    %cst_2 = arith.constant dense<1.0e-01> : tensor<3xf32>
    %zero = arith.constant 0.000000e+00 : f32
    %low = arith.constant 0xFF800000 : f32
    %dim = tensor.dim %arg0, %c0 : tensor<?x1x4x4xf32>
    %some = arith.cmpi sgt, %dim, %c0 : index
    cf.assert %some, "mismatched size for broadcast"
    %padded = tensor.pad %arg0 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %zero : f32
    } : tensor<?x1x4x4xf32> to tensor<?x1x6x6xf32>
    %0 = tensor.empty(%dim) : tensor<?x2x4x4xf32>
    %broadcasted = linalg.broadcast ins(%cst_0 : tensor<2xf32>) outs(%0 : tensor<?x2x4x4xf32>) dimensions = [0, 2, 3]
    %1 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded, %cst : tensor<?x1x6x6xf32>, tensor<2x1x3x3xf32>) outs(%broadcasted : tensor<?x2x4x4xf32>) -> tensor<?x2x4x4xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1 : tensor<?x2x4x4xf32>) outs(%0 : tensor<?x2x4x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %20 = math.erf %in : f32
      %21 = arith.mulf %in, %20 : f32
      linalg.yield %21 : f32
    } -> tensor<?x2x4x4xf32>
    %3 = tensor.empty(%dim) : tensor<?x2x2x2xf32>
    %4 = linalg.fill ins(%low : f32) outs(%3 : tensor<?x2x2x2xf32>) -> tensor<?x2x2x2xf32>
    %5 = tensor.empty() : tensor<2x2xf32>
    %6 = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%2, %5 : tensor<?x2x4x4xf32>, tensor<2x2xf32>) outs(%4 : tensor<?x2x2x2xf32>) -> tensor<?x2x2x2xf32>
    %collapsed = tensor.collapse_shape %6 [[0], [1, 2, 3]] : tensor<?x2x2x2xf32> into tensor<?x8xf32>
    %7 = tensor.empty() : tensor<8x3xf32>
    %transposed = linalg.transpose ins(%cst_1 : tensor<3x8xf32>) outs(%7 : tensor<8x3xf32>) permutation = [1, 0]
    %8 = tensor.empty(%dim) : tensor<?x3xf32>
    %9 = linalg.fill ins(%zero : f32) outs(%8 : tensor<?x3xf32>) -> tensor<?x3xf32>
    %10 = linalg.matmul ins(%collapsed, %transposed : tensor<?x8xf32>, tensor<8x3xf32>) outs(%9 : tensor<?x3xf32>) -> tensor<?x3xf32>
    %11 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%10, %cst_2 : tensor<?x3xf32>, tensor<3xf32>) outs(%8 : tensor<?x3xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %20 = arith.addf %in, %in_9 : f32
      linalg.yield %20 : f32
    } -> tensor<?x3xf32>
    %12 = tensor.empty(%dim) : tensor<?xi64>
    %13 = linalg.fill ins(%c0_i64 : i64) outs(%12 : tensor<?xi64>) -> tensor<?xi64>
    %14 = tensor.empty(%dim) : tensor<?xf32>
    %15 = linalg.fill ins(%low : f32) outs(%14 : tensor<?xf32>) -> tensor<?xf32>
    %16:2 = linalg.generic {indexing_maps = [#map1, #map3, #map3], iterator_types = ["parallel", "reduction"]} ins(%11 : tensor<?x3xf32>) outs(%15, %13 : tensor<?xf32>, tensor<?xi64>) {
    ^bb0(%in: f32, %out: f32, %out_9: i64):
      %20 = linalg.index 1 : index
      %21 = arith.index_cast %20 : index to i64
      %22 = arith.maximumf %in, %out : f32
      %23 = arith.cmpf ogt, %in, %out : f32
      %24 = arith.select %23, %21, %out_9 : i64
      linalg.yield %22, %24 : f32, i64
    } -> (tensor<?xf32>, tensor<?xi64>)
    %expanded = tensor.expand_shape %16#0 [[0, 1]] output_shape [%dim, 1] : tensor<?xf32> into tensor<?x1xf32>
    %17 = linalg.generic {indexing_maps = [#map1, #map4, #map1], iterator_types = ["parallel", "parallel"]} ins(%11, %expanded : tensor<?x3xf32>, tensor<?x1xf32>) outs(%8 : tensor<?x3xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %20 = arith.subf %in, %in_9 : f32
      %21 = math.exp %20 : f32
      linalg.yield %21 : f32
    } -> tensor<?x3xf32>
    return %17 : tensor<?x3xf32>
  }
  func.func @main() {
    %n = arith.constant 9 : index
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %pad = arith.constant 0.0 : f32
    %x = tensor.generate %n {
    ^bb0(%i: index, %c: index, %h: index, %w: index):
      %p = arith.muli %i, %h : index
      %s = arith.subi %p, %w : index
      %int = arith.index_cast %s : index to i32
      %f = arith.sitofp %int : i32 to f32
      tensor.yield %f : f32
    } : tensor<?x1x4x4xf32>
    %y = func.call @forward(%x) : (tensor<?x1x4x4xf32>) -> tensor<?x3xf32>
    %row = vector.transfer_read %y[%c8, %c0], %pad : tensor<?x3xf32>, vector<3xf32>
    vector.print %row : vector<3xf32>
    return
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_2_1_3_3_torch.float32: "0x04000000000080BE000000BE000000000000003E0000803E000080BE000000BE000000000000003E0000803E000080BE000000BE000000000000003E0000803E000080BE000000BE00000000",
      torch_tensor_3_8_torch.float32: "0x04000000000040BE000000BE000080BD000000000000803D0000003E0000403E000040BE000000BE000080BD000000000000803D0000003E0000403E000040BE000000BE000080BD000000000000803D0000003E0000403E000040BE000000BE000080BD"
    }
  }
#-}
