// Operands that are one another, tensors beside memrefs, unusual elements, and unusual layouts.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
// RUN: mlir-tjit %s --no-generate --check | FileCheck %s
!t = tensor<2x2xi32>
!m = memref<2x2xi32>
!tiled = memref<2x2xi32, affine_map<(i, j) -> (j floordiv 2, i, j mod 2)>>
#id = affine_map<(i, j) -> (i, j)>
#swap = affine_map<(i, j) -> (j, i)>
#unary = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
#binary = {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}

func.func @show(%t: !t) {
  %zero = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%zero, %zero], %pad : !t, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  return
}

// It has one owner, so it may be written in place.
func.func @fresh() -> !t {
  %k = arith.constant dense<[[0, 1], [2, 3]]> : !t
  %one = arith.constant dense<1> : !t
  %t = arith.addi %k, %one : !t
  return %t : !t
}

func.func @same_tensor() {
  %a = call @fresh() : () -> !t
  %twice = linalg.add ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  call @show(%twice) : (!t) -> ()
  // CHECK: ( ( 2, 4 ), ( 6, 8 ) )

  %b = call @fresh() : () -> !t
  %sum = linalg.elementwise kind=#linalg.elementwise_kind<add> indexing_maps = [#id, #swap, #id]
      ins(%b, %b : !t, !t) outs(%b : !t) -> !t
  call @show(%sum) : (!t) -> ()
  // CHECK-NEXT: ( ( 2, 5 ), ( 5, 8 ) )

  %c = call @fresh() : () -> !t
  %square = linalg.matmul ins(%c, %c : !t, !t) outs(%c : !t) -> !t
  call @show(%square) : (!t) -> ()
  // CHECK-NEXT: ( ( 8, 12 ), ( 18, 26 ) )

  %d = call @fresh() : () -> !t
  %both:2 = linalg.generic #binary ins(%d : !t) outs(%d, %d : !t, !t) {
  ^bb0(%x: i32, %y: i32, %z: i32):
    %s = arith.addi %x, %y : i32
    %p = arith.muli %x, %z : i32
    linalg.yield %s, %p : i32, i32
  } -> (!t, !t)
  call @show(%both#0) : (!t) -> ()
  call @show(%both#1) : (!t) -> ()
  // CHECK-NEXT: ( ( 2, 4 ), ( 6, 8 ) )
  // CHECK-NEXT: ( ( 1, 4 ), ( 9, 16 ) )

  // The body reads the destination as it was.
  %e = call @fresh() : () -> !t
  %mirror = linalg.generic #unary ins(%e : !t) outs(%e : !t) {
  ^bb0(%x: i32, %old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %y = tensor.extract %e[%j, %i] : !t
    %r = arith.subi %x, %y : i32
    linalg.yield %r : i32
  } -> !t
  call @show(%mirror) : (!t) -> ()
  // CHECK-NEXT: ( ( 0, -1 ), ( 1, 0 ) )

  // A transpose is only a view, and must not see a later write.
  %f = call @fresh() : () -> !t
  %empty = tensor.empty() : !t
  %view = linalg.transpose ins(%f : !t) outs(%empty : !t) permutation = [1, 0]
  %changed = linalg.mul ins(%f, %f : !t, !t) outs(%f : !t) -> !t
  call @show(%changed) : (!t) -> ()
  call @show(%view) : (!t) -> ()
  // CHECK-NEXT: ( ( 1, 4 ), ( 9, 16 ) )
  // CHECK-NEXT: ( ( 1, 3 ), ( 2, 4 ) )
  return
}

func.func @mixed() {
  %t = call @fresh() : () -> !t
  %m = memref.alloca() : !m
  %empty = tensor.empty() : !t
  linalg.copy ins(%t : !t) outs(%m : !m)
  %kept = linalg.transpose ins(%m : !m) outs(%empty : !t) permutation = [1, 0]
  %r = linalg.generic #binary ins(%m : !m) outs(%m, %t : !m, !t) {
  ^bb0(%x: i32, %y: i32, %z: i32):
    %s = arith.addi %x, %z : i32
    linalg.yield %s, %y : i32, i32
  } -> !t
  %now = linalg.copy ins(%m : !m) outs(%empty : !t) -> !t
  call @show(%kept) : (!t) -> ()
  call @show(%r) : (!t) -> ()
  call @show(%now) : (!t) -> ()
  // CHECK-NEXT: ( ( 1, 3 ), ( 2, 4 ) )
  // CHECK-NEXT: ( ( 1, 2 ), ( 3, 4 ) )
  // CHECK-NEXT: ( ( 2, 4 ), ( 6, 8 ) )

  %tiled = memref.alloc() : !tiled
  linalg.transpose ins(%m : !m) outs(%tiled : !tiled) permutation = [1, 0]
  %product = linalg.matmul ins(%tiled, %t : !tiled, !t) outs(%t : !t) -> !t
  call @show(%product) : (!t) -> ()
  // CHECK-NEXT: ( ( 21, 30 ), ( 31, 44 ) )
  memref.dealloc %tiled : !tiled
  return
}

func.func @elements() {
  %bytes = arith.constant dense<[[200, 1], [2, 255]]> : tensor<2x2xui8>
  %room = tensor.empty() : tensor<2x2xui8>
  %empty = tensor.empty() : !t
  %swapped = linalg.transpose ins(%bytes : tensor<2x2xui8>) outs(%room : tensor<2x2xui8>)
      permutation = [1, 0]
  %halves = linalg.generic #unary ins(%swapped : tensor<2x2xui8>) outs(%room : tensor<2x2xui8>) {
  ^bb0(%x: ui8, %old: ui8):
    %one = arith.constant 1 : i8
    %plain = builtin.unrealized_conversion_cast %x : ui8 to i8
    %half = arith.shrui %plain, %one : i8
    %r = builtin.unrealized_conversion_cast %half : i8 to ui8
    linalg.yield %r : ui8
  } -> tensor<2x2xui8>
  %wide = linalg.map ins(%halves : tensor<2x2xui8>) outs(%empty : !t) (%x: ui8, %old: i32) {
    %plain = builtin.unrealized_conversion_cast %x : ui8 to i8
    %r = arith.extui %plain : i8 to i32
    linalg.yield %r : i32
  }
  call @show(%wide) : (!t) -> ()
  // CHECK-NEXT: ( ( 100, 1 ), ( 0, 127 ) )

  %one = arith.constant 1 : index
  %pair = arith.constant dense<[1.5, 2.5]> : vector<2xf32>
  %pairs = memref.alloca() : memref<3xvector<2xf32>>
  linalg.fill ins(%pair : vector<2xf32>) outs(%pairs : memref<3xvector<2xf32>>)
  linalg.map { arith.mulf } ins(%pairs, %pairs : memref<3xvector<2xf32>>, memref<3xvector<2xf32>>)
      outs(%pairs : memref<3xvector<2xf32>>)
  %v = memref.load %pairs[%one] : memref<3xvector<2xf32>>
  vector.print %v : vector<2xf32>
  // CHECK-NEXT: ( 2.25, 6.25 )

  // An op in a body, and a body that only prints.
  %t = call @fresh() : () -> !t
  linalg.generic {indexing_maps = [#swap], iterator_types = ["parallel", "parallel"]} ins(%t : !t) {
  ^bb0(%x: i32):
    %all = linalg.fill ins(%x : i32) outs(%empty : !t) -> !t
    %sum = linalg.add ins(%all, %t : !t, !t) outs(%all : !t) -> !t
    func.call @show(%sum) : (!t) -> ()
    linalg.yield
  }
  // CHECK-NEXT: ( ( 2, 3 ), ( 4, 5 ) )
  // CHECK-NEXT: ( ( 4, 5 ), ( 6, 7 ) )
  // CHECK-NEXT: ( ( 3, 4 ), ( 5, 6 ) )
  // CHECK-NEXT: ( ( 5, 6 ), ( 7, 8 ) )
  return
}

func.func @main() {
  call @same_tensor() : () -> ()
  call @mixed() : () -> ()
  call @elements() : () -> ()
  return
}
