// MLIR's rules for vector ops that a lowering could do without.
// RUN: /usr/bin/python3 %S/../../compiler/read/Inputs/errors.py %s
// -----
func.func @f(%v: vector<4xf32>) {
   %0 = vector.extract %v[0] : vector<f32> from vector<4xf32>
//      ^ 'vector.extract' needs a scalar, not vector<f32>
   return
}
// -----
func.func @f(%v: vector<4xf32>, %a: vector<f32>) {
   %0 = vector.insert %a, %v[1] : vector<f32> into vector<4xf32>
//      ^ 'vector.insert' needs a scalar, not vector<f32>
   return
}
// -----
func.func @f(%v: vector<f32>) {
   %0 = vector.bitcast %v : vector<f32> to vector<1xi32>
//      ^ 'vector.bitcast' cannot change the rank
   return
}
// -----
func.func @f(%v: vector<2xf32>) {
   %0 = "vector.reduction"(%v) : (vector<2xf32>) -> f32
//      ^ 'vector.reduction' needs the attribute 'kind'
   return
}
// -----
func.func @f(%v: vector<2x2xf32>, %a: vector<2xf32>) {
   %0 = "vector.multi_reduction"(%v, %a) <{reduction_dims = array<i64: 0>}> : (vector<2x2xf32>, vector<2xf32>) -> vector<2xf32>
//      ^ 'vector.multi_reduction' needs the attribute 'kind'
   return
}
// -----
func.func @f(%v: vector<2x2xf32>, %a: vector<2xf32>) {
   %0:2 = "vector.scan"(%v, %a) <{reduction_dim = 0, inclusive = true}> : (vector<2x2xf32>, vector<2xf32>) -> (vector<2x2xf32>, vector<2xf32>)
//        ^ 'vector.scan' needs the attribute 'kind'
   return
}
// -----
func.func @f(%m: memref<8xf32, strided<[2]>>, %a: index) {
   %0 = vector.load %m[%a] : memref<8xf32, strided<[2]>>, vector<4xf32>
//      ^ 'vector.load' needs a memref whose last stride is 1, not memref<8xf32, strided<[2]>>
   return
}
// -----
func.func @f(%m: memref<8xf32, strided<[?]>>, %a: index, %v: vector<4xf32>) {
   vector.store %v, %m[%a] : memref<8xf32, strided<[?]>>, vector<4xf32>
// ^ 'vector.store' needs a memref whose last stride is 1, not memref<8xf32, strided<[?]>>
   return
}
// -----
func.func @f(%m: memref<8xf32>, %a: index, %p: f32) {
   %0 = vector.transfer_read %m[%a], %p {in_bounds = [true, true]} : memref<8xf32>, vector<4xf32>
//      ^ 'vector.transfer_read' needs 1 entries in 'in_bounds'
   return
}
// -----
func.func @f(%m: memref<8xf32>, %a: index, %p: f32) {
   %0 = "vector.transfer_read"(%m, %a, %p) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>}> : (memref<8xf32>, index, f32) -> vector<4xf32>
//      ^ 'vector.transfer_read' needs the attribute 'permutation_map'
   return
}
// -----
func.func @f(%v: vector<4xf32>, %k: vector<4xi1>, %a: f32) {
   %0 = vector.mask %k, %a { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
//                           ^ 'vector.reduction' takes no value for the lanes that its mask leaves out
   return
}
// -----
func.func @f(%a: i32) {
   vector.print %a : i32 str "a"
// ^ 'vector.print' takes no operand or punctuation beside a string
   return
}
// -----
func.func @f() {
   vector.print str "a" punctuation <comma>
// ^ 'vector.print' takes no operand or punctuation beside a string
   return
}
