// An embedding, a concatenation, a strided slice and a reshape, as Torch-MLIR writes them.
// RUN: mlir-tjit %s | FileCheck %s
// CHECK: [2, 3, 4, 5]
func.func private @printMemrefF32(tensor<*xf32>)
func.func @main() {
  %table = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %ids = arith.constant dense<[2, 0]> : tensor<2xi64>
  %e = tensor.empty() : tensor<2x2xf32>
  %g = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%ids : tensor<2xi64>) outs(%e : tensor<2x2xf32>) {
  ^bb0(%in: i64, %out: f32):
    %i = arith.index_cast %in : i64 to index
    %j = linalg.index 1 : index
    %c3 = arith.constant 3 : index
    %ok = arith.cmpi slt, %i, %c3 : index
    cf.assert %ok, "index must be smaller than dim size"
    %x = tensor.extract %table[%i, %j] : tensor<3x2xf32>
    linalg.yield %x : f32
  } -> tensor<2x2xf32>
  %c = tensor.concat dim(0) %g, %table : (tensor<2x2xf32>, tensor<3x2xf32>) -> tensor<5x2xf32>
  %s = tensor.extract_slice %c[1, 0] [2, 2] [2, 1] : tensor<5x2xf32> to tensor<2x2xf32>
  %shape = arith.constant dense<[4]> : tensor<1xi64>
  %r = tensor.reshape %s(%shape) : (tensor<2x2xf32>, tensor<1xi64>) -> tensor<4xf32>
  %one = arith.constant 1.0 : f32
  %sp = tensor.splat %one : tensor<4xf32>
  %e4 = tensor.empty() : tensor<4xf32>
  %w = linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%r, %sp : tensor<4xf32>, tensor<4xf32>) outs(%e4 : tensor<4xf32>) -> tensor<4xf32>
  %u = tensor.cast %w : tensor<4xf32> to tensor<*xf32>
  call @printMemrefF32(%u) : (tensor<*xf32>) -> ()
  return
}
