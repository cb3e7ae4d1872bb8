// A body that calls the program's own function cannot be a kernel, so it becomes loops.
// RUN: mlir-tjit %s | FileCheck %s
// Without linalg.index, that needs no rewriting.
// RUN: sed 's/linalg.index 0/arith.constant 7/' %s | mlir-tjit - --stats 2>%t | grep -cx 7 | grep -x 2
// RUN: grep '"rewritten": false' %t
func.func @report(%i: index) {
  vector.print %i : index
  return
}

func.func @main() {
  %n = arith.constant 2 : index
  %m = memref.alloc(%n) : memref<?xindex>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%m : memref<?xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    func.call @report(%i) : (index) -> ()
    linalg.yield %i : index
  }
  return
}

// CHECK: 0
// CHECK: 1
