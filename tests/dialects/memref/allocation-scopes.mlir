// An `alloca` lasts to the end of its allocation scope. Each loop here would otherwise need 400 MB.
// RUN: mlir-tjit %s --no-generate -e main -- 512 | FileCheck %s --match-full-lines

func.func private @through(%m: memref<?xi64>, %i: index) -> i64 attributes {no_inline} {
  %0 = arith.constant 0 : index
  %x = arith.index_cast %i : index to i64
  memref.store %x, %m[%0] : memref<?xi64>
  %y = memref.load %m[%0] : memref<?xi64>
  return %y : i64
}

// Small enough to be inlined.
func.func private @scratch(%size: index, %i: index) -> i64 {
  %m = memref.alloca(%size) : memref<?xi64>
  %x = call @through(%m, %i) : (memref<?xi64>, index) -> i64
  return %x : i64
}

func.func @main(%size: index) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %n = arith.constant 100000 : index
  %zero = arith.constant 0 : i64
  %outer = memref.alloca(%size) : memref<?xi64>
  call @through(%outer, %n) : (memref<?xi64>, index) -> i64

  // CHECK-COUNT-5: 4999950000
  %a = scf.for %i = %0 to %n step %1 iter_args(%sum = %zero) -> i64 {
    %m = memref.alloca(%size) : memref<?xi64>
    %x = func.call @through(%m, %i) : (memref<?xi64>, index) -> i64
    %next = arith.addi %sum, %x : i64
    scf.yield %next : i64
  }
  vector.print %a : i64

  %b = affine.for %i = 0 to 100000 iter_args(%sum = %zero) -> i64 {
    %m = memref.alloca(%size) : memref<?xi64>
    %x = func.call @through(%m, %i) : (memref<?xi64>, index) -> i64
    %next = arith.addi %sum, %x : i64
    affine.yield %next : i64
  }
  vector.print %b : i64

  %c = scf.parallel (%i) = (%0) to (%n) step (%1) init (%zero) -> i64 {
    %m = memref.alloca(%size) : memref<?xi64>
    %x = func.call @through(%m, %i) : (memref<?xi64>, index) -> i64
    scf.reduce(%x : i64) {
    ^bb0(%left: i64, %right: i64):
      %next = arith.addi %left, %right : i64
      scf.reduce.return %next : i64
    }
  }
  vector.print %c : i64

  %d:2 = scf.while (%i = %0, %sum = %zero) : (index, i64) -> (index, i64) {
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %i, %sum : index, i64
  } do {
  ^bb0(%i: index, %sum: i64):
    %x = memref.alloca_scope -> i64 {
      %m = memref.alloca(%size) : memref<?xi64>
      %y = func.call @through(%m, %i) : (memref<?xi64>, index) -> i64
      memref.alloca_scope.return %y : i64
    }
    %j = arith.addi %i, %1 : index
    %next = arith.addi %sum, %x : i64
    scf.yield %j, %next : index, i64
  }
  vector.print %d#1 : i64

  %e = scf.for %i = %0 to %n step %1 iter_args(%sum = %zero) -> i64 {
    %x = func.call @scratch(%size, %i) : (index, index) -> i64
    %next = arith.addi %sum, %x : i64
    scf.yield %next : i64
  }
  vector.print %e : i64

  // CHECK-NEXT: 100000
  %kept = memref.load %outer[%0] : memref<?xi64>
  vector.print %kept : i64
  return
}
