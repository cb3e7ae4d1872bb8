// Passes over the same rows store nothing between them, and compute no output that is never read.
// RUN: cat %S/../../dialects/tensor/Inputs/counted.mlir %s >%t.mlir
// RUN: mlir-tjit %t.mlir --no-generate --threads=1 | FileCheck %s
// RUN: mlir-tjit %t.mlir --no-generate --threads=1 --disable=plan | FileCheck %s --check-prefix=APART
// RUN: mlir-tjit %t.mlir --compile-only --dump=ir | not grep -w ogt
// RUN: mlir-tjit %t.mlir --compile-only --dump=ir --disable=plan | grep -w ogt
!rows = tensor<?x256xf32>
!column = tensor<?xf32>
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func private @less_sum(%t: !rows) -> !rows {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : !rows
  %zero = arith.constant 0.0 : f32
  %zeros = tensor.splat %zero[%n] : !column
  %nowhere = tensor.splat %c0[%n] : tensor<?xindex>
  %squares = arith.mulf %t, %t : !rows
  %sums:2 = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%squares : !rows) outs(%zeros, %nowhere : !column, tensor<?xindex>) {
  ^bb0(%x: f32, %sum: f32, %place: index):
    %j = linalg.index 1 : index
    %is_more = arith.cmpf ogt, %x, %sum : f32
    %new_place = arith.select %is_more, %j, %place : index
    %new = arith.addf %x, %sum : f32
    linalg.yield %new, %new_place : f32, index
  } -> (!column, tensor<?xindex>)
  %empty = tensor.empty(%n) : !rows
  %result = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%squares, %sums#0 : !rows, !column) outs(%empty : !rows) {
  ^bb0(%x: f32, %sum: f32, %old: f32):
    %difference = arith.subf %x, %sum : f32
    linalg.yield %difference : f32
  } -> !rows
  return %result : !rows
}

func.func private @last_of(%count: index, %t: !rows) {
  %c1 = arith.constant 1 : index
  %row = arith.subi %count, %c1 : index
  %result = call @less_sum(%t) : (!rows) -> !rows
  %x = tensor.extract %result[%row, %c1] : !rows
  vector.print %x : f32
  call @tally() : () -> ()
  return
}

func.func @main() {
  %count = arith.constant 101 : index
  %two = arith.constant 2.0 : f32
  %t = tensor.splat %two[%count] : !rows
  call @last_of(%count, %t) : (index, !rows) -> ()
  // CHECK:      made, live
  // CHECK-NEXT: {{^}}-1020
  // CHECK-NEXT: made, live: ( 1,
  // APART:      made, live
  // APART-NEXT: {{^}}-1020
  // APART-NEXT: made, live: ( 4,
  call @last_of(%count, %t) : (index, !rows) -> ()
  return
}
