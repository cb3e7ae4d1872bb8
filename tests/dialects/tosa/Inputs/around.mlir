// each-fails puts an op in place of the word below. The dynamic sizes are 3 and 5.
!row = tensor<4xf32>
!any = tensor<?xf32>
!one = tensor<1xf32>
!image = tensor<1x4x4x2xf32>
!all = tensor<*xf32>
!s1 = !tosa.shape<1>
tosa.variable @v : tensor<2xf32>
func.func @main(%m: index, %n: index) {
  %x = arith.constant 1.0 : f32
  %row = tensor.splat %x : !row
  %pair = tensor.splat %x : tensor<2xf32>
  %one = tensor.splat %x : !one
  %image = tensor.splat %x : !image
  %cube = tensor.splat %x : tensor<1x2x3xf32>
  %three = tensor.splat %x[%m] : !any
  %five = tensor.splat %x[%n] : !any
  %zero = arith.constant dense<0.0> : !one
  %ints = arith.constant dense<2> : tensor<1x1xi32>
  %bytes = arith.constant dense<2> : tensor<4xi8>
  %s3 = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !s1
  %s0 = tosa.const_shape {values = dense<0> : tensor<1xindex>} : () -> !s1
  OP
  return
}
