// Each ill-formed memref op gets its own message.
// RUN: rm -rf %t && split-file %s %t
// RUN: ls %t/* | xargs -I{} sh -c 'not mlir-tjit --no-generate --compile-only {} 2>&1 | FileCheck {}'

//--- unranked-load
// CHECK: :3:8: error: 'memref.load' needs a ranked memref, not memref<*xf32>
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.load %u[] : memref<*xf32>
  return
}

//--- not-a-memref
// CHECK: :3:3: error: 'memref.dealloc' needs a memref, not f32
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  memref.dealloc %x : f32
  return
}

//--- subscripts
// CHECK: :3:8: error: 'memref.load' has 1 indices, but memref<4x?xf32> needs 2
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.load %m[%i] : memref<4x?xf32>
  return
}

//--- element
// CHECK: :3:8: error: 'memref.cast' needs elements of type f32, but has memref<4x?xi32>
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.cast %m : memref<4x?xf32> to memref<4x?xi32>
  return
}

//--- shape
// CHECK: :3:8: error: 'memref.cast' needs memrefs of one shape, not memref<4x?xf32> and memref<5x?xf32>
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.cast %m : memref<4x?xf32> to memref<5x?xf32>
  return
}

//--- sizes
// CHECK: :3:8: error: 'memref.alloc' has 0 sizes, but memref<?xf32> needs 1
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.alloc() : memref<?xf32>
  return
}

//--- alignment
// CHECK: :3:24: error: 'memref.alloc' needs 'alignment' to be an i64 that is a power of two
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.alloc() {alignment = 3} : memref<f32>
  return
}

//--- realloc
// CHECK: :3:8: error: 'memref.realloc' needs memrefs of one dimension with no layout
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.realloc %m : memref<4x?xf32> to memref<4xf32>
  return
}

//--- layout
// CHECK: :3:60: error: the layout has 1 dimensions, but the memref has 2
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.cast %m : memref<4x?xf32> to memref<4x?xf32, affine_map<(d0) -> (d0)>>
  return
}

//--- locality
// CHECK: :3:3: error: 'memref.prefetch' needs a locality from 0 to 3
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  memref.prefetch %m[%i, %i], read, locality<4>, data : memref<4x?xf32>
  return
}

//--- slice
// CHECK: :3:8: error: 'memref.subview' needs 2 offsets, 2 sizes and 2 strides
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.subview %m[0] [1] [1] : memref<4x?xf32> to memref<1xf32>
  return
}

//--- dropped
// CHECK: :3:8: error: 'memref.subview' does not give a result of type memref<2xf32>
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.subview %m[0, 0] [2, 2] [1, 1] : memref<4x?xf32> to memref<2xf32>
  return
}

//--- groups
// CHECK: :3:8: error: 'memref.collapse_shape' needs 1 groups that cover 2 dimensions in order
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.collapse_shape %m [[1, 0]] : memref<4x?xf32> into memref<?xf32>
  return
}

//--- permutation
// CHECK: :3:8: error: 'memref.transpose' needs a map that permutes 2 dimensions
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.transpose %m (a, b) -> (a, a) : memref<4x?xf32> to memref<4x4xf32>
  return
}

//--- reshape
// CHECK: :3:8: error: 'memref.reshape' needs a shape that is a list of integers
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.reshape %m(%m) : (memref<4x?xf32>, memref<4x?xf32>) -> memref<?xf32>
  return
}

//--- metadata
// CHECK: :3:8: error: 'memref.extract_strided_metadata' needs a first result of rank 0 with the same element type
func.func @f(%i: index, %x: f32, %c: i1, %m: memref<4x?xf32>, %u: memref<*xf32>) {
  %r = memref.extract_strided_metadata %m : memref<4x?xf32> -> index
  return
}

//--- global
// CHECK: :2:1: error: 'memref.global' needs a memref of static shape, not memref<?xf32>
memref.global @g : memref<?xf32>

//--- layout-symbols
// CHECK: :3:8: error: 'memref.alloc' has 1 symbols, but the layout of memref<4xf32, strided<[?], offset: ?>> needs 2
func.func @f(%i: index) {
  %r = memref.alloc()[%i] : memref<4xf32, strided<[?], offset: ?>>
  return
}

//--- view-of-mapped
// CHECK: :3:8: error: 'vector.load' needs memrefs whose layouts are strided
func.func @f(%i: index, %m: memref<4xf32, affine_map<(i) -> (i mod 2, i floordiv 2)>>) {
  %r = vector.load %m[%i] : memref<4xf32, affine_map<(i) -> (i mod 2, i floordiv 2)>>, vector<2xf32>
  return
}

//--- cast-of-mapped
// CHECK: :3:8: error: 'memref.cast' cannot change a layout that is not strided
func.func @f(%m: memref<4xf32, affine_map<(i) -> (i mod 2)>>) {
  %r = memref.cast %m : memref<4xf32, affine_map<(i) -> (i mod 2)>> to memref<*xf32>
  return
}
