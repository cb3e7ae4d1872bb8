// An f80 takes two words as a number, and ten bytes as an element.
// RUN: mlir-opt --emit-bytecode %s -o %t
// RUN: mlir-tjit %t --no-generate | FileCheck %s --match-full-lines
llvm.mlir.global constant @table(dense<[1.0, -3.0]> : tensor<2xf80>) : !llvm.array<2 x f80>

func.func @print_parts(%x: f80) {
  %bits = arith.bitcast %x : f80 to i80
  %64 = arith.constant 64 : i80
  %shifted = arith.shrui %bits, %64 : i80
  %exponent = arith.trunci %shifted : i80 to i32
  %significand = arith.trunci %bits : i80 to i64
  vector.print %exponent : i32
  vector.print %significand : i64
  return
}

func.func @main() {
  // CHECK: 16383
  // CHECK-NEXT: -9223372036854775807
  %next_after_one = arith.constant 0x3FFF8000000000000001 : f80
  call @print_parts(%next_after_one) : (f80) -> ()
  // CHECK-NEXT: 49152
  // CHECK-NEXT: -4611686018427387904
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %at = llvm.getelementptr %table[1] : (!llvm.ptr) -> !llvm.ptr, f80
  %second = llvm.load %at : !llvm.ptr -> f80
  call @print_parts(%second) : (f80) -> ()
  return
}
