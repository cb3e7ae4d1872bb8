// Where MLIR must lower a function to the llvm dialect, those with tensors stay as they are.
// RUN: rm -rf %t && mlir-tjit %s --store=%t --input=3xi32=5 | FileCheck %s
// CHECK: 3xi32=[5, 7, 5]

// The text may be as an editor on Windows saves it.
// RUN: sed '1s/^/\xef\xbb\xbf/; s/$/\r/' %s | mlir-tjit - --input=3xi32=5 | FileCheck %s

// Answers under the earlier key were bufferized, at times wrongly, and are not looked for.
// RUN: cat %t/*.tjit | grep -aq 'llvm-module [3] '
// RUN: cat %t/*.tjit | not grep -a 'module [2] '

// What the reader refuses in an op on tensors stays refused.
// RUN: sed 's|^  //BAD||' %s | not mlir-tjit - --compile-only 2>&1 | FileCheck %s --check-prefix=BAD
memref.global "private" @step : memref<i32> = dense<2>

func.func private @plus(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}

func.func private @stepped(%x: i32) -> i32 {
  %there = builtin.unrealized_conversion_cast %x : i32 to f64
  %back = builtin.unrealized_conversion_cast %there : f64 to i32
  %global = memref.get_global @step : memref<i32>
  %step = memref.load %global[] : memref<i32>
  %sum = call @plus(%back, %step) : (i32, i32) -> i32
  return %sum : i32
}

func.func @main(%t: tensor<3xi32>) -> tensor<3xi32> {
  %c1 = arith.constant 1 : index
  %x = tensor.extract %t[%c1] : tensor<3xi32>
  %y = call @stepped(%x) : (i32) -> i32
  // BAD: :[[@LINE+1]]:{{[0-9]+}}: error: 'bufferization.to_buffer' can give only a memref whose
  //BAD %m = bufferization.to_buffer %t : tensor<3xi32> to memref<3xi32, strided<[2]>>
  %new = tensor.insert %y into %t[%c1] : tensor<3xi32>
  return %new : tensor<3xi32>
}
