// A write is in place unless another value could see it, and each buffer is freed.
// RUN: cat %S/Inputs/counted.mlir %s | mlir-tjit - --no-generate | FileCheck %s

func.func private @bump(%t: !row, %i: index) -> !row {
  %one = arith.constant 1 : i32
  %x = tensor.extract %t[%i] : !row
  %y = arith.addi %x, %one : i32
  %new = tensor.insert %y into %t[%i] : !row
  return %new : !row
}

// The constant is copied once, for all the trips, branches and calls.
// CHECK:      ( 51, 2, 53, 4 )
// CHECK-NEXT: made, live: ( 1, 0 )
func.func private @in_place() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %start = arith.constant dense<[1, 2, 3, 4]> : !row
  %r = affine.for %i = 0 to 100 iter_args(%a = %start) -> !row {
    %parity = arith.remui %i, %c2 : index
    %is_even = arith.cmpi eq, %parity, %c0 : index
    %b = scf.if %is_even -> !row {
      %c = func.call @bump(%a, %c0) : (!row, index) -> !row
      scf.yield %c : !row
    } else {
      %c = func.call @bump(%a, %c2) : (!row, index) -> !row
      scf.yield %c : !row
    }
    affine.yield %b : !row
  }
  call @show(%r) : (!row) -> ()
  return
}

// One value starts both, and they swap on each trip.
// CHECK-NEXT: ( 9, 7, 7, 7 )
// CHECK-NEXT: ( 10, 7, 7, 7 )
// CHECK-NEXT: made, live: ( 2, 0 )
func.func private @swapping() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %start = arith.constant dense<7> : !row
  cf.br ^head(%c0, %start, %start : index, !row, !row)
^head(%i: index, %a: !row, %b: !row):
  %more = arith.cmpi ult, %i, %c5 : index
  cf.cond_br %more, ^body, ^done
^tail:
  cf.br ^head(%next, %b, %bumped : index, !row, !row)
^body:
  %bumped = call @bump(%a, %c0) : (!row, index) -> !row
  %next = arith.addi %i, %c1 : index
  cf.br ^tail
^done:
  call @show(%a) : (!row) -> ()
  call @show(%b) : (!row) -> ()
  return
}

// A slice, a reshape and a selection each keep the elements that they had.
// CHECK-NEXT: ( 1, 3, 3, 4 )
// CHECK-NEXT: {{^2$}}
// CHECK-NEXT: {{^2$}}
// CHECK-NEXT: ( 1, 2, 3, 4 )
// CHECK-NEXT: made, live: ( 2, 0 )
func.func private @views(%yes: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.constant dense<[0, 2, 3, 4]> : !row
  %t = call @bump(%start, %c0) : (!row, index) -> !row
  %odd = tensor.extract_slice %t[1] [2] [2] : !row to tensor<2xi32>
  %square = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : !row into tensor<2x2xi32>
  %chosen = arith.select %yes, %t, %start : !row
  %new = call @bump(%t, %c1) : (!row, index) -> !row
  call @show(%new) : (!row) -> ()
  %x = tensor.extract %odd[%c0] : tensor<2xi32>
  vector.print %x : i32
  %y = tensor.extract %square[%c0, %c1] : tensor<2x2xi32>
  vector.print %y : i32
  call @show(%chosen) : (!row) -> ()
  return
}

// Only a slice that overlaps its destination is copied, here to the frame. What nothing needs is
// never made.
// CHECK-NEXT: ( 1, 1, 2, 3 )
// CHECK-NEXT: made, live: ( 1, 0 )
func.func private @shifting() {
  %c0 = arith.constant 0 : index
  %unused = tensor.empty() : tensor<1000000xf64>
  %start = arith.constant dense<[0, 2, 3, 4]> : !row
  %t = call @bump(%start, %c0) : (!row, index) -> !row
  %front = tensor.extract_slice %t[0] [3] [1] : !row to tensor<3xi32>
  %new = tensor.insert_slice %front into %t[1] [3] [1] : tensor<3xi32> into !row
  call @show(%new) : (!row) -> ()
  return
}

func.func private @twice(%t: tensor<*xi32>) -> (tensor<*xi32>, tensor<*xi32>) {
  %sum = arith.addi %t, %t : tensor<*xi32>
  return %sum, %t : tensor<*xi32>, tensor<*xi32>
}

// CHECK-NEXT: ( 8, 16, 24, 32 )
// CHECK-NEXT: made, live: ( {{[0-9]+}}, 0 )
func.func private @unranked() {
  %start = arith.constant dense<[1, 2, 3, 4]> : !row
  %first = tensor.cast %start : !row to tensor<*xi32>
  %last = affine.for %i = 0 to 3 iter_args(%t = %first) -> tensor<*xi32> {
    %f = func.constant @twice : (tensor<*xi32>) -> (tensor<*xi32>, tensor<*xi32>)
    %new, %old = func.call_indirect %f(%t) : (tensor<*xi32>) -> (tensor<*xi32>, tensor<*xi32>)
    affine.yield %new : tensor<*xi32>
  }
  %r = tensor.cast %last : tensor<*xi32> to !row
  call @show(%r) : (!row) -> ()
  return
}

func.func private @as_memref(%t: !row) -> memref<4xi32> {
  %m = bufferization.to_buffer %t : !row to memref<4xi32>
  return %m : memref<4xi32>
}

// A memref and a tensor never see each other's writes. One that is returned is the caller's.
// CHECK-NEXT: ( 9, 2, 3, 4 )
// CHECK-NEXT: ( 1, 2, 3, 4 )
// CHECK-NEXT: ( 9, 2, 3, 4 )
// CHECK-NEXT: ( 9, 2, 3, 4 )
// CHECK-NEXT: made, live: ( {{[0-9]+}}, 0 )
func.func private @memrefs() {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %start = arith.constant dense<[0, 2, 3, 4]> : !row
  %t = call @bump(%start, %c0) : (!row, index) -> !row
  affine.for %i = 0 to 1 {
    %m = bufferization.to_buffer %t : !row to memref<4xi32, strided<[?], offset: ?>>
    memref.store %nine, %m[%c0] : memref<4xi32, strided<[?], offset: ?>>
    %back = bufferization.to_tensor %m : memref<4xi32, strided<[?], offset: ?>> to !row
    func.call @show(%back) : (!row) -> ()
  }
  call @show(%t) : (!row) -> ()
  %kept = call @as_memref(%t) : (!row) -> memref<4xi32>
  memref.store %nine, %kept[%c0] : memref<4xi32>
  %snapshot = bufferization.to_tensor %kept restrict : memref<4xi32> to !row
  %clone = bufferization.clone %kept : memref<4xi32> to memref<4xi32>
  bufferization.materialize_in_destination %t in writable %kept : (!row, memref<4xi32>) -> ()
  call @show(%snapshot) : (!row) -> ()
  %yes = arith.constant true
  %spared = bufferization.dealloc (%kept, %kept, %clone : memref<4xi32>, memref<4xi32>, memref<4xi32>)
      if (%yes, %yes, %yes) retain (%clone : memref<4xi32>)
  %last = bufferization.to_tensor %clone restrict writable : memref<4xi32> to !row
  call @show(%last) : (!row) -> ()
  bufferization.dealloc (%clone : memref<4xi32>) if (%spared)
  return
}

// An element is not loaded again once its buffer is gone.
// CHECK-NEXT: ( 2, 2, 2, 2, 2, 2, 2, 2 )
func.func private @last_element() {
  %c0 = arith.constant 0 : index
  %start = arith.constant dense<[1, 2, 3, 4]> : !row
  %t = call @bump(%start, %c0) : (!row, index) -> !row
  %x = tensor.extract %t[%c0] : !row
  %v = vector.broadcast %x : i32 to vector<8xi32>
  vector.print %v : vector<8xi32>
  return
}

func.func @main() {
  %yes = arith.constant true
  call @in_place() : () -> ()
  call @tally() : () -> ()
  call @swapping() : () -> ()
  call @tally() : () -> ()
  call @views(%yes) : (i1) -> ()
  call @tally() : () -> ()
  call @shifting() : () -> ()
  call @tally() : () -> ()
  call @unranked() : () -> ()
  call @tally() : () -> ()
  call @memrefs() : () -> ()
  call @tally() : () -> ()
  call @last_element() : () -> ()
  return
}
