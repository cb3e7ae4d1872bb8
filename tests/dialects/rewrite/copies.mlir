// A write copies its tensor, unless it is the last use of one that nothing shares.
// RUN: env MALLOC_PERTURB_=85 mlir-tjit %s | FileCheck %s
// RUN: mlir-tjit %s -O0 --dump=ir --compile-only | FileCheck %s --check-prefix=COPIES
// RUN: sed 's/ restrict writable//' %s | not mlir-tjit 2>&1 | FileCheck %s --check-prefix=SHARED
!row = tensor<4xi32>

func.func private @printMemrefI32(tensor<*xi32>)

func.func @show(%t: !row) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %pad : !row, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// One copy of the argument serves every trip.
// COPIES: @in_loops
// COPIES: @malloc
// COPIES-NOT: @malloc
// COPIES: @in_calls
func.func @in_loops(%t: !row) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %outer = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %t) -> !row {
    %inner = scf.for %j = %c0 to %c4 step %c1 iter_args(%b = %a) -> !row {
      %is_below = arith.cmpi ult, %j, %i : index
      %c = scf.if %is_below -> !row {
        %x = tensor.extract %b[%j] : !row
        %y = arith.addi %x, %x : i32
        %doubled = tensor.insert %y into %b[%j] : !row
        scf.yield %doubled : !row
      } else {
        scf.yield %b : !row
      }
      scf.yield %c : !row
    }
    scf.yield %inner : !row
  }
  return %outer : !row
}

// COPIES: @malloc
// COPIES-NOT: @malloc
// COPIES: @diagonal
func.func @in_calls(%t: !row) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %t) -> !row {
    %b = func.call @step(%a) : (!row) -> !row
    scf.yield %b : !row
  }
  return %last : !row
}

func.func private @step(%t: !row) -> !row {
  %new = call @doubled(%t) : (!row) -> !row
  return %new : !row
}

func.func private @doubled(%t: !row) -> !row {
  %new = arith.addi %t, %t : !row
  return %new : !row
}

// The op does not read its destination, yet leaves some of it.
func.func @diagonal(%t: !row) -> !row {
  %square = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : !row into tensor<2x2xi32>
  %zero = arith.constant 0 : i32
  %new = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      outs(%square : tensor<2x2xi32>) {
  ^bb0(%old: i32):
    linalg.yield %zero : i32
  } -> tensor<2x2xi32>
  %flat = tensor.collapse_shape %new [[0, 1]] : tensor<2x2xi32> into !row
  return %flat : !row
}

func.func @masked(%t: !row) -> !row {
  %c0 = arith.constant 0 : index
  %nines = arith.constant dense<9> : vector<4xi32>
  %mask = vector.constant_mask [2] : vector<4xi1>
  %new = vector.mask %mask { vector.transfer_write %nines, %t[%c0] : vector<4xi32>, !row } : vector<4xi1> -> !row
  return %new : !row
}

func.func @writable(%t: !row {bufferization.writable = true}) -> !row {
  %c3 = arith.constant 3 : index
  %seven = arith.constant 7 : i32
  %new = tensor.insert %seven into %t[%c3] : !row
  return %new : !row
}

func.func @switched(%t: !row, %k: index) -> !row {
  %new = scf.index_switch %k -> !row
  case 0 {
    %eight = arith.constant 8 : i32
    %changed = tensor.insert %eight into %t[%k] : !row
    scf.yield %changed : !row
  }
  default {
    scf.yield %t : !row
  }
  return %new : !row
}

// CHECK:      ( 8, 8, 6, 4 )
// CHECK-NEXT: ( 0, 2, 3, 0 )
// CHECK-NEXT: ( 9, 9, 3, 4 )
// CHECK-NEXT: ( 1, 2, 3, 7 )
// CHECK-NEXT: ( 8, 2, 3, 4 )
// CHECK-NEXT: ( 8, 16, 24, 32 )
// CHECK:      [1, 2, 3, 4]
func.func @main() {
  %c0 = arith.constant 0 : index
  %buffer = memref.alloc() : memref<4xi32>
  %start = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  vector.store %start, %buffer[%c0] : memref<4xi32>, vector<4xi32>
  // SHARED: error: 'bufferization.to_tensor' op needs `restrict`
  %t = bufferization.to_tensor %buffer restrict writable : memref<4xi32> to !row
  %0 = call @in_loops(%t) : (!row) -> !row
  %1 = call @diagonal(%t) : (!row) -> !row
  %2 = call @masked(%t) : (!row) -> !row
  %3 = call @writable(%t) : (!row) -> !row
  %4 = call @switched(%t, %c0) : (!row, index) -> !row
  %5 = call @in_calls(%t) : (!row) -> !row
  call @show(%0) : (!row) -> ()
  call @show(%1) : (!row) -> ()
  call @show(%2) : (!row) -> ()
  call @show(%3) : (!row) -> ()
  call @show(%4) : (!row) -> ()
  call @show(%5) : (!row) -> ()
  %unranked = tensor.cast %t : !row to tensor<*xi32>
  call @printMemrefI32(%unranked) : (tensor<*xi32>) -> ()
  return
}
