// vector.mask, broadcasting transfers, outer products and vectors of rank 0.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate | FileCheck %s --match-full-lines
memref.global @grid : memref<3x5xf32> =
    dense<[[1.0, 2.0, 3.0, 4.0, 5.0], [6.0, 7.0, 8.0, 9.0, 10.0], [11.0, 12.0, 13.0, 14.0, 15.0]]>

func.func @masked(%m: memref<?x?xf32>, %one: index, %three: index) {
  %pad = arith.constant -1.0 : f32
  %mask = vector.create_mask %one, %three : vector<2x4xi1>
  %tile = vector.mask %mask { vector.transfer_read %m[%one, %three], %pad : memref<?x?xf32>, vector<2x4xf32> } : vector<2x4xi1> -> vector<2x4xf32>
  vector.print %tile : vector<2x4xf32>
  %spread = vector.transfer_read %m[%one, %three], %pad
      {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<?x?xf32>, vector<3x2xf32>
  vector.print %spread : vector<3x2xf32>
  %cell = vector.transfer_read %m[%one, %one], %pad : memref<?x?xf32>, vector<f32>
  vector.print %cell : vector<f32>
  vector.transfer_write %cell, %m[%one, %three] : vector<f32>, memref<?x?xf32>
  %some = vector.constant_mask [3] : vector<4xi1>
  %row = vector.load %m[%one, %one] : memref<?x?xf32>, vector<4xf32>
  %product = vector.mask %some { vector.reduction <mul>, %row : vector<4xf32> into f32 } : vector<4xi1> -> f32
  vector.print %product : f32
  %pair = vector.extract_strided_slice %row {offsets = [2], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  %outer = vector.outerproduct %pair, %row, %tile : vector<2xf32>, vector<4xf32>
  vector.print %outer : vector<2x4xf32>
  %scaled = vector.outerproduct %row, %pad : vector<4xf32>, f32
  %evens, %odds = vector.deinterleave %scaled : vector<4xf32> -> vector<2xf32>
  %x:2 = vector.to_elements %odds : vector<2xf32>
  vector.print %x#1 : f32
  %zero = arith.constant 0 : index
  vector.mask %mask { vector.transfer_write %outer, %m[%zero, %one] : vector<2x4xf32>, memref<?x?xf32> } : vector<2x4xi1>
  %top = affine.vector_load %m[0, 0] : memref<?x?xf32>, vector<5xf32>
  vector.print %top : vector<5xf32>
  return
}

func.func @main() {
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %grid = memref.get_global @grid : memref<3x5xf32>
  %m = memref.cast %grid : memref<3x5xf32> to memref<?x?xf32>
  call @masked(%m, %one, %three) : (memref<?x?xf32>, index, index) -> ()
  return
}

// CHECK:      ( ( 9, 10, -1, -1 ), ( -1, -1, -1, -1 ) )
// CHECK-NEXT: ( ( 9, 9 ), ( 14, 14 ), ( -1, -1 ) )
// CHECK-NEXT: ( 7 )
// CHECK-NEXT: 392
// CHECK-NEXT: ( ( 58, 66, 48, 69 ), ( 69, 79, 69, 99 ) )
// CHECK-NEXT: -10
// CHECK-NEXT: ( 1, 58, 66, 48, 5 )
