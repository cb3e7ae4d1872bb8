// A little of each phase: a global, a loop, a vector, a call to inline and an external one.
memref.global "private" @table : memref<8xf32> = dense<1.5> {alignment = 16 : i64}
func.func private @outside(f32)
func.func private @square(%x: f32) -> f32 {
  %y = arith.mulf %x, %x : f32 loc(#here)
  return %y : f32
}
func.func @main(%n: index) {
  %table = memref.get_global @table : memref<8xf32>
  affine.for %i = 0 to %n {
    %v = vector.load %table[%i] : memref<8xf32>, vector<4xf32>
    %x = vector.extract %v[1] : f32 from vector<4xf32>
    %y = func.call @square(%x) : (f32) -> f32
    func.call @outside(%y) : (f32) -> ()
  }
  return
}
#here = loc("a.c":1:2)
