// The ops of stored-inline.mlir.
func.func @t.divide(%a: i32, %b: i32) -> (i32, i32) {
  %quotient = arith.divsi %a, %b : i32
  %remainder = arith.remsi %a, %b : i32
  return %quotient, %remainder : i32, i32
}

func.func @t.scale(%x: f32) -> f32 {
  %factor = arith.constant 0.3 : f32
  %scaled = arith.mulf %x, %factor : f32
  return %scaled : f32
}

func.func @t.sine(%x: f32) -> f32 {
  %sine = math.sin %x : f32
  return %sine : f32
}
