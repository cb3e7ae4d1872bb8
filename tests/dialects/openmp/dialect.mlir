// What the omp dialect asks of the runtime in other ways than Clang does.
// RUN: mlir-tjit %s -e empty_loops -- 0 | FileCheck %s --check-prefix=EMPTY
// RUN: mlir-tjit %s -e ordered_blocks | xargs | FileCheck %s --check-prefix=BLOCKS
// RUN: mlir-tjit %s -e private_global | xargs | FileCheck %s --check-prefix=PRIVATE
func.func private @omp_get_thread_num() -> i32

// LLVM gives these as loops from 0 to 2^32 - 1.
// EMPTY-NOT: {{.}}
// EMPTY: {{^}}none ran
// EMPTY-NOT: {{.}}
func.func @empty_loops(%end: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  omp.parallel num_threads(%four : i32) {
    omp.wsloop {
      omp.loop_nest (%i) : i32 = (%zero) to (%end) step (%one) {
        %false = arith.constant false
        cf.assert %false, "a static loop ran"
        omp.yield
      }
    }
    omp.wsloop schedule(static = %four : i32) {
      omp.loop_nest (%i) : i32 = (%zero) to (%end) step (%one) {
        vector.print %i : i32
        omp.yield
      }
    }
    omp.wsloop ordered(0) schedule(guided) {
      omp.loop_nest (%i) : i32 = (%zero) to (%end) step (%one) {
        vector.print %i : i32
        omp.yield
      }
    }
    omp.terminator
  }
  vector.print str "none ran\n"
  return
}

// A chunk size of 1 comes with this schedule, and means nothing.
// BLOCKS: {{^}}0 0 0 1 1 2 2{{$}}
func.func @ordered_blocks() {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %seven = arith.constant 7 : i64
  %three = arith.constant 3 : i32
  omp.parallel num_threads(%three : i32) {
    omp.wsloop ordered(0) schedule(static) {
      omp.loop_nest (%i) : i64 = (%zero) to (%seven) step (%one) {
        omp.ordered.region {
          %number = func.call @omp_get_thread_num() : () -> i32
          vector.print %number : i32
          omp.terminator
        }
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

llvm.mlir.global internal @counter(100 : i32) : i32

func.func @count_and_show() {
  %global = llvm.mlir.addressof @counter : !llvm.ptr
  %mine = omp.threadprivate %global : !llvm.ptr -> !llvm.ptr
  %old = llvm.load %mine : !llvm.ptr -> i32
  %one = arith.constant 1 : i32
  %new = arith.addi %old, %one : i32
  llvm.store %new, %mine : i32, !llvm.ptr
  vector.print %new : i32
  return
}

// The first thread has the global itself. A worker starts from its first value, and keeps its copy.
// PRIVATE: {{^}}101 101 102 102 102{{$}}
func.func @private_global() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  func.call @count_and_show() : () -> ()
  affine.for %round = 0 to 2 {
    omp.parallel num_threads(%two : i32) {
      omp.masked filter(%one : i32) {
        func.call @count_and_show() : () -> ()
        omp.terminator
      }
      omp.terminator
    }
  }
  func.call @count_and_show() : () -> ()
  %global = llvm.mlir.addressof @counter : !llvm.ptr
  %value = llvm.load %global : !llvm.ptr -> i32
  vector.print %value : i32
  return
}
