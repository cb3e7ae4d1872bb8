// A rewriting is kept, so the second run needs no generator.
// RUN: rm -rf %t && mlir-tjit %s --store=%t | FileCheck %s
// RUN: mlir-tjit %s --store=%t --no-generate --stats 2>%t.stats | FileCheck %s
// RUN: grep '"misses": \?0, \?"rewritten": \?true' %t.stats
// RUN: sed 's/3, 5/3, 6/' %s | not mlir-tjit - --store=%t --no-generate 2>&1 | grep "rewritten for 'shape.const_shape' is not in"
func.func @main() {
  %shape = shape.const_shape [3, 5] : tensor<2xindex>
  %count = shape.num_elements %shape : tensor<2xindex> -> index
  vector.print %count : index
  return
}

// CHECK: 15
