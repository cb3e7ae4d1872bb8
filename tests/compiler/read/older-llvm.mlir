// The llvm dialect as MLIR 15 and 16 wrote it, with typed pointers. mlir-opt-16 accepts this file.
// RUN: mlir-tjit %s --no-generate | FileCheck %s
// CHECK: 7 9 12 60 10 1
llvm.mlir.global internal constant @format("%d %d %d %d %d %d\0A\00")
llvm.mlir.global internal @started(0 : i32) : i32
llvm.func @printf(!llvm.ptr<i8>, ...) -> i32
llvm.mlir.global_ctors {ctors = [@start], priorities = [0 : i32]}

llvm.func @start() {
  %address = llvm.mlir.addressof @started : !llvm.ptr<i32>
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.store %one, %address : !llvm.ptr<i32>
  llvm.return
}

llvm.func @twice(%x: i32) -> i32 {
  %sum = llvm.add %x, %x : i32
  llvm.return %sum : i32
}

llvm.func @main() {
  %false = llvm.mlir.constant(false) : i1
  %two = llvm.mlir.constant(2 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %pairs = llvm.alloca %two x !llvm.struct<(i64, i32)> : (i32) -> !llvm.ptr<struct<(i64, i32)>>
  %copy = "llvm.alloca"(%two) : (i32) -> !llvm.ptr<i32>
  llvm.intr.lifetime.start 8, %copy : !llvm.ptr<i32>
  %field = llvm.getelementptr %pairs[1, 1] : (!llvm.ptr<struct<(i64, i32)>>) -> !llvm.ptr<i32>
  llvm.store %seven, %field : !llvm.ptr<i32>
  %old = llvm.atomicrmw add %field, %two acq_rel : i32
  %four = llvm.mlir.constant(4 : i64) : i64
  "llvm.intr.memcpy"(%copy, %field, %four, %false) : (!llvm.ptr<i32>, !llvm.ptr<i32>, i64, i1) -> ()
  %new = llvm.load %copy : !llvm.ptr<i32>

  %null = llvm.mlir.null : !llvm.ptr<array<3 x i32>>
  %next = "llvm.getelementptr"(%null) {rawConstantIndices = array<i32: 1>}
    : (!llvm.ptr<array<3 x i32>>) -> !llvm.ptr<array<3 x i32>>
  %size = llvm.ptrtoint %next : !llvm.ptr<array<3 x i32>> to i32
  %zeros = "llvm.intr.ctlz"(%two, %false) : (i32, i1) -> i32
  %callee = llvm.mlir.addressof @twice : !llvm.ptr<func<i32 (i32)>>
  %doubled = llvm.call %callee(%zeros) : (i32) -> i32
  %swap = llvm.cmpxchg %field, %new, %seven acq_rel monotonic : i32
  %seen = llvm.extractvalue %swap[0] : !llvm.struct<(i32, i1)>
  %flag = llvm.mlir.addressof @started : !llvm.ptr<i32>
  %started = llvm.load %flag : !llvm.ptr<i32>
  %ten = llvm.add %seen, %started : i32

  %text = llvm.mlir.addressof @format : !llvm.ptr<array<19 x i8>>
  %first = llvm.getelementptr %text[0, 0] : (!llvm.ptr<array<19 x i8>>) -> !llvm.ptr<i8>
  %count = llvm.call @printf(%first, %old, %new, %size, %doubled, %ten, %started)
    : (!llvm.ptr<i8>, i32, i32, i32, i32, i32, i32) -> i32
  llvm.return
}
