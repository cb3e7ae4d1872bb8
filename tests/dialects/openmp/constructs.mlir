// RUN: mlir-tjit %s | FileCheck %s
// RUN: mlir-opt %s --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | env OMP_NUM_THREADS=7 mlir-tjit - | FileCheck %s
omp.declare_reduction @add : i64 init {
^bb0(%unused: i64):
  %zero = llvm.mlir.constant(0 : i64) : i64
  omp.yield(%zero : i64)
} combiner {
^bb0(%a: i64, %b: i64):
  %sum = llvm.add %a, %b : i64
  omp.yield(%sum : i64)
}

func.func @bump(%at: !llvm.ptr, %by: i64) {
  %old = llvm.load %at : !llvm.ptr -> i64
  %new = llvm.add %old, %by : i64
  llvm.store %new, %at : i64, !llvm.ptr
  return
}

func.func @show_and_clear(%at: !llvm.ptr) {
  %x = llvm.load %at : !llvm.ptr -> i64
  vector.print %x : i64
  %zero = arith.constant 0 : i64
  llvm.store %zero, %at : i64, !llvm.ptr
  return
}

func.func @main() {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %end = arith.constant 1000 : i64
  %four = arith.constant 4 : i32
  %total = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %zero, %total : i64, !llvm.ptr

  omp.parallel num_threads(%four : i32) {
    omp.critical {
      func.call @bump(%total, %one) : (!llvm.ptr, i64) -> ()
      omp.terminator
    }
    omp.barrier
    omp.single {
      omp.task {
        func.call @show_and_clear(%total) : (!llvm.ptr) -> ()
        omp.terminator
      }
      omp.taskwait
      omp.terminator
    }
    omp.terminator
  }

  omp.parallel {
    omp.wsloop reduction(@add %total -> %mine : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%one) to (%end) step (%three) {
        func.call @bump(%mine, %i) : (!llvm.ptr, i64) -> ()
        omp.yield
      }
    }
    omp.wsloop schedule(static = %three : i64) reduction(@add %total -> %mine : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%zero) to (%end) step (%one) {
        func.call @bump(%mine, %i) : (!llvm.ptr, i64) -> ()
        omp.yield
      }
    }
    omp.wsloop schedule(dynamic = %three : i64) reduction(@add %total -> %mine : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%zero) to (%end) inclusive step (%one) {
        func.call @bump(%mine, %i) : (!llvm.ptr, i64) -> ()
        omp.yield
      }
    }
    // Fewer iterations than threads.
    omp.wsloop reduction(@add %total -> %mine : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%zero) to (%one) step (%one) {
        func.call @bump(%mine, %one) : (!llvm.ptr, i64) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @show_and_clear(%total) : (!llvm.ptr) -> ()
  return
}

// CHECK: 4
// CHECK: 1166168
