// What triton-shared emits for a masked row softmax and a block product: unranked pointers, views,
// copies in and out of tensors, reductions to rank 0, and the grid as trailing arguments.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
// CHECK: ( 0.000303571, 0.000825193, 0.00224311 )
// CHECK: ( 255, 242, 313 )
#map = affine_map<(d0) -> (d0)>
module {
  func.func @softmax_kernel(%arg0: memref<*xf32> {tt.divisibility = 16 : i32}, %arg1: memref<*xf32> {tt.divisibility = 16 : i32}, %arg2: i32, %arg3: i32, %arg4: i32, %arg5: i32, %arg6: i32, %arg7: i32, %arg8: i32, %arg9: i32) {
    %c4096 = arith.constant 4096 : index
    %cst = arith.constant 0xFF800000 : f32
    %cst_0 = arith.constant 0.000000e+00 : f32
    %0 = arith.muli %arg7, %arg2 : i32
    %1 = arith.index_cast %0 : i32 to index
    %reinterpret_cast = memref.reinterpret_cast %arg1 to offset: [%1], sizes: [4096], strides: [1] : memref<*xf32> to memref<4096xf32, strided<[1], offset: ?>>
    %2 = arith.index_cast %arg3 : i32 to index
    %3 = arith.minsi %2, %c4096 : index
    %alloc = memref.alloc() : memref<4096xf32>
    %4 = arith.cmpi slt, %3, %c4096 : index
    scf.if %4 {
      linalg.fill ins(%cst : f32) outs(%alloc : memref<4096xf32>)
    }
    %subview = memref.subview %reinterpret_cast[0] [%3] [1] : memref<4096xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1], offset: ?>>
    %subview_1 = memref.subview %alloc[0] [%3] [1] : memref<4096xf32> to memref<?xf32, strided<[1]>>
    memref.copy %subview, %subview_1 : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1]>>
    %5 = bufferization.to_tensor %alloc restrict writable : memref<4096xf32> to tensor<4096xf32>
    %6 = bufferization.alloc_tensor() : tensor<f32>
    %inserted = tensor.insert %cst into %6[] : tensor<f32>
    %reduced = linalg.reduce ins(%5 : tensor<4096xf32>) outs(%inserted : tensor<f32>) dimensions = [0]
      (%in: f32, %init: f32) {
        %15 = arith.maxnumf %in, %init : f32
        linalg.yield %15 : f32
      }
    %extracted = tensor.extract %reduced[] : tensor<f32>
    %7 = tensor.empty() : tensor<4096xf32>
    %8 = linalg.fill ins(%extracted : f32) outs(%7 : tensor<4096xf32>) -> tensor<4096xf32>
    %9 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel"]} ins(%5, %8 : tensor<4096xf32>, tensor<4096xf32>) outs(%5 : tensor<4096xf32>) {
    ^bb0(%in: f32, %in_7: f32, %out: f32):
      %15 = arith.subf %in, %in_7 : f32
      %16 = math.exp %15 : f32
      linalg.yield %16 : f32
    } -> tensor<4096xf32>
    %11 = bufferization.alloc_tensor() : tensor<f32>
    %inserted_2 = tensor.insert %cst_0 into %11[] : tensor<f32>
    %reduced_3 = linalg.reduce ins(%9 : tensor<4096xf32>) outs(%inserted_2 : tensor<f32>) dimensions = [0]
      (%in: f32, %init: f32) {
        %15 = arith.addf %in, %init : f32
        linalg.yield %15 : f32
      }
    %extracted_4 = tensor.extract %reduced_3[] : tensor<f32>
    %12 = linalg.fill ins(%extracted_4 : f32) outs(%7 : tensor<4096xf32>) -> tensor<4096xf32>
    %13 = arith.divf %9, %12 : tensor<4096xf32>
    %reinterpret_cast_5 = memref.reinterpret_cast %arg0 to offset: [%1], sizes: [4096], strides: [1] : memref<*xf32> to memref<4096xf32, strided<[1], offset: ?>>
    %extracted_slice = tensor.extract_slice %13[0] [%3] [1] : tensor<4096xf32> to tensor<?xf32>
    %subview_6 = memref.subview %reinterpret_cast_5[0] [%3] [1] : memref<4096xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1], offset: ?>>
    bufferization.materialize_in_destination %extracted_slice in writable %subview_6 : (tensor<?xf32>, memref<?xf32, strided<[1], offset: ?>>) -> ()
    return
  }
  func.func @matmul_kernel(%arg0: memref<*xf32>, %arg1: memref<*xf32>, %arg2: i32) {
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c32 = arith.constant 32 : index
    %cst = arith.constant 0.000000e+00 : f32
    %0 = tensor.empty() : tensor<16x16xf32>
    %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<16x16xf32>) -> tensor<16x16xf32>
    %2:2 = scf.for %arg3 = %c0_i32 to %arg2 step %c1_i32 iter_args(%arg4 = %1, %arg5 = %c0) -> (tensor<16x16xf32>, index) : i32 {
      %reinterpret_cast_0 = memref.reinterpret_cast %arg0 to offset: [%arg5], sizes: [16, 16], strides: [%c32, %c1] : memref<*xf32> to memref<16x16xf32, strided<[?, ?], offset: ?>>
      %alloc = memref.alloc() : memref<16x16xf32>
      memref.copy %reinterpret_cast_0, %alloc : memref<16x16xf32, strided<[?, ?], offset: ?>> to memref<16x16xf32>
      %3 = bufferization.to_tensor %alloc restrict writable : memref<16x16xf32> to tensor<16x16xf32>
      %4 = linalg.matmul ins(%3, %3 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%1 : tensor<16x16xf32>) -> tensor<16x16xf32>
      %5 = arith.addf %arg4, %4 : tensor<16x16xf32>
      %6 = arith.addi %arg5, %c16 : index
      scf.yield %5, %6 : tensor<16x16xf32>, index
    }
    %reinterpret_cast = memref.reinterpret_cast %arg1 to offset: [0], sizes: [16, 16], strides: [16, 1] : memref<*xf32> to memref<16x16xf32, strided<[16, 1]>>
    bufferization.materialize_in_destination %2#0 in writable %reinterpret_cast : (tensor<16x16xf32>, memref<16x16xf32, strided<[16, 1]>>) -> ()
    return
  }
  func.func @main() {
    %in = memref.alloc() : memref<512xf32>
    %out = memref.alloc() : memref<512xf32>
    affine.for %i = 0 to 512 {
      %small = affine.apply affine_map<(i) -> (i mod 7)>(%i)
      %int = arith.index_cast %small : index to i32
      %x = arith.sitofp %int : i32 to f32
      affine.store %x, %in[%i] : memref<512xf32>
    }
    %from = memref.cast %in : memref<512xf32> to memref<*xf32>
    %to = memref.cast %out : memref<512xf32> to memref<*xf32>
    %0 = arith.constant 0 : i32
    %1 = arith.constant 1 : i32
    %2 = arith.constant 2 : i32
    %n = arith.constant 100 : i32
    call @softmax_kernel(%to, %from, %n, %n, %2, %1, %1, %1, %0, %0) : (memref<*xf32>, memref<*xf32>, i32, i32, i32, i32, i32, i32, i32, i32) -> ()
    %probabilities = affine.vector_load %out[197] : memref<512xf32>, vector<3xf32>
    vector.print %probabilities : vector<3xf32>
    call @matmul_kernel(%from, %to, %2) : (memref<*xf32>, memref<*xf32>, i32) -> ()
    %sums = affine.vector_load %out[253] : memref<512xf32>, vector<3xf32>
    vector.print %sums : vector<3xf32>
    return
  }
}
