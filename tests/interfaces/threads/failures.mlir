// A trip that faults or stops is reported once, at its op, whichever thread it is on.
// RUN: ended-by mlir-tjit %s --threads=4 -e faults -- 4000000000 | FileCheck %s --check-prefix=FAULT
// RUN: ended-by mlir-tjit %s --threads=4 -e faults --check -- 4000000000 | FileCheck %s --check-prefix=BOUNDS
// RUN: ended-by mlir-tjit %s --threads=4 -e stops -- 5 | FileCheck %s --check-prefix=STOP
// RUN: mlir-tjit %s --threads=4 --compile-only --dump=ir | FileCheck %s --check-prefix=IR
// IR: func @faults{{.*}}.parallel
// IR: func @stops{{.*}}.parallel

// Only the second half goes wrong.
func.func @faults(%far: index) {
  %all = memref.alloc() : memref<4000000xindex>
  affine.parallel (%i) = (0) to (4000000) {
    %half = affine.apply affine_map<(i) -> (i floordiv 2000000)>(%i)
    %skip = arith.muli %half, %far : index
    %at = arith.addi %i, %skip : index
    // FAULT: failures.mlir:[[@LINE+2]]:5: error: bad memory access {{.*}}in '@faults'
    // BOUNDS: failures.mlir:[[@LINE+1]]:5: error: 'memref.store' has the index 4002000000,
    memref.store %i, %all[%at] : memref<4000000xindex>
  }
  return
}

func.func @stops(%size: index) -> tensor<400000xf32> {
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty() : tensor<400000xf32>
  %all = scf.forall (%i) = (0) to (400000) step (4) shared_outs(%out = %empty) -> tensor<400000xf32> {
    %some = tensor.splat %one[%size] : tensor<?xf32>
    // STOP: failures.mlir:[[@LINE+2]]:13: error: 'tensor.cast' has sizes that disagree: 4 and 5
    // STOP-NEXT: ended by status 1
    %four = tensor.cast %some : tensor<?xf32> to tensor<4xf32>
    %sines = math.sin %four : tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sines into %out[%i] [4] [1] : tensor<4xf32> into tensor<400000xf32>
    }
  }
  return %all : tensor<400000xf32>
}
