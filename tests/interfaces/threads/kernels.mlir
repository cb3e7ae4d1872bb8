// Large kernels are shared, and give the same bits on any number of threads.
// RUN: on-threads %s %t | FileCheck %s --implicit-check-not=shares
// RUN: on-threads %s %t --fast-math | FileCheck %s --implicit-check-not=shares
// CHECK: shares: dense_layer
// CHECK: shares: any_product
// CHECK: shares: convolution
// CHECK: shares: row_sums
// CHECK: shares: positions
// CHECK: shares: add_views

!any = tensor<?x?xf32>
!view = memref<?x?xf32, strided<[?, 1], offset: ?>>
#same = affine_map<(i, j) -> (i, j)>

// With a start, a finish, and a last chunk that is shorter.
func.func @dense_layer(%x: !any, %w: !any) -> !any {
  %a = tensor.cast %x : !any to tensor<67x131xf32>
  %b = tensor.cast %w : !any to tensor<131x203xf32>
  %half = arith.constant 0.5 : f32
  %empty = tensor.empty() : tensor<67x203xf32>
  %start = linalg.fill ins(%half : f32) outs(%empty : tensor<67x203xf32>) -> tensor<67x203xf32>
  %sums = linalg.matmul ins(%a, %b : tensor<67x131xf32>, tensor<131x203xf32>)
      outs(%start : tensor<67x203xf32>) -> tensor<67x203xf32>
  %corner = tensor.extract_slice %b[3, 0] [67, 203] [1, 1] : tensor<131x203xf32> to tensor<67x203xf32>
  %y = arith.subf %sums, %corner : tensor<67x203xf32>
  %r = tensor.cast %y : tensor<67x203xf32> to !any
  return %r : !any
}

func.func @any_product(%a: !any, %b: !any, %c: !any) -> !any {
  %r = linalg.matmul ins(%a, %b : !any, !any) outs(%c : !any) -> !any
  return %r : !any
}

func.func @convolution(%x: !any, %w: !any) -> !any {
  %a = tensor.cast %x : !any to tensor<67x131xf32>
  %b = tensor.cast %w : !any to tensor<131x203xf32>
  %pixels = tensor.extract_slice %b[0, 0] [125, 200] [1, 1] : tensor<131x203xf32> to tensor<125x200xf32>
  %weights = tensor.extract_slice %a[0, 0] [15, 72] [1, 1] : tensor<67x131xf32> to tensor<15x72xf32>
  %image = tensor.expand_shape %pixels [[0, 1], [2, 3]] output_shape [1, 125, 25, 8]
      : tensor<125x200xf32> into tensor<1x125x25x8xf32>
  %filter = tensor.expand_shape %weights [[0], [1, 2, 3]] output_shape [15, 3, 3, 8]
      : tensor<15x72xf32> into tensor<15x3x3x8xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x123x23x15xf32>
  %y = linalg.conv_2d_nhwc_fhwc ins(%image, %filter : tensor<1x125x25x8xf32>, tensor<15x3x3x8xf32>)
      outs(%zeros : tensor<1x123x23x15xf32>) -> tensor<1x123x23x15xf32>
  %flat = tensor.collapse_shape %y [[0, 1], [2, 3]] : tensor<1x123x23x15xf32> into tensor<123x345xf32>
  %r = tensor.cast %flat : tensor<123x345xf32> to !any
  return %r : !any
}

func.func @row_sums(%m: !any, %sums: !any) -> !any {
  %r = linalg.generic {indexing_maps = [#same, affine_map<(i, j) -> (i, 0)>],
                       iterator_types = ["parallel", "reduction"]} ins(%m : !any) outs(%sums : !any) {
  ^bb0(%x: f32, %sum: f32):
    %next = arith.addf %sum, %x : f32
    linalg.yield %next : f32
  } -> !any
  return %r : !any
}

// One sum is never split.
func.func @total(%m: !any) -> f32 {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%m : !any) outs(%zero : tensor<f32>) dimensions = [0, 1]
  %r = tensor.extract %sum[] : tensor<f32>
  return %r : f32
}

func.func @positions(%m: !any) -> !any {
  %r = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]} outs(%m : !any) {
  ^bb0(%x: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %both = arith.xori %i, %j : index
    %small = arith.index_cast %both : index to i32
    %y = arith.sitofp %small : i32 to f32
    %z = arith.addf %x, %y : f32
    linalg.yield %z : f32
  } -> !any
  return %r : !any
}

func.func @small(%a: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = arith.addf %a, %a : tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}

// Each row may need the one before it.
func.func @add_views(%m: memref<?x?xf32>, %shift: index, %rows: index, %columns: index) {
  %from = memref.subview %m[0, 0] [%rows, %columns] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1]>>
  %to = memref.subview %m[%shift, 0] [%rows, %columns] [1, 1] : memref<?x?xf32> to !view
  linalg.add ins(%from, %to : memref<?x?xf32, strided<[?, 1]>>, !view) outs(%to : !view)
  return
}

func.func @main() {
  call @warm_up() : () -> ()
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = arith.constant 67 : index
  %k = arith.constant 131 : index
  %n = arith.constant 203 : index
  %half = arith.constant 500 : index
  %long = arith.constant 1001 : index
  %a = call @matrix(%m, %k) : (index, index) -> !any
  %b = call @matrix(%k, %n) : (index, index) -> !any
  %c = call @dense_layer(%a, %b) : (!any, !any) -> !any
  call @show(%c) : (!any) -> ()
  %d = call @any_product(%a, %b, %c) : (!any, !any, !any) -> !any
  call @show(%d) : (!any) -> ()
  %no_a = call @matrix(%c0, %k) : (index, index) -> !any
  %no_c = call @matrix(%c0, %n) : (index, index) -> !any
  %none = call @any_product(%no_a, %b, %no_c) : (!any, !any, !any) -> !any
  call @show(%none) : (!any) -> ()
  %e = call @convolution(%a, %b) : (!any, !any) -> !any
  call @show(%e) : (!any) -> ()
  %big = call @matrix(%long, %half) : (index, index) -> !any
  %column = call @matrix(%long, %c1) : (index, index) -> !any
  %f = call @row_sums(%big, %column) : (!any, !any) -> !any
  call @show(%f) : (!any) -> ()
  %sum = call @total(%big) : (!any) -> f32
  vector.print %sum : f32
  %g = call @positions(%big) : (!any) -> !any
  call @show(%g) : (!any) -> ()
  %memory = call @new_memref(%long, %half) : (index, index) -> memref<?x?xf32>
  call @add_views(%memory, %half, %half, %half) : (memref<?x?xf32>, index, index, index) -> ()
  call @add_views(%memory, %c1, %half, %half) : (memref<?x?xf32>, index, index, index) -> ()
  call @show_memref(%memory) : (memref<?x?xf32>) -> ()
  memref.dealloc %memory : memref<?x?xf32>
  return
}
