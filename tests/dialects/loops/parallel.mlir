// Parallel loops run their dimensions first to last, and reduce in that order.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --mlir-print-op-generic | mlir-tjit --no-generate | FileCheck %s --match-full-lines
func.func @loops(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c10 = arith.constant 10 : index
  %r:2 = scf.parallel (%i, %j) = (%c1, %c0) to (%n, %n) step (%c1, %c2) init (%c0, %c1) -> (index, index) {
    %sum = arith.addi %i, %j : index
    scf.reduce(%sum, %i : index, index) {
    ^bb0(%digits: index, %digit: index):
      %shifted = arith.muli %digits, %c10 : index
      %next = arith.addi %shifted, %digit : index
      scf.reduce.return %next : index
    }, {
    ^bb0(%a: index, %b: index):
      %product = arith.muli %a, %b : index
      scf.reduce.return %product : index
    }
  }
  vector.print %r#0 : index
  vector.print %r#1 : index
  scf.forall (%i, %j) = (1, %c2) to (%n, 5) step (2, %c2) {
    %both = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
    vector.print %both : index
  }
  scf.forall (%i) in (2) {
    vector.print %i : index
    scf.forall.in_parallel {
    }
  }
  %s:4 = affine.parallel (%i, %j) = (max(0, symbol(%n) - 3), 0) to (4, min(symbol(%n), 3)) step (1, 2)
      reduce ("addf", "maximumf", "andi", "muli") -> (f32, f32, i8, i8) {
    %k = affine.apply affine_map<(i, j) -> (i - 2 * j + 7)>(%i, %j)
    %int = arith.index_cast %k : index to i8
    %float = arith.sitofp %int : i8 to f32
    affine.yield %float, %float, %int, %int : f32, f32, i8, i8
  }
  vector.print %s#0 : f32
  vector.print %s#1 : f32
  vector.print %s#2 : i8
  vector.print %s#3 : i8
  return
}

func.func @main() {
  %none = arith.constant 0 : index
  %some = arith.constant 4 : index
  call @loops(%none) : (index) -> ()
  call @loops(%some) : (index) -> ()
  return
}

// CHECK:      0
// CHECK-NEXT: 1
// CHECK-NEXT: 0
// CHECK-NEXT: 1
// CHECK-NEXT: 0
// CHECK-NEXT: -inf
// CHECK-NEXT: -1
// CHECK-NEXT: 1
// CHECK-NEXT: 132435
// CHECK-NEXT: 36
// CHECK-NEXT: 12
// CHECK-NEXT: 14
// CHECK-NEXT: 32
// CHECK-NEXT: 34
// CHECK-NEXT: 0
// CHECK-NEXT: 1
// CHECK-NEXT: 42
// CHECK-NEXT: 10
// CHECK-NEXT: 0
// CHECK-NEXT: -128
