// Results are printed as mlir-runner prints them, even ahead of unflushed output in a pipe.
// DEFINE: %{flags} =
// DEFINE: %{compare} = mlir-runner %s %{flags} | cat > %t && mlir-tjit %s %{flags} | diff %t -
// RUN: %{compare}
// REDEFINE: %{flags} = -e negative_infinity
// RUN: %{compare}
// REDEFINE: %{flags} = --e=nan --entry-point-result f32
// RUN: %{compare}
// REDEFINE: %{flags} = -e=int -entry-point-result=i32
// RUN: %{compare}
// REDEFINE: %{flags} = -e long -entry-point-result=i64
// RUN: %{compare}
// REDEFINE: %{flags} = -e nothing -entry-point-result=void
// RUN: %{compare}

// RUN: mlir-tjit < %s | FileCheck %s --check-prefix=FLOAT
// RUN: cat %s | mlir-tjit - | FileCheck %s --check-prefix=FLOAT
// FLOAT: {{^}}4.200000e+12{{$}}

// RUN: sh -c 'mlir-tjit %s -e int --entry-point-result=exit; echo "status $?"' | FileCheck %s
// CHECK-NOT: -3
// CHECK: !status 253

llvm.func @putchar(i32) -> i32

llvm.func @main() -> f32 {
  %0 = llvm.mlir.constant(4.2e12 : f32) : f32
  llvm.return %0 : f32
}

llvm.func @negative_infinity() -> f32 {
  %0 = llvm.mlir.constant(0xff800000 : f32) : f32
  llvm.return %0 : f32
}

llvm.func @nan() -> f32 {
  %0 = llvm.mlir.constant(0xffc00000 : f32) : f32
  llvm.return %0 : f32
}

llvm.func @nothing() {
  %0 = llvm.mlir.constant(33 : i32) : i32
  %1 = llvm.call @putchar(%0) : (i32) -> i32
  llvm.return
}

llvm.func @int() -> i32 {
  llvm.call @nothing() : () -> ()
  %0 = llvm.mlir.constant(-3 : i32) : i32
  llvm.return %0 : i32
}

llvm.func @long() -> i64 {
  %0 = llvm.mlir.constant(-9223372036854775808 : i64) : i64
  llvm.return %0 : i64
}
