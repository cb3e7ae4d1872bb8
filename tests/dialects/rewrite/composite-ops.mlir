// Ops that MLIR must first take apart: packing, softmax, and the shape and quant dialects.
// RUN: mlir-tjit %s | FileCheck %s
!quantized = !quant.uniform<i8:f32, 0.5>
func.func private @printMemrefF32(tensor<*xf32>)

func.func @main() {
  %zero = arith.constant 0.0 : f32
  %row = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %room = tensor.empty() : tensor<2x2xf32>
  %packed = linalg.pack %row padding_value(%zero : f32) inner_dims_pos = [0] inner_tiles = [2]
    into %room : tensor<3xf32> -> tensor<2x2xf32>
  %0 = tensor.cast %packed : tensor<2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%0) : (tensor<*xf32>) -> ()
  // CHECK: [1, 2],
  // CHECK-NEXT: [3, 0]]

  %three = tensor.empty() : tensor<3xf32>
  %back = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2]
    into %three : tensor<2x2xf32> -> tensor<3xf32>
  %soft = linalg.softmax dimension(0) ins(%back : tensor<3xf32>) outs(%three : tensor<3xf32>)
    -> tensor<3xf32>
  %1 = tensor.cast %soft : tensor<3xf32> to tensor<*xf32>
  call @printMemrefF32(%1) : (tensor<*xf32>) -> ()
  // CHECK: [0.09003{{[0-9]*}}, 0.2447{{[0-9]*}}, 0.6652{{[0-9]*}}]

  %shape = shape.shape_of %packed : tensor<2x2xf32> -> tensor<2xindex>
  %count = shape.num_elements %shape : tensor<2xindex> -> index
  vector.print %count : index
  // CHECK-NEXT: 4

  %x = arith.constant 3.0 : f32
  %q = quant.qcast %x : f32 to !quantized
  %stored = quant.scast %q : !quantized to i8
  vector.print %stored : i8
  // CHECK-NEXT: 6
  return
}

// A schedule in the file is no part of the program.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.yield
  }
}
