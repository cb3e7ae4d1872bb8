// Templates with fixed registers, with data, and with a call.
func.func @f(%x: f32, %i: i32, %k: i32) -> (f32, i32, i32) {
  %0:2 = "t.divide"(%i, %k) : (i32, i32) -> (i32, i32)
  %1 = "t.scale"(%x) : (f32) -> f32
  %2 = "t.sine"(%1) : (f32) -> f32
  return %2, %0#0, %0#1 : f32, i32, i32
}
