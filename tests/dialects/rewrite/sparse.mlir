// RUN: mlir-tjit %s | FileCheck %s
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

func.func @main() {
  %dense = arith.constant dense<[[1.0, 0.0, 2.0], [0.0, 0.0, 3.0]]> : tensor<2x3xf64>
  %a = sparse_tensor.convert %dense : tensor<2x3xf64> to tensor<2x3xf64, #csr>
  %count = sparse_tensor.number_of_entries %a : tensor<2x3xf64, #csr>
  vector.print %count : index
  %x = arith.constant dense<[10.0, 20.0, 30.0]> : tensor<3xf64>
  %start = arith.constant dense<0.5> : tensor<2xf64>
  %y = linalg.matvec ins(%a, %x : tensor<2x3xf64, #csr>, tensor<3xf64>)
                     outs(%start : tensor<2xf64>) -> tensor<2xf64>
  %first = arith.constant 0 : index
  %pad = arith.constant 0.0 : f64
  %v = vector.transfer_read %y[%first], %pad : tensor<2xf64>, vector<2xf64>
  vector.print %v : vector<2xf64>
  sparse_tensor.print %a : tensor<2x3xf64, #csr>
  bufferization.dealloc_tensor %a : tensor<2x3xf64, #csr>
  return
}

// CHECK: 3
// CHECK: ( 70.5, 90.5 )
// CHECK: ---- Sparse Tensor ----
// CHECK: nse = 3
// CHECK: dim = ( 2, 3 )
// CHECK: lvl = ( 2, 3 )
// CHECK: pos[1] : ( 0, 2, 3 )
// CHECK: crd[1] : ( 0, 2, 2 )
// CHECK: values : ( 1, 2, 3 )
// CHECK: ----
