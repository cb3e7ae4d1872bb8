// Beside sparse tensors, dense ones are still the reader's: any op takes them, and they are freed.
// RUN: cat %S/Inputs/rows.mlir %s | env MALLOC_MMAP_THRESHOLD_=65536 mlir-tjit - | FileCheck %s
// CHECK: ( 1, 4, 7, 32771 )
// CHECK-NEXT: leaks: 0
#list = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
!list = tensor<32768xi32, #list>
#each = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}

func.func private @work() -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %given = arith.constant sparse<[[5], [32767]], [9, 3]> : !row
  %s = sparse_tensor.convert %given : !row to !list
  %ones = call @count_from(%one) : (i32) -> !row
  %once = linalg.generic #each ins(%s : !list) outs(%ones : !row) {
  ^bb0(%x: i32, %y: i32):
    %z = arith.addi %x, %y : i32
    linalg.yield %z : i32
  } -> !row
  // Both trips start from %once.
  %twice = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %ones) -> !row {
    %again = linalg.generic #each ins(%s : !list) outs(%once : !row) {
    ^bb0(%x: i32, %y: i32):
      %z = arith.addi %x, %y : i32
      linalg.yield %z : i32
    } -> !row
    %same = tosa.maximum %again, %t : (!row, !row) -> !row
    scf.yield %same : !row
  }
  bufferization.dealloc_tensor %s : !list
  // MLIR cannot bufferize this op.
  %where = arith.constant dense<32767> : tensor<1x1xindex>
  %picked = tensor.gather %once[%where] gather_dims([0]) : (!row, tensor<1x1xindex>) -> tensor<1xi32>

  %x0 = call @last(%ones) : (!row) -> i32
  %x1 = call @last(%once) : (!row) -> i32
  %x2 = call @last(%twice) : (!row) -> i32
  %x3 = tensor.extract %picked[%c0] : tensor<1xi32>
  %answer = vector.from_elements %x0, %x1, %x2, %x3 : vector<4xi32>
  return %answer : vector<4xi32>
}
