// Data that is too large to fill before the whole text is known to be within the limits.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines

memref.global "private" @threes : memref<40000000xi8> = dense<3>
llvm.mlir.global @small(5 : i8) : i8
llvm.mlir.global @table() : !llvm.array<100 x i8> {
  %0 = llvm.mlir.constant(dense<7> : tensor<100xi8>) : !llvm.array<100 x i8>
  llvm.return %0 : !llvm.array<100 x i8>
}

func.func @main() {
  %last = arith.constant 39999999 : index
  %threes = memref.get_global @threes : memref<40000000xi8>
  %three = memref.load %threes[%last] : memref<40000000xi8>
  // CHECK: 3
  vector.print %three : i8
  %small = llvm.mlir.addressof @small : !llvm.ptr
  %five = llvm.load %small : !llvm.ptr -> i8
  // CHECK-NEXT: 5
  vector.print %five : i8
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %seven = llvm.load %table : !llvm.ptr -> i8
  // CHECK-NEXT: 7
  vector.print %seven : i8
  %nines = llvm.mlir.constant(dense<9> : tensor<100xi8>) : !llvm.array<100 x i8>
  %nine = llvm.extractvalue %nines[99] : !llvm.array<100 x i8>
  // CHECK-NEXT: 9
  vector.print %nine : i8
  return
}
