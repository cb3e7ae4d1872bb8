// Slots and spills work beyond every short offset, and a frame past the limit is refused.
// RUN: mlir-tjit %s -e far -- 7 | FileCheck %s
// RUN: sed 's/3000000/2000000000/' %s | not mlir-tjit -e far -- 7 2>&1 | FileCheck %s --check-prefix=LIMIT
// CHECK: {{^}}21{{$}}
// LIMIT: {{[0-9]+:[0-9]+}}: error:
llvm.func @labs(i64) -> i64
llvm.func @far(%x: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %low = llvm.alloca %one x !llvm.array<3000000 x i8> : (i64) -> !llvm.ptr
  %small = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %high = llvm.getelementptr %low[2999001] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store volatile %x, %small : i64, !llvm.ptr
  llvm.store volatile %x, %low : i64, !llvm.ptr
  llvm.store volatile %x, %high {alignment = 1 : i64} : i64, !llvm.ptr
  %a = llvm.load volatile %low : !llvm.ptr -> i64
  %b = llvm.load volatile %high {alignment = 1 : i64} : !llvm.ptr -> i64
  %c = llvm.load volatile %small : !llvm.ptr -> i64
  %d = llvm.call @labs(%c) : (i64) -> i64
  %ab = llvm.add %a, %b : i64
  %sum = llvm.add %ab, %d : i64
  llvm.return %sum : i64
}
