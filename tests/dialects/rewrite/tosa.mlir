// A rewriting is kept, so the second run needs no generator.
// RUN: rm -rf %t && mlir-tjit %s --store=%t | FileCheck %s
// RUN: mlir-tjit %s --store=%t --no-generate --stats 2>%t.stats | FileCheck %s
// RUN: grep '"misses": \?0, \?"rewritten": \?true' %t.stats
// RUN: sed 's/5\.0/6.0/' %s | not mlir-tjit - --store=%t --no-generate 2>&1 | grep "rewritten for 'tosa.const' is not in"
func.func private @printMemrefF32(tensor<*xf32>)

func.func @main() {
  %a = "tosa.const"() {values = dense<[[1.0, -2.0], [3.0, 5.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %b = tosa.abs %a : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %c = tosa.reduce_sum %b {axis = 1 : i32} : (tensor<2x2xf32>) -> tensor<2x1xf32>
  %shape = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %d = tosa.reshape %c, %shape : (tensor<2x1xf32>, !tosa.shape<1>) -> tensor<2xf32>
  %any = tensor.cast %d : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}

// CHECK: [3,  8]
