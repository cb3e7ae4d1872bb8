// Tensors are values in and between tasks, and are freed. One CPU is enough for tasks that wait.
// RUN: cat %S/Inputs/rows.mlir %s > %t.mlir
// RUN: env MALLOC_MMAP_THRESHOLD_=65536 mlir-tjit %t.mlir | FileCheck %s
// RUN: taskset -c 0 mlir-tjit %t.mlir | FileCheck %s
// CHECK: ( 1, 5, 32782, 5 )
// CHECK-NEXT: leaks: 0

async.func @add_later(%t: !row, %other: !async.value<!row>) -> !async.value<!row> {
  %u = async.await %other : !async.value<!row>
  %sum = tosa.add %t, %u : (!row, !row) -> !row
  return %sum : !row
}

func.func private @work() -> vector<4xi32> {
  %one = arith.constant 1 : i32
  %end = arith.constant 32767 : index
  %ones = call @count_from(%one) : (i32) -> !row

  // A task's write is not seen outside, nor a later one outside by the task.
  %made, %same, %changed = async.execute -> (!async.value<!row>, !async.value<!row>) {
    %x = arith.constant 32772 : i32
    %new = tensor.insert %x into %ones[%end] : !row
    async.yield %ones, %new : !row, !row
  }
  %ten = arith.constant 32777 : i32
  %tens = tensor.insert %ten into %ones[%end] : !row

  // It starts when one value is ready, and then waits for the other with a tensor in hand.
  %done, %largest = async.execute (%same as %a: !async.value<!row>) -> !async.value<i32> {
    %b = async.await %changed : !async.value<!row>
    %max = linalg.max ins(%a, %b : !row, !row) outs(%a : !row) -> !row
    %inner, %x = async.execute -> !async.value<i32> {
      %x = func.call @last(%max) : (!row) -> i32
      async.yield %x : i32
    }
    %y = async.await %x : !async.value<i32>
    async.yield %y : i32
  }
  %added = async.call @add_later(%tens, %changed) : (!row, !async.value<!row>) -> !async.value<!row>

  %0 = async.await %same : !async.value<!row>
  %1 = async.await %changed : !async.value<!row>
  %2 = async.await %added : !async.value<!row>
  %x0 = call @last(%0) : (!row) -> i32
  %x1 = call @last(%1) : (!row) -> i32
  %x2 = call @last(%2) : (!row) -> i32
  %x3 = async.await %largest : !async.value<i32>
  %answer = vector.from_elements %x0, %x1, %x2, %x3 : vector<4xi32>
  return %answer : vector<4xi32>
}
