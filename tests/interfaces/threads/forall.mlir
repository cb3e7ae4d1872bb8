// Each trip of scf.forall writes its slices in place, and tensors stay values.
// RUN: on-threads %s %t | FileCheck %s --implicit-check-not=shares
// RUN: on-threads %s %t --disable=plan | FileCheck %s --implicit-check-not=shares
// CHECK: shares: tiled_product
// CHECK: shares: turn_tiles
// CHECK: shares: nested

!any = tensor<?x?xf32>
!all = tensor<256x256xf32>
!band = tensor<32x256xf32>
!tile = tensor<32x32xf32>
#tile = affine_map<(i) -> (i * 32)>

// The output starts as one of the inputs, and each trip has temporaries.
func.func @tiled_product(%a: !all) -> !all {
  %r = scf.forall (%i, %j) in (8, 8) shared_outs(%out = %a) -> !all {
    %row = affine.apply #tile(%i)
    %column = affine.apply #tile(%j)
    %left = tensor.extract_slice %a[%row, 0] [32, 256] [1, 1] : !all to !band
    %right = tensor.extract_slice %a[0, %column] [256, 32] [1, 1] : !all to tensor<256x32xf32>
    %old = tensor.extract_slice %out[%row, %column] [32, 32] [1, 1] : !all to !tile
    %squares = arith.mulf %left, %left : !band
    %new = linalg.matmul ins(%squares, %right : !band, tensor<256x32xf32>) outs(%old : !tile) -> !tile
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%row, %column] [32, 32] [1, 1] : !tile into !all
    }
  }
  return %r : !all
}

// The sources are views of the outputs that they replace.
func.func @turn_tiles(%a: !all, %b: !all, %count: index) -> (!all, !all) {
  %r:2 = scf.forall (%i, %j) in (%count, 8) shared_outs(%x = %a, %y = %b) -> (!all, !all) {
    %row = affine.apply #tile(%i)
    %column = affine.apply #tile(%j)
    %of_x = tensor.extract_slice %x[%row, %column] [32, 32] [1, 1] : !all to !tile
    %of_y = tensor.extract_slice %y[%row, %column] [32, 32] [1, 1] : !all to !tile
    %empty = tensor.empty() : !tile
    %turned = linalg.transpose ins(%of_y : !tile) outs(%empty : !tile) permutation = [1, 0]
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %turned into %x[%row, %column] [32, 32] [1, 1] : !tile into !all
      tensor.parallel_insert_slice %of_x into %y[%row, %column] [32, 32] [1, 1] : !tile into !all
    }
  }
  return %r#0, %r#1 : !all, !all
}

func.func @nested(%a: !all) -> !all {
  %ones = arith.constant dense<1.0> : !all
  %r = scf.forall (%i) in (7) shared_outs(%out = %ones) -> !all {
    %row = affine.apply #tile(%i)
    %old = tensor.extract_slice %out[%row, 0] [32, 256] [1, 1] : !all to !band
    %new = scf.forall (%j) in (7) shared_outs(%band = %old) -> !band {
      %column = affine.apply #tile(%j)
      %x = tensor.extract_slice %a[%row, %column] [32, 32] [1, 1] : !all to !tile
      %y = math.sin %x : !tile
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %y into %band[0, %column] [32, 32] [1, 1] : !tile into !band
      }
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%row, 0] [32, 256] [1, 1] : !band into !all
    }
  }
  return %r : !all
}

// Each trip becomes an owner of %bias, so they run in turn.
func.func @owns_outer(%a: !all, %bias: !tile) -> !all {
  %r = scf.forall (%i, %j) in (8, 8) shared_outs(%out = %a) -> !all {
    %row = affine.apply #tile(%i)
    %column = affine.apply #tile(%j)
    %x = tensor.extract_slice %a[%row, %column] [32, 32] [1, 1] : !all to !tile
    %y = linalg.matmul ins(%x, %x : !tile, !tile) outs(%bias : !tile) -> !tile
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %y into %out[%row, %column] [32, 32] [1, 1] : !tile into !all
    }
  }
  return %r : !all
}

func.func private @show_all(%a: !all) {
  %any = tensor.cast %a : !all to !any
  call @show(%any) : (!any) -> ()
  return
}

func.func @main() {
  call @warm_up() : () -> ()
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = arith.constant 256 : index
  %any = call @matrix(%n, %n) : (index, index) -> !any
  %a = tensor.cast %any : !any to !all
  %b = call @tiled_product(%a) : (!all) -> !all
  call @show_all(%b) : (!all) -> ()
  %c:2 = call @turn_tiles(%a, %b, %c8) : (!all, !all, index) -> (!all, !all)
  %d:2 = call @turn_tiles(%c#0, %c#0, %c8) : (!all, !all, index) -> (!all, !all)
  %e:2 = call @turn_tiles(%d#1, %c#1, %c0) : (!all, !all, index) -> (!all, !all)
  call @show_all(%d#0) : (!all) -> ()
  call @show_all(%e#0) : (!all) -> ()
  call @show_all(%e#1) : (!all) -> ()
  %f = call @nested(%a) : (!all) -> !all
  call @show_all(%f) : (!all) -> ()
  %bias = tensor.extract_slice %a[1, 1] [32, 32] [1, 1] : !all to !tile
  %g = call @owns_outer(%a, %bias) : (!all, !tile) -> !all
  call @show_all(%g) : (!all) -> ()
  call @show_all(%a) : (!all) -> ()
  return
}
