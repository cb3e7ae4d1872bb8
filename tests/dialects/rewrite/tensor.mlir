// After bufferization a large op is still a kernel, and small ones are loops.
// RUN: rm -rf %t && mlir-tjit %s --store=%t --stats 2>%t.stats | FileCheck %s
// RUN: grep '"misses": \?2, \?"rewritten": \?true' %t.stats
// The text may be as an editor on Windows saves it.
// RUN: sed '1s/^/\xef\xbb\xbf/; s/$/\r/' %s | mlir-tjit - --store=%t | FileCheck %s
func.func @main() {
  %zero = arith.constant 0.0 : f32
  %last = arith.constant 39 : index
  %a = tensor.generate {
  ^bb0(%i: index, %j: index):
    %sum = arith.addi %i, %j : index
    %int = arith.index_cast %sum : index to i32
    %x = arith.sitofp %int : i32 to f32
    tensor.yield %x : f32
  } : tensor<40x40xf32>
  %empty = tensor.empty() : tensor<40x40xf32>
  %c = linalg.fill ins(%zero : f32) outs(%empty : tensor<40x40xf32>) -> tensor<40x40xf32>
  %d = linalg.matmul ins(%a, %a : tensor<40x40xf32>, tensor<40x40xf32>)
                     outs(%c : tensor<40x40xf32>) -> tensor<40x40xf32>
  %e = arith.addf %d, %a : tensor<40x40xf32>
  %x = tensor.extract %e[%last, %last] : tensor<40x40xf32>
  vector.print %x : f32
  return
}

// CHECK: 142298
