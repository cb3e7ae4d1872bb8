// Values, dependences, groups and errors: as written, and as coroutines in the llvm dialect.
// RUN: mlir-tjit %s | FileCheck %s
// RUN: mlir-opt %s --async-func-to-async-runtime --async-to-async-runtime --async-runtime-ref-counting \
// RUN:   --convert-async-to-llvm --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm \
// RUN:   --reconcile-unrealized-casts | mlir-tjit - | FileCheck %s
async.func @double(%x: !async.value<i64>) -> !async.value<i64> {
  %value = async.await %x : !async.value<i64>
  %twice = arith.addi %value, %value : i64
  return %twice : i64
}

func.func @main() {
  %made, %seed = async.execute -> !async.value<i64> {
    %n = arith.constant 21 : i64
    async.yield %n : i64
  }
  %doubled = async.call @double(%seed) : (!async.value<i64>) -> !async.value<i64>
  %shown = async.execute [%made] (%doubled as %x: !async.value<i64>) {
    vector.print %x : i64
    async.yield
  }
  async.await %shown : !async.token

  %first = arith.constant 0 : index
  %one = arith.constant 1 : index
  %count = arith.constant 200 : index
  %total = memref.alloc() : memref<i64>
  %zero = arith.constant 0 : i64
  memref.store %zero, %total[] : memref<i64>
  %group = async.create_group %count : !async.group
  scf.for %i = %first to %count step %one {
    %token = async.execute {
      %term = arith.index_cast %i : index to i64
      %old = memref.atomic_rmw addi %term, %total[] : (i64, memref<i64>) -> i64
      async.yield
    }
    %rank = async.add_to_group %token, %group : !async.token
  }
  async.await_all %group
  %sum = memref.load %total[] : memref<i64>
  vector.print %sum : i64

  %failed = async.execute {
    %false = arith.constant false
    cf.assert %false, "an error in a task marks its token"
    async.yield
  }
  async.runtime.await %failed : !async.token
  %is_error = async.runtime.is_error %failed : !async.token
  vector.print %is_error : i1
  return
}

// CHECK: 42
// CHECK: 19900
// CHECK: 1
