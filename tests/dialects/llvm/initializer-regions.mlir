// In an initializer, a later insertion hides an earlier one, and any op may take a table apart.
// RUN: cat %S/Inputs/print.mlir %s | mlir-tjit --no-generate | FileCheck --match-full-lines %s
// RUN: cat %S/Inputs/print.mlir %s | mlir-opt --mlir-print-op-generic \
// RUN:   | mlir-tjit --no-generate | FileCheck --match-full-lines %s

!pair = !llvm.struct<(ptr, array<3 x i32>)>

llvm.mlir.global internal @rows(dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>)
  : !llvm.array<2 x vector<3xi32>>
llvm.mlir.global internal @listed([7 : i32, 2.5 : f64]) : !llvm.struct<(i32, f64)>

llvm.mlir.global internal constant @table() : !llvm.array<2 x !pair> {
  %address = llvm.mlir.addressof @rows : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %numbers = llvm.mlir.constant(dense<[10, 20, 30]> : tensor<3xi32>) : !llvm.array<3 x i32>
  %empty = llvm.mlir.zero : !pair
  %half = llvm.insertvalue %address, %empty[0] : !pair
  %pair = llvm.insertvalue %numbers, %half[1] : !pair
  %last = llvm.extractvalue %pair[1, 2] : !pair
  %0 = llvm.mlir.poison : !llvm.array<2 x !pair>
  %1 = llvm.insertvalue %pair, %0[0] : !llvm.array<2 x !pair>
  %2 = llvm.insertvalue %pair, %1[1] : !llvm.array<2 x !pair>
  %3 = llvm.insertvalue %null, %2[0, 0] : !llvm.array<2 x !pair>
  %4 = llvm.insertvalue %last, %3[0, 1, 0] : !llvm.array<2 x !pair>
  llvm.return %4 : !llvm.array<2 x !pair>
}

llvm.func @main() {
  %address = llvm.mlir.addressof @table : !llvm.ptr
  %table = llvm.load %address : !llvm.ptr -> !llvm.array<2 x !pair>
  %null = llvm.extractvalue %table[0, 0] : !llvm.array<2 x !pair>
  %bits = llvm.ptrtoint %null : !llvm.ptr to i64
  // CHECK: 0
  llvm.call @print(%bits) : (i64) -> ()
  %replaced = llvm.extractvalue %table[0, 1, 0] : !llvm.array<2 x !pair>
  // CHECK-NEXT: 30
  llvm.call @print_i32(%replaced) : (i32) -> ()
  %kept = llvm.extractvalue %table[1, 1, 0] : !llvm.array<2 x !pair>
  // CHECK-NEXT: 10
  llvm.call @print_i32(%kept) : (i32) -> ()

  // Each row is padded to four lanes.
  %rows = llvm.extractvalue %table[1, 0] : !llvm.array<2 x !pair>
  %lane_address = llvm.getelementptr %rows[5] : (!llvm.ptr) -> !llvm.ptr, i32
  %lane = llvm.load %lane_address : !llvm.ptr -> i32
  // CHECK-NEXT: 5
  llvm.call @print_i32(%lane) : (i32) -> ()
  %listed = llvm.mlir.addressof @listed : !llvm.ptr
  %real_address = llvm.getelementptr %listed[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, f64)>
  %real = llvm.load %real_address : !llvm.ptr -> f64
  // CHECK-NEXT: 2.5
  llvm.call @print_f64(%real) : (f64) -> ()
  llvm.return
}
