// Each ill-formed vector op gets its own message.
// RUN: rm -rf %t && split-file %s %t
// RUN: ls %t/* | xargs -I{} sh -c 'not mlir-tjit --no-generate --compile-only {} 2>&1 | FileCheck {}'

//--- not-a-vector
// CHECK: :3:8: error: 'vector.shape_cast' needs a vector, not f32
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.shape_cast %x : f32 to vector<1xf32>
  return
}

//--- broadcast
// CHECK: :3:8: error: 'vector.broadcast' has types that do not fit together: vector<4xf32> and vector<3xf32>
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.broadcast %v : vector<4xf32> to vector<3xf32>
  return
}

//--- position
// CHECK: :3:8: error: 'vector.extract' has a position outside vector<4xf32>
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

//--- slice
// CHECK: :3:8: error: 'vector.extract_strided_slice' has a slice that reaches outside vector<4xf32>
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

//--- shuffle
// CHECK: :3:8: error: 'vector.shuffle' has a mask that picks 8, which is out of range
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.shuffle %v, %v [8] : vector<4xf32>, vector<4xf32>
  return
}

//--- empty-shuffle
// CHECK: :3:8: error: 'vector.shuffle' needs a mask that picks something
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.shuffle %v, %v [] : vector<4xf32>, vector<4xf32>
  return
}

//--- elements
// CHECK: :3:8: error: 'vector.from_elements' has 1 operands, which do not fill vector<2xf32>
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.from_elements %x : vector<2xf32>
  return
}

//--- step
// CHECK: :3:8: error: 'vector.step' needs an integer, not f32
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.step : vector<4xf32>
  return
}

//--- shapes
// CHECK: :3:8: error: 'arith.extf' needs vectors of one shape, not vector<4xf32> and vector<2xf64>
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = arith.extf %v : vector<4xf32> to vector<2xf64>
  return
}

//--- bits
// CHECK: :3:8: error: 'llvm.bitcast' cannot cast the bits of vector<4xf32> to i64
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = llvm.bitcast %v : vector<4xf32> to i64
  return
}

//--- mask-sizes
// CHECK: :3:8: error: 'vector.create_mask' needs a size for each dimension of vector<2x2xi1>
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.create_mask %i : vector<2x2xi1>
  return
}

//--- kind
// CHECK: :3:8: error: 'vector.reduction' cannot combine values of type f32 in this way
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

//--- reduced-dims
// CHECK: :3:8: error: 'vector.multi_reduction' names a dimension twice, or one that vector<4xf32> lacks
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.multi_reduction <add>, %v, %x [1] : vector<4xf32> to f32
  return
}

//--- load-rank
// CHECK: :3:8: error: 'vector.load' needs a memref of at least the vector's rank
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.load %m[%i, %i] : memref<4x?xf32>, vector<2x2x2xf32>
  return
}

//--- transfer-rank
// CHECK: :3:8: error: 'vector.transfer_read' needs a permutation_map with a result for each dimension of vector<2x2x2xf32>
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.transfer_read %m[%i, %i], %x : memref<4x?xf32>, vector<2x2x2xf32>
  return
}

//--- transfer-mask
// CHECK: :3:8: error: 'vector.transfer_read' needs vector<2xi1>, not vector<4xi1>
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.transfer_read %m[%i, %i], %x, %k : memref<4x?xf32>, vector<2xf32>
  return
}

//--- transfer-groups
// CHECK: :3:8: error: 'vector.transfer_read' has the wrong groups of operands
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = "vector.transfer_read"(%m) {permutation_map = affine_map<(i, j) -> (j)>} : (memref<4x?xf32>) -> vector<2xf32>
  return
}

//--- written-broadcast
// CHECK: :3:3: error: 'vector.transfer_write' cannot write a dimension that is broadcast
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(a, b) -> (0)>} : vector<4xf32>, memref<4x?xf32>
  return
}

//--- contract-maps
// CHECK: :3:8: error: 'vector.contract' needs three indexing maps
func.func @f(%i: index, %x: f32, %m: memref<4x?xf32>, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = vector.contract {indexing_maps = [], iterator_types = []} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  return
}

//--- subvector
// CHECK: :3:8: error: 'llvm.intr.vector.extract' has a position outside vector<4xf32>
func.func @f(%i: i32, %p: !llvm.ptr, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = llvm.intr.vector.extract %v[4] : vector<2xf32> from vector<4xf32>
  return
}

//--- gather
// CHECK: :3:8: error: 'llvm.intr.masked.gather' cannot address vector<4xf32> through !llvm.ptr
func.func @f(%i: i32, %p: !llvm.ptr, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = llvm.intr.masked.gather %p, %k {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  return
}

//--- pair
// CHECK: :3:8: error: 'llvm.intr.vector.deinterleave2' needs a result that is a struct of two like vectors
func.func @f(%i: i32, %p: !llvm.ptr, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = "llvm.intr.vector.deinterleave2"(%v) : (vector<4xf32>) -> vector<2xf32>
  return
}

//--- matrix
// CHECK: :3:8: error: 'llvm.intr.matrix.transpose' has rows and columns that do not fill vector<4xf32>
func.func @f(%i: i32, %p: !llvm.ptr, %v: vector<4xf32>, %k: vector<4xi1>) {
  %r = llvm.intr.matrix.transpose %v {rows = 3 : i32, columns = 2 : i32} : vector<4xf32> into vector<4xf32>
  return
}
