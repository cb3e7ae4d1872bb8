#id = affine_map<(i) -> (i)>
#each = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
!a = tensor<4xf32>
!d = tensor<?xf32>
!m = tensor<2x3xf32>
func.func @main(%three: index, %five: index) {
  %x = arith.constant 1.0 : f32
  %a = tensor.empty() : !a
  %b = tensor.empty() : tensor<5xf32>
  %i = tensor.empty() : tensor<4xi32>
  %m = tensor.empty() : !m
  %t = tensor.empty() : tensor<2x2xf32>
  %d3 = tensor.splat %x[%three] : !d
  %d5 = tensor.splat %x[%five] : !d
  %dd = tensor.empty(%three, %five) : tensor<?x?xf32>
  %u = tensor.cast %a : !a to tensor<*xf32>
  OP
  return
}
