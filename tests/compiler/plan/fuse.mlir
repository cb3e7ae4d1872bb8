// What passes from one op to the next is not stored, and a steady call allocates only its result.
// RUN: cat %S/../../dialects/tensor/Inputs/counted.mlir %s >%t.mlir
// RUN: mlir-tjit %t.mlir --no-generate | FileCheck %s
// RUN: mlir-tjit %t.mlir --no-generate --disable=plan | FileCheck %s --check-prefix=APART
!large = tensor<?x64xf32>
!square = tensor<64x64xf32>

// With sizes that are not known, each tensor that is stored is allocated.
func.func private @chain(%t: !large) -> !large {
  %a = arith.addf %t, %t : !large
  %b = arith.mulf %a, %t : !large
  %c = arith.subf %b, %a : !large
  return %c : !large
}

// So is one that two ops need, if they cannot be joined.
func.func private @fork(%t: !large) -> (!large, !large) {
  %a = arith.addf %t, %t : !large
  %b = arith.mulf %a, %t : !large
  %c = arith.subf %a, %t : !large
  return %b, %c : !large, !large
}

func.func private @layer(%t: !large, %w: !square) -> !large {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %rows = tensor.dim %t, %c0 : !large
  %empty = tensor.empty(%rows) : !large
  %ones = linalg.fill ins(%one : f32) outs(%empty : !large) -> !large
  %sums = linalg.matmul ins(%t, %w : !large, !square) outs(%ones : !large) -> !large
  %new = linalg.sub ins(%sums, %t : !large, !large) outs(%empty : !large) -> !large
  return %new : !large
}

func.func private @fourth_power(%w: !square) -> !square {
  %zeros = arith.constant dense<0.0> : !square
  %second = linalg.matmul ins(%w, %w : !square, !square) outs(%zeros : !square) -> !square
  %third = linalg.matmul ins(%second, %w : !square, !square) outs(%zeros : !square) -> !square
  %fourth = linalg.matmul ins(%third, %w : !square, !square) outs(%zeros : !square) -> !square
  return %fourth : !square
}

func.func private @first_of(%t: !large) {
  %c0 = arith.constant 0 : index
  %x = tensor.extract %t[%c0, %c0] : !large
  vector.print %x : f32
  return
}

func.func @main() {
  %w = arith.constant dense<0.5> : !square
  %threes = arith.constant dense<3.0> : !square
  %t = tensor.cast %threes : !square to !large
  call @tally() : () -> ()
  // CHECK:      {{^12$}}
  // CHECK-NEXT: made, live: ( 1, 2 )
  // APART:      {{^12$}}
  // APART-NEXT: made, live: ( 3, 2 )
  %chained = call @chain(%t) : (!large) -> !large
  call @first_of(%chained) : (!large) -> ()
  call @tally() : () -> ()
  // CHECK-NEXT: {{^18$}}
  // CHECK-NEXT: made, live: ( 3, 2 )
  %forked:2 = call @fork(%t) : (!large) -> (!large, !large)
  call @first_of(%forked#0) : (!large) -> ()
  call @tally() : () -> ()
  // CHECK-NEXT: {{^94$}}
  // CHECK-NEXT: made, live: ( 1, 1 )
  %layered = call @layer(%t, %w) : (!large, !square) -> !large
  call @first_of(%layered) : (!large) -> ()
  call @tally() : () -> ()
  // The first call also makes the block for its temporaries, which the module keeps.
  // CHECK-NEXT: made, live: ( 2, 2 )
  // CHECK-NEXT: made, live: ( 1, 2 )
  // CHECK-NEXT: made, live: ( 1, 2 )
  affine.for %i = 0 to 3 {
    %power = func.call @fourth_power(%w) : (!square) -> !square
    func.call @tally() : () -> ()
  }
  return
}
