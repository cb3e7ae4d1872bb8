// Constant weights are packed by the first call that needs them, and ops that agree share the copy.
// REQUIRES: vectors
// RUN: cat %S/../../dialects/tensor/Inputs/counted.mlir %s >%t.mlir
// RUN: mlir-tjit %t.mlir --no-generate --fill-elided --threads=1 | FileCheck %s
!rows = tensor<16x16xf32>
!image = tensor<1x4x9x9xf32>
!maps = tensor<1x16x7x7xf32>

func.func private @twice(%t: !rows) -> f32 {
  %w = arith.constant dense_resource<__elided__> : tensor<16x16xf32>
  %zeros = arith.constant dense<0.0> : !rows
  %a = linalg.matmul ins(%t, %w : !rows, tensor<16x16xf32>) outs(%zeros : !rows) -> !rows
  %b = linalg.matmul ins(%a, %w : !rows, tensor<16x16xf32>) outs(%zeros : !rows) -> !rows
  %c0 = arith.constant 0 : index
  %x = tensor.extract %b[%c0, %c0] : !rows
  return %x : f32
}

// Its filter is what vectors load only if the channels of its result are innermost.
func.func private @convolve(%t: !image) -> f32 {
  %w = arith.constant dense_resource<__elided__> : tensor<16x4x3x3xf32>
  %zeros = arith.constant dense<0.0> : !maps
  %maps = linalg.conv_2d_nchw_fchw ins(%t, %w : !image, tensor<16x4x3x3xf32>) outs(%zeros : !maps) -> !maps
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce {arith.addf} ins(%maps : !maps) outs(%zero : tensor<f32>) dimensions = [0, 1, 2, 3]
  %x = tensor.extract %sum[] : tensor<f32>
  return %x : f32
}

func.func @main() {
  %rows = arith.constant dense_resource<__elided__> : !rows
  %image = arith.constant dense_resource<__elided__> : !image
  call @tally() : () -> ()
  // CHECK:      ( 0, 0 )
  // CHECK-NEXT: [[PRODUCT:-?[0-9.]+]]
  // CHECK-NEXT: made, live: ( 1, 1 )
  %first = call @twice(%rows) : (!rows) -> f32
  vector.print %first : f32
  call @tally() : () -> ()
  // CHECK-NEXT: [[PRODUCT]]
  // CHECK-NEXT: made, live: ( 0, 1 )
  %second = call @twice(%rows) : (!rows) -> f32
  vector.print %second : f32
  call @tally() : () -> ()
  // CHECK-NEXT: made, live: ( 1, 2 )
  call @convolve(%image) : (!image) -> f32
  call @tally() : () -> ()
  // CHECK-NEXT: made, live: ( 0, 2 )
  call @convolve(%image) : (!image) -> f32
  call @tally() : () -> ()
  return
}
