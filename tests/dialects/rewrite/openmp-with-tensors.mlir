// Threads share a tensor that none of them can change, and their own are freed.
// RUN: cat %S/Inputs/rows.mlir %s > %t.mlir
// RUN: env MALLOC_MMAP_THRESHOLD_=65536 mlir-tjit %t.mlir | FileCheck %s
// RUN: env MALLOC_MMAP_THRESHOLD_=65536 mlir-tjit %t.mlir -o %t.exe && %run %t.exe | FileCheck %s
// CHECK: ( 1, 36, 7, 3 )
// CHECK-NEXT: leaks: 0
memref.global "private" @threads : memref<i32> = dense<0>

omp.declare_reduction @sum : i32 init {
^bb0(%unused: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %c = llvm.add %a, %b : i32
  omp.yield(%c : i32)
}

func.func private @work() -> vector<4xi32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %eight = arith.constant 8 : i32
  %end = arith.constant 32767 : index
  %ones = call @count_from(%one) : (i32) -> !row
  %total = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %zero, %total : i32, !llvm.ptr
  %from_task = memref.alloca() : memref<i32>
  %threads = memref.get_global @threads : memref<i32>
  linalg.fill ins(%zero : i32) outs(%threads : memref<i32>)

  omp.parallel num_threads(%three : i32) {
    %counter = memref.get_global @threads : memref<i32>
    %old = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
    // Each thread has its own, from before the loop to after it.
    %own = tensor.insert %zero into %ones[%end] : !row
    omp.wsloop reduction(@sum %total -> %part : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%zero) to (%eight) step (%one) {
        %at = arith.index_cast %i : i32 to index
        %x = tensor.extract %own[%at] : !row
        %sum = llvm.load %part : !llvm.ptr -> i32
        %more = arith.addi %sum, %x : i32
        llvm.store %more, %part : i32, !llvm.ptr
        omp.yield
      }
    }
    omp.single nowait {
      %seven = arith.constant 32774 : i32
      %first = tensor.insert %seven into %own[%end] : !row
      cf.br ^next(%first : !row)
    ^next(%passed: !row):
      // It may run after the region that made its tensor has ended.
      omp.task {
        %x = func.call @last(%passed) : (!row) -> i32
        memref.store %x, %from_task[] : memref<i32>
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }

  %x0 = call @last(%ones) : (!row) -> i32
  %x1 = llvm.load %total : !llvm.ptr -> i32
  %x2 = memref.load %from_task[] : memref<i32>
  %x3 = memref.load %threads[] : memref<i32>
  %answer = vector.from_elements %x0, %x1, %x2, %x3 : vector<4xi32>
  return %answer : vector<4xi32>
}
