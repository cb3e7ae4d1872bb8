// The op's own function is named, even after inlining. AArch64's division gives 0 and goes on.
// REQUIRES: x86_64
// RUN: ended-by mlir-tjit %s -O0 -- 0 | FileCheck %s -DMORE=
// RUN: ended-by mlir-tjit %s -O1 -- 0 | FileCheck %s "-DMORE=, inlined into '@main'"
func.func private @share(%total: i32, %ways: i32) -> i32 attributes {llvm.emit_c_interface} {
  // CHECK: division.mlir:[[@LINE+2]]:{{[0-9]+}}: error: division by zero or overflow in '@share'[[MORE]]{{$}}
  // CHECK: ended by SIGFPE
  %each = arith.divsi %total, %ways : i32
  return %each : i32
}

func.func @main(%ways: i32) -> i32 {
  %total = arith.constant 12 : i32
  %each = call @share(%total, %ways) : (i32, i32) -> i32
  return %each : i32
}
