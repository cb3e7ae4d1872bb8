// Tensors at an entry point: unsigned, unranked, repeated, and mapped from a file.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{run} = mlir-tjit %s --no-generate
// DEFINE: %{bounded} = %S/../../compiler/read/Inputs/bounded --any-time

// RUN: %{run} -e reverse --input=3xui8=1,128,255 --output=r.npy && %{run} -e reverse --input=r.npy \
// RUN:   | FileCheck %s --check-prefix=UNSIGNED
// RUN: not %{run} -e reverse --input=3xi16=1,2,256 2>&1 | FileCheck %s --check-prefix=RANGE
// UNSIGNED: 3xui8=[1, 128, 255]
// RANGE: cannot hold the 256
func.func @reverse(%t: tensor<?xui8>) -> tensor<?xui8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : tensor<?xui8>
  %last = arith.subi %n, %c1 : index
  %r = tensor.generate %n {
  ^bb0(%i: index):
    %j = arith.subi %last, %i : index
    %x = tensor.extract %t[%j] : tensor<?xui8>
    tensor.yield %x : ui8
  } : tensor<?xui8>
  return %r : tensor<?xui8>
}

// RUN: %{run} -e twice --input=2x1xf32=1,2 --output | FileCheck %s --check-prefix=UNRANKED
// RUN: %{run} -e twice --input=f32=4 --expect=f32=8 --expect=f32=4
// RUN: %{run} -e twice -o twice && %run ./twice --input=2x1xf32=1,2 | FileCheck %s --check-prefix=UNRANKED
// UNRANKED: 2x1xf32=
// UNRANKED-NEXT: {{\[\[}}2],
// UNRANKED-NEXT: [4]]
// UNRANKED-NEXT: 2x1xf32=
// UNRANKED-NEXT: {{\[\[}}1],
// Results of 8 MB a call would pass the bound if they were kept.
// RUN: %{bounded} %{run} -e twice --input=1000x1000xf32=1 --benchmark=40 \
// RUN:   --expect=1000x1000xf32=2 --expect=1000x1000xf32=1
func.func @twice(%t: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  %sum = arith.addf %t, %t : tensor<*xf32>
  return %sum, %t : tensor<*xf32>, tensor<*xf32>
}

// Each timed call starts from the same input, though the result is that input's own memory.
// RUN: %{run} -e bump --input=1,2 --benchmark=5 --expect=2,4
func.func @bump(%t: tensor<2xi32> {bufferization.writable = true}) -> tensor<2xi32> {
  %sum = arith.addi %t, %t : tensor<2xi32>
  return %sum : tensor<2xi32>
}

// The file has 4 GiB, nearly all of it a hole. A write to its memory does not reach it.
// RUN: /usr/bin/python3 -c 'import numpy; numpy.lib.format.open_memmap("big.npy", "w+", "u4", (1 << 30,))[-1] = 7'
// RUN: %{bounded} %{run} -e peek --input=big.npy --input=big.npy --expect=14
// RUN: %{bounded} %{run} -e peek --input=big.npy --input=big.npy --expect=14 && rm big.npy
func.func @peek(%t: tensor<?xi32>, %m: memref<?xi32>) -> i32 {
  %last = arith.constant 1073741823 : index
  %old = memref.load %m[%last] : memref<?xi32>
  %changed = arith.muli %old, %old : i32
  memref.store %changed, %m[%last] : memref<?xi32>
  %x = tensor.extract %t[%last] : tensor<?xi32>
  %sum = arith.addi %x, %old : i32
  return %sum : i32
}
