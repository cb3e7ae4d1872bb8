// MLIR's rules for memref ops that a lowering could do without.
// RUN: /usr/bin/python3 %S/../../compiler/read/Inputs/errors.py %s
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.cast %m : memref<4xf32> to memref<4xf32, 1>
//      ^ 'memref.cast' cannot change the memory space; use 'memref.memory_space_cast'
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.cast %m : memref<4xf32> to memref<4xf32, strided<[2]>>
//      ^ 'memref.cast' cannot cast memref<4xf32> to memref<4xf32, strided<[2]>>
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.cast %m : memref<4xf32> to memref<*xf32, 1>
//      ^ 'memref.cast' cannot change the memory space; use 'memref.memory_space_cast'
   return
}
// -----
func.func @f(%m: memref<*xf32>) {
   %0 = memref.cast %m : memref<*xf32> to memref<*xf32>
//      ^ 'memref.cast' cannot cast memref<*xf32> to memref<*xf32>
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.memory_space_cast %m : memref<4xf32> to memref<?xf32, 1>
//      ^ 'memref.memory_space_cast' can change only the memory space; use 'memref.cast'
   return
}
// -----
func.func @f(%m: memref<f32>, %a: index) {
   %0 = memref.dim %m, %a : memref<f32>
//      ^ 'memref.dim' needs a memref that has a dimension
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.subview %m[4] [1] [1] : memref<4xf32> to memref<1xf32, strided<[1], offset: 4>>
//      ^ 'memref.subview' goes past the end of dimension 0 of memref<4xf32>
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.subview %m[2] [3] [1] : memref<4xf32> to memref<3xf32, strided<[1], offset: 2>>
//      ^ 'memref.subview' goes past the end of dimension 0 of memref<4xf32>
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.subview %m[0] [3] [2] : memref<4xf32> to memref<3xf32, strided<[2]>>
//      ^ 'memref.subview' goes past the end of dimension 0 of memref<4xf32>
   return
}
// -----
func.func @f(%m: memref<?xf32>) {
   %0 = memref.subview %m[-1] [3] [1] : memref<?xf32> to memref<3xf32, strided<[1], offset: -1>>
//      ^ 'memref.subview' cannot take -1 as an offset or a size
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.subview %m[0] [3] [1] : memref<4xf32> to memref<3xf32, 1>
//      ^ 'memref.subview' cannot change the memory space; use 'memref.memory_space_cast'
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.subview %m[0] [3] [1] : memref<4xf32> to memref<3xf32, strided<[?], offset: ?>>
//      ^ 'memref.subview' does not give a result of type memref<3xf32, strided<[?], offset: ?>>
   return
}
// -----
func.func @f(%m: memref<4xf32>, %a: index) {
   %0 = memref.subview %m[%a] [3] [1] : memref<4xf32> to memref<3xf32>
//      ^ 'memref.subview' does not give a result of type memref<3xf32>
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1] : memref<4xf32> to memref<2xf32, 1>
//      ^ 'memref.reinterpret_cast' cannot change the memory space; use 'memref.memory_space_cast'
   return
}
// -----
func.func @f(%m: memref<4xf32>, %a: index) {
   %0 = memref.reinterpret_cast %m to offset: [0], sizes: [%a], strides: [1] : memref<4xf32> to memref<2xf32>
//      ^ 'memref.reinterpret_cast' does not give a result of type memref<2xf32>
   return
}
// -----
func.func @f(%m: memref<4xf32>, %a: index) {
   %0 = memref.reinterpret_cast %m to offset: [%a], sizes: [2], strides: [1] : memref<4xf32> to memref<2xf32>
//      ^ 'memref.reinterpret_cast' does not give a result of type memref<2xf32>
   return
}
// -----
func.func @f(%m: memref<4xf32>) {
   %0 = memref.reinterpret_cast %m to offset: [0], sizes: [-2], strides: [1] : memref<4xf32> to memref<?xf32>
//      ^ 'memref.reinterpret_cast' cannot take -2 as an offset or a size
   return
}
// -----
func.func @f(%m: memref<16xi8, strided<[2]>>, %a: index) {
   %0 = memref.view %m[%a][] : memref<16xi8, strided<[2]>> to memref<2xf32>
//      ^ 'memref.view' needs memrefs with no layout
   return
}
// -----
func.func @f(%m: memref<16xi8>, %a: index) {
   %0 = memref.view %m[%a][] : memref<16xi8> to memref<2xf32, 1>
//      ^ 'memref.view' cannot change the memory space; use 'memref.memory_space_cast'
   return
}
// -----
func.func @f(%m: memref<2x3xf32>) {
   %0 = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32, strided<[?, ?]>>
//      ^ 'memref.transpose' does not give a result of type memref<3x2xf32, strided<[?, ?]>>
   return
}
// -----
func.func @f(%m: memref<2x3xf32>) {
   %0 = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32> into memref<?xf32>
//      ^ 'memref.collapse_shape' does not give a result of type memref<?xf32>
   return
}
// -----
func.func @f(%m: memref<2x?xf32>) {
   %0 = memref.collapse_shape %m [[0, 1]] : memref<2x?xf32> into memref<6xf32>
//      ^ 'memref.collapse_shape' does not give a result of type memref<6xf32>
   return
}
// -----
func.func @f(%m: memref<2x3xf32>) {
   %0 = memref.collapse_shape %m [] : memref<2x3xf32> into memref<f32>
//      ^ 'memref.collapse_shape' does not give a result of type memref<f32>
   return
}
// -----
func.func @f(%m: memref<6xf32>) {
   %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 4] : memref<6xf32> into memref<2x4xf32>
//      ^ 'memref.expand_shape' does not give a result of type memref<2x4xf32>
   return
}
// -----
func.func @f(%m: memref<?xf32>) {
   %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 3] : memref<?xf32> into memref<2x3xf32>
//      ^ 'memref.expand_shape' does not give a result of type memref<2x3xf32>
   return
}
// -----
func.func @f(%m: memref<6xf32>, %a: index) {
   %0 = memref.expand_shape %m [[0, 1]] output_shape [%a, 3] : memref<6xf32> into memref<?x3xf32>
//      ^ 'memref.expand_shape' does not give a result of type memref<?x3xf32>
   return
}
// -----
func.func @f(%m: memref<6xf32, strided<[2]>>, %s: memref<2xindex>) {
   %0 = memref.reshape %m(%s) : (memref<6xf32, strided<[2]>>, memref<2xindex>) -> memref<2x3xf32>
//      ^ 'memref.reshape' needs memrefs with no layout
   return
}
// -----
func.func @f(%m: memref<6xf32>) {
   %0 = memref.realloc %m : memref<6xf32> to memref<8xf32, 1>
//      ^ 'memref.realloc' cannot change the memory space; use 'memref.memory_space_cast'
   return
}
// -----
func.func @f(%m: memref<index>, %a: index) {
   %0 = memref.atomic_rmw addi %a, %m[] : (index, memref<index>) -> index
//      ^ 'memref.atomic_rmw' needs a signless integer or a float, not index
   return
}
// -----
func.func @f(%m: memref<i32>) {
   %0 = memref.generic_atomic_rmw %m[] : memref<i32> { ^b(%x: i32): memref.store %x, %m[] : memref<i32> memref.atomic_yield %x : i32 }
//      ^ 'memref.generic_atomic_rmw' may run its region many times, so that cannot have side effects
   return
}
// -----
// whole
   memref.global @g : memref<2xi32> = 1
// ^ 'memref.global' needs elements, such as 'dense<0>', as its value
// -----
// whole
   memref.global "foo" @g : memref<2xi32>
// ^ 'memref.global' needs 'sym_visibility' to be "public", "private" or "nested"
// -----
func.func @f(%a: index) {
   %0 = "memref.alloc"(%a) : (index) -> memref<?xi16>
//      ^ 'memref.alloc' needs all its operands as sizes, in the first group
   return
}
// -----
func.func @f(%m: memref<4xf32>, %a: index) {
   %0 = "memref.subview"(%m, %a) <{static_offsets = array<i64: 0>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>}> : (memref<4xf32>, index) -> memref<?xf32, strided<[1]>>
//      ^ 'memref.subview' has the wrong groups of operands
   return
}
