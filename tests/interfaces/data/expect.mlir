// --expect passes within |value - expected| <= atol + rtol * |expected|.
// RUN: mlir-tjit %s --input=4xf32=1,nan,inf,100 --expect=4xf64=1.00005,nan,inf,100.005 | count 0
// RUN: mlir-tjit %s --input=4xf32=100 --expect=101 --rtol=0.01
// RUN: mlir-tjit %s --input=4xf32=100 --expect=101 --atol=1
// RUN: not mlir-tjit %s --input=4xf32=100 --expect=101 --atol=0.5 --rtol=0.004
// RUN: not mlir-tjit %s --input=4xf32=nan --expect=1 --atol=1e30
// RUN: not mlir-tjit %s --input=4xf32=inf --expect=-inf
// RUN: not mlir-tjit %s --input=4xf32=1,2,3,4 --expect=1,2.5,3,5 2>&1 | FileCheck %s
// CHECK: error: 2 of 4 elements differ from '1,2.5,3,5' by more than --atol=1e-05 --rtol=0.0001; the first, at [1], is 2 and should be 2.5
// RUN: not mlir-tjit %s --input=4xf32 --expect=5xf32 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: error: the output of '@main' is 4xf32, and the expected '5xf32' is 5xf32
func.func @main(%a: memref<?xf32>) -> memref<?xf32> {
  return %a : memref<?xf32>
}

// Integers are exact, beyond a double's precision.
// RUN: mlir-tjit %s -e integer --input=9007199254740993 --expect=9007199254740993
// RUN: not mlir-tjit %s -e integer --input=9007199254740993 --expect=9007199254740992
func.func @integer(%a: i64) -> i64 {
  return %a : i64
}
