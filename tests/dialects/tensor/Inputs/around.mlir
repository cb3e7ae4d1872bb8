func.func private @hide(%t: tensor<?xf32>) -> tensor<*xf32> {
  %u = tensor.cast %t : tensor<?xf32> to tensor<*xf32>
  return %u : tensor<*xf32>
}

func.func @main(%n: index, %i: index) {
  %x = arith.constant 1.0 : f32
  %a = tensor.splat %x : tensor<4xf32>
  %d = tensor.splat %x[%n] : tensor<?xf32>
  %e = tensor.splat %x[%i] : tensor<?xf32>
  OP
  return
}
