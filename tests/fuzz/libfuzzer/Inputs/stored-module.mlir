// A rewritten module, with the places of its ops.
func.func @f(%x: i32, %i: index) -> i32 {
  %t = tensor.from_elements %x, %x : tensor<2xi32>
  %y = tensor.extract %t[%i] : tensor<2xi32>
  return %y : i32
}
