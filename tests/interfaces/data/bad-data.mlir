// Data that does not suit the entry point is refused before anything runs.
// RUN: not mlir-tjit %s 2> %t
// RUN: not mlir-tjit %s --input=3x2xi8=1 --input=1 2>> %t
// RUN: not mlir-tjit %s --input=2x3xf32=1.5 --input=1 2>> %t
// RUN: not mlir-tjit %s --input=2x3xi32=200 --input=1 2>> %t
// RUN: not mlir-tjit %s --input=2x3xi8=1,2 --input=1 2>> %t
// RUN: not mlir-tjit %s --input=2x3xi8=1x --input=1 2>> %t
// RUN: not mlir-tjit %s --input=7 --input=1 2>> %t
// RUN: not mlir-tjit %s --input=9999999999x9999999999xi8 --input=1 2>> %t
// RUN: not mlir-tjit %s --input=%t.absent.npy --input=1 2>> %t
// RUN: not mlir-tjit %s --input=2x3xi8 --input=1 --expect=1 --expect=2 2>> %t
// RUN: not mlir-tjit %s --input=2x3xi8 --input=1 --output=arg2:- 2>> %t
// RUN: not mlir-tjit %s --input=2x3xi8 --input=1 --expect=6xi8 2>> %t
// RUN: not mlir-tjit %s --atol=-1 2>> %t
// RUN: not mlir-tjit %s --benchmark=0 2>> %t
// RUN: not mlir-tjit %s --input 2>> %t
// RUN: not mlir-tjit %s -e c_main --input=1 2>> %t
// RUN: FileCheck %s < %t
// CHECK: bad-data.mlir:[[@LINE+16]]:1: error: '@main' takes 2 arguments, and has 0 from --input and 0 after '--'
// CHECK: error: argument 1 of '@main' must be ?x3xi8, and '3x2xi8=1' is 3x2xi8
// CHECK: error: '2x3xf32=1.5' is 2x3xf32, and 2x3xi8 is needed, which cannot hold the 1.5 at [0, 0] exactly
// CHECK: error: '2x3xi32=200' is 2x3xi32, and 2x3xi8 is needed, which cannot hold the 200
// CHECK: error: '2x3xi8=1,2' has 2 values, and 2x3xi8 has 6
// CHECK: error: '2x3xi8=1x': '1x' is not an i8
// CHECK: error: '7' does not give every size and a type
// CHECK: error: an array of 9999999999x9999999999xi8 is too large
// CHECK: error: cannot open '{{.*}}absent.npy'
// CHECK: error: '@main' has 1 output, too few for 2 of --expect
// CHECK: error: 'arg2:-': '@main' has no such --input
// CHECK: error: the output of '@main' is 2x3xi8, and the expected '6xi8' is 6xi8
// CHECK: error: '-1' is not a tolerance
// CHECK: error: '--benchmark=0': give a count from 1
// CHECK: error: '--input' needs a value
// CHECK: error: '@c_main' takes argc and argv, not --input
func.func @main(%a: memref<?x3xi8>, %n: i32) {
  %no = arith.constant false
  cf.assert %no, "it ran"
  return
}

llvm.func @c_main(%argc: i32, %argv: !llvm.ptr) -> i32 {
  llvm.return %argc : i32
}
