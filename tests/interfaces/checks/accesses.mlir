// With --check, each access stops at the first index that is out of bounds, and not before.
// RUN: stops-at %s | FileCheck %s
!matrix = memref<3x4xi32>

// CASE: load 0 0, 2 3, 3 0, 0 4, -1 0
// CHECK:      load 0 0: fine
// CHECK-NEXT: load 2 3: fine
// CHECK-NEXT: load 3 0: 'memref.load' has the index 3, out of bounds for the size 3
// CHECK-NEXT: load 0 4: 'memref.load' has the index 4, out of bounds for the size 4
// CHECK-NEXT: load -1 0: 'memref.load' has the index -1, out of bounds for the size 3
func.func @load(%i: index, %j: index) {
  %m = memref.alloca() : !matrix
  memref.prefetch %m[%j, %j], read, locality<1>, data : !matrix
  %x = memref.load %m[%i, %j] : !matrix
  return
}

// CASE: store 5 4, 5 5, -2 0
// CHECK-NEXT: store 5 4: fine
// CHECK-NEXT: store 5 5: 'memref.store' has the index 5, out of bounds for the size 5
// CHECK-NEXT: store -2 0: 'memref.alloc' has the negative size -2
func.func @store(%n: index, %i: index) {
  %m = memref.alloc(%n) : memref<?xindex>
  memref.store %i, %m[%i] : memref<?xindex>
  memref.dealloc %m : memref<?xindex>
  return
}

// CASE: atomic 2 3, 2 4
// CHECK-NEXT: atomic 2 3: fine
// CHECK-NEXT: atomic 2 4: 'memref.atomic_rmw' has the index 4, out of bounds for the size 4
func.func @atomic(%i: index, %j: index) {
  %m = memref.alloca() : !matrix
  %one = arith.constant 1 : i32
  %x = memref.atomic_rmw addi %one, %m[%i, %j] : (i32, !matrix) -> i32
  return
}

// CASE: loop 99, 100
// CHECK-NEXT: loop 99: fine
// CHECK-NEXT: loop 100: 'affine.store' has the index 100, out of bounds for the size 100
func.func @loop(%n: index) {
  %m = memref.alloca() : memref<100xindex>
  affine.for %i = 0 to %n {
    affine.store %i, %m[%i + 1] : memref<100xindex>
  }
  return
}

// CASE: affine_row 2, 3
// CHECK-NEXT: affine_row 2: fine
// CHECK-NEXT: affine_row 3: 'affine.vector_load' has the index 12, out of bounds for the size 12
func.func @affine_row(%j: index) {
  %m = memref.alloca() : !matrix
  %x = affine.vector_load %m[2, symbol(%j)] : !matrix, vector<2xi32>
  return
}

// CASE: tile 1 2, 2 2, 1 3
// CHECK-NEXT: tile 1 2: fine
// CHECK-NEXT: tile 2 2: 'vector.load' has the index 3, out of bounds for the size 3
// CHECK-NEXT: tile 1 3: 'vector.load' has the index 4, out of bounds for the size 4
func.func @tile(%i: index, %j: index) {
  %m = memref.alloca() : !matrix
  %x = vector.load %m[%i, %j] : !matrix, vector<2x2xi32>
  return
}

// A row of lanes may run on into the next row.
// CASE: masked 2 2, 9 0, 1 7, 2 3
// CHECK-NEXT: masked 2 2: fine
// CHECK-NEXT: masked 9 0: fine
// CHECK-NEXT: masked 1 7: fine
// CHECK-NEXT: masked 2 3: 'vector.maskedstore' has the index 12, out of bounds for the size 12
func.func @masked(%i: index, %count: index) {
  %m = memref.alloca() : !matrix
  %mask = vector.create_mask %count : vector<8xi1>
  %ones = arith.constant dense<1> : vector<8xi32>
  vector.maskedstore %m[%i, %i], %mask, %ones : !matrix, vector<8xi1>, vector<8xi32>
  return
}

// CASE: compressed 2, 3
// CHECK-NEXT: compressed 2: fine
// CHECK-NEXT: compressed 3: 'vector.compressstore' has the index 4, out of bounds for the size 4
func.func @compressed(%i: index) {
  %m = memref.alloca() : memref<4xi32>
  %mask = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  %ones = arith.constant dense<1> : vector<4xi32>
  vector.compressstore %m[%i], %mask, %ones : memref<4xi32>, vector<4xi1>, vector<4xi32>
  return
}

// CASE: gather 0 2, 1 2, 0 3
// CHECK-NEXT: gather 0 2: fine
// CHECK-NEXT: gather 1 2: 'vector.gather' has the index 15, out of bounds for the size 12
// CHECK-NEXT: gather 0 3: 'vector.gather' has the index -1, out of bounds for the size 12
func.func @gather(%i: index, %count: index) {
  %m = memref.alloca() : !matrix
  %c0 = arith.constant 0 : index
  %mask = vector.create_mask %count : vector<4xi1>
  %at = arith.constant dense<[0, 11, -1, 99]> : vector<4xi32>
  %x = vector.gather %m[%i, %c0] [%at], %mask, %at
      : !matrix, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return
}

// Only the columns are promised to be in bounds.
// CASE: transfer 7 2, 0 3, -1 0
// CHECK-NEXT: transfer 7 2: fine
// CHECK-NEXT: transfer 0 3: 'vector.transfer_read' has the index 4, out of bounds for the size 4
// CHECK-NEXT: transfer -1 0: 'vector.transfer_read' has the index -1, out of bounds for the size 3
func.func @transfer(%i: index, %j: index) {
  %m = memref.alloca() : !matrix
  %pad = arith.constant 0 : i32
  %x = vector.transfer_read %m[%i, %j], %pad
      {permutation_map = affine_map<(i, j) -> (j, i)>, in_bounds = [true, false]}
      : !matrix, vector<2x8xi32>
  return
}

// CASE: masked_transfer 8 3, 0 4, 8 4
// CHECK-NEXT: masked_transfer 8 3: fine
// CHECK-NEXT: masked_transfer 0 4: fine
// CHECK-NEXT: masked_transfer 8 4: 'vector.transfer_write' has the index 4, out of bounds for the size 4
func.func @masked_transfer(%rows: index, %columns: index) {
  %m = memref.alloca() : !matrix
  %c1 = arith.constant 1 : index
  %mask = vector.create_mask %rows, %columns : vector<4x5xi1>
  %ones = arith.constant dense<1> : vector<4x5xi32>
  vector.transfer_write %ones, %m[%c1, %c1], %mask {in_bounds = [false, true]}
      : vector<4x5xi32>, !matrix
  return
}
