// With --check, a view stops if it shows more than its source has, or if its type is untrue.
// RUN: stops-at %s | FileCheck %s
!any = memref<?xi32, strided<[?], offset: ?>>

// CASE: subview 1 3 3, 8 0 1, 7 4 -2, 2 3 3, 8 1 1, 1 3 -1, 0 -1 1, 0 5 0x4000000000000000
// CHECK:      subview 1 3 3: fine
// CHECK-NEXT: subview 8 0 1: fine
// CHECK-NEXT: subview 7 4 -2: fine
// CHECK-NEXT: subview 2 3 3: 'memref.subview' has the index 8, out of bounds for the size 8
// CHECK-NEXT: subview 8 1 1: 'memref.subview' has the index 8, out of bounds for the size 8
// CHECK-NEXT: subview 1 3 -1: 'memref.subview' has the index -1, out of bounds for the size 8
// CHECK-NEXT: subview 0 -1 1: 'memref.subview' has the negative size -1
// CHECK-NEXT: subview {{.*}}: 'memref.subview' overflows an index, with 5 steps of 4611686018427387904
func.func @subview(%offset: index, %size: index, %step: index) {
  %m = memref.alloca() : memref<8xi32>
  %v = memref.subview %m[%offset] [%size] [%step] : memref<8xi32> to !any
  return
}

// CASE: reinterpret 1 3 2, 99 0 1, 2 3 2, 1 3 -1
// CHECK-NEXT: reinterpret 1 3 2: fine
// CHECK-NEXT: reinterpret 99 0 1: fine
// CHECK-NEXT: reinterpret 2 3 2: 'memref.reinterpret_cast' has the index 6, out of bounds for the size 6
// CHECK-NEXT: reinterpret 1 3 -1: 'memref.reinterpret_cast' has the index -1, out of bounds for the size 6
func.func @reinterpret(%offset: index, %size: index, %step: index) {
  %m = memref.alloca() : memref<2x3xi32>
  %base, %rest:5 = memref.extract_strided_metadata %m
      : memref<2x3xi32> -> memref<i32>, index, index, index, index, index
  %whole = memref.reinterpret_cast %base to offset: [0], sizes: [6], strides: [1]
      : memref<i32> to memref<6xi32>
  %v = memref.reinterpret_cast %m to offset: [%offset], sizes: [%size], strides: [%step]
      : memref<2x3xi32> to !any
  return
}

// CASE: bytes 4 3, 8 3
// CHECK-NEXT: bytes 4 3: fine
// CHECK-NEXT: bytes 8 3: 'memref.view' has the index 19, out of bounds for the size 16
func.func @bytes(%shift: index, %size: index) {
  %m = memref.alloca() : memref<16xi8>
  %v = memref.view %m[%shift] [%size] : memref<16xi8> to memref<?xi32>
  return
}

// CASE: cast 0 2 1, 0 3 1, 1 2 1, 0 2 2
// CHECK-NEXT: cast 0 2 1: fine
// CHECK-NEXT: cast 0 3 1: 'memref.cast' has sizes that disagree: 3 and 2
// CHECK-NEXT: cast 1 2 1: 'memref.cast' has the offset 1, but needs 0
// CHECK-NEXT: cast 0 2 2: 'memref.cast' has the stride 2, but needs 1
func.func @cast(%offset: index, %size: index, %step: index) {
  %m = memref.alloca() : memref<8xi32>
  %v = memref.subview %m[%offset] [%size] [%step] : memref<8xi32> to !any
  %c = memref.cast %v : !any to memref<2xi32>
  return
}

// CASE: unranked true 2 0, false 2 0, true 3 0, true 2 1
// CHECK-NEXT: unranked true 2 0: fine
// CHECK-NEXT: unranked false 2 0: 'memref.cast' has ranks that disagree: 0 and 1
// CHECK-NEXT: unranked true 3 0: 'memref.cast' has sizes that disagree: 3 and 2
// CHECK-NEXT: unranked true 2 1: 'memref.dim' has the index 1, out of bounds for the rank 1
func.func @unranked(%is_row: i1, %size: index, %dim: index) {
  %row = memref.alloca(%size) : memref<?xi32>
  %one = memref.alloca() : memref<i32>
  %a = memref.cast %row : memref<?xi32> to memref<*xi32>
  %b = memref.cast %one : memref<i32> to memref<*xi32>
  %u = arith.select %is_row, %a, %b : memref<*xi32>
  %c = memref.cast %u : memref<*xi32> to memref<2xi32>
  %d = memref.dim %u, %dim : memref<*xi32>
  return
}

// CASE: copy 3 3, 4 3, 3 2
// CHECK-NEXT: copy 3 3: fine
// CHECK-NEXT: copy 4 3: 'memref.copy' has sizes that disagree: 3 and 4
// CHECK-NEXT: copy 3 2: 'memref.copy' has sizes that disagree: 3 and 2
func.func @copy(%first: index, %second: index) {
  %m = memref.alloca() : memref<2x3xi32>
  %a = memref.alloca(%first) : memref<2x?xi32>
  %b = memref.alloca(%second) : memref<2x?xi32>
  memref.copy %m, %a : memref<2x3xi32> to memref<2x?xi32>
  %u = memref.cast %a : memref<2x?xi32> to memref<*xi32>
  %v = memref.cast %b : memref<2x?xi32> to memref<*xi32>
  memref.copy %u, %v : memref<*xi32> to memref<*xi32>
  return
}

// CASE: expand 6 3, 7 3
// CHECK-NEXT: expand 6 3: fine
// CHECK-NEXT: expand 7 3: 'memref.expand_shape' has sizes that disagree: 7 and 6
func.func @expand(%size: index, %rows: index) {
  %m = memref.alloca(%size) : memref<?xi32>
  %v = memref.expand_shape %m [[0, 1]] output_shape [%rows, 2] : memref<?xi32> into memref<?x2xi32>
  return
}

// CASE: collapse 2, 3
// CHECK-NEXT: collapse 2: fine
// CHECK-NEXT: collapse 3: 'memref.collapse_shape' has the stride 3, but needs 2
func.func @collapse(%columns: index) {
  %m = memref.alloca(%columns) : memref<2x?xi32>
  %s = memref.subview %m[0, 0] [2, 2] [1, 1] : memref<2x?xi32> to memref<2x2xi32, strided<[?, 1]>>
  %v = memref.collapse_shape %s [[0, 1]]
      : memref<2x2xi32, strided<[?, 1]>> into memref<4xi32, strided<[1]>>
  return
}

// CASE: reshape 6, 5
// CHECK-NEXT: reshape 6: fine
// CHECK-NEXT: reshape 5: 'memref.reshape' has 6 elements, but its shape has 5
func.func @reshape(%size: index) {
  %m = memref.alloca() : memref<2x3xi32>
  %shape = memref.alloca() : memref<1xindex>
  affine.store %size, %shape[0] : memref<1xindex>
  %v = memref.reshape %m(%shape) : (memref<2x3xi32>, memref<1xindex>) -> memref<?xi32>
  return
}

// CASE: aligned 32, 36
// CHECK-NEXT: aligned 32: fine
// CHECK-NEXT: aligned 36: 'memref.assume_alignment' has an address that is 4 past a multiple of 32
func.func @aligned(%shift: index) {
  %m = memref.alloca() {alignment = 32} : memref<64xi8>
  %v = memref.view %m[%shift] [] : memref<64xi8> to memref<2xi32>
  %a = memref.assume_alignment %v, 32 : memref<2xi32>
  return
}
