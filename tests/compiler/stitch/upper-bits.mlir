// Extensions are dropped or fused only where the register's upper bits are known.
// The argument's upper half is set, and its low half is negative.
// RUN: mlir-tjit %s -e main -- 0x12345678fffffff0 | FileCheck %s

llvm.mlir.global internal constant @squares(dense<[0, 1, 4, 9]> : tensor<4xi32>) : !llvm.array<4 x i32>

func.func @main(%wide: i64) {
  %x = arith.trunci %wide : i64 to i32
  %byte = arith.trunci %wide : i64 to i8
  %c4 = arith.constant 4 : i32
  %c17 = arith.constant 17 : i32

  // CHECK: {{^}}4294967280{{$}}
  %truncated = arith.extui %x : i32 to i64
  vector.print %truncated : i64

  // CHECK-NEXT: {{^}}1{{$}}
  %sum = arith.addi %x, %c17 : i32
  %wrapped = arith.extui %sum : i32 to i64
  vector.print %wrapped : i64

  // CHECK-NEXT: {{^}}224{{$}}
  %twice = arith.addi %byte, %byte : i8
  %narrow = arith.extui %twice : i8 to i64
  vector.print %narrow : i64

  // CHECK-NEXT: {{^}}-32{{$}}
  %mask = arith.constant -32 : i32
  %masked = arith.andi %x, %mask : i32
  %signed = arith.extsi %masked : i32 to i64
  vector.print %signed : i64

  // CHECK-NEXT: {{^}}496{{$}}
  %ninth_bit = arith.constant 511 : i32
  %spread = arith.extsi %byte : i8 to i32
  %kept = arith.andi %spread, %ninth_bit : i32
  vector.print %kept : i32

  // CHECK-NEXT: {{^}}-268435441{{$}}
  %shifted = arith.shrui %x, %c4 : i32
  %mixed = arith.xori %x, %shifted : i32
  vector.print %mixed : i32

  // An index of -1, from the end.
  // CHECK-NEXT: {{^}}9{{$}}
  %table = llvm.mlir.addressof @squares : !llvm.ptr
  %end = llvm.getelementptr %table[%c4] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %index = arith.shrsi %x, %c4 : i32
  %at = llvm.getelementptr %end[%index] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %square = llvm.load %at : !llvm.ptr -> i32
  vector.print %square : i32
  return
}
