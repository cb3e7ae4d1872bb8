// Zeros take no memory while reading: any other value of this size would be refused. The error at
// the end keeps the test from mapping them.
// RUN: not mlir-tjit %s 2>&1 | FileCheck %s
llvm.mlir.global @bytes(dense<0> : tensor<5000000000xi8>) : !llvm.array<5000000000 x i8>
llvm.mlir.global @reals() : !llvm.array<1000000000 x f64> {
  %0 = llvm.mlir.constant(dense<0.000000e+00> : tensor<1000000000xf64>) : !llvm.array<1000000000 x f64>
  llvm.return %0 : !llvm.array<1000000000 x f64>
}
// CHECK: :[[@LINE+1]]:{{.*}} @bytes is already declared
llvm.func @bytes()
