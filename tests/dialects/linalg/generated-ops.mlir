// An op that is not built in may be in a body, also in one that the syntax leaves out.
// RUN: mlir-tjit %s --stats 2>%t | FileCheck %s
// RUN: grep '"rewritten": false' %t
!c = complex<f16>
func.func @main() {
  %one = arith.constant 1 : index
  %six = complex.constant [6.0 : f16, 8.0 : f16] : !c
  %two = complex.constant [2.0 : f16, 0.0 : f16] : !c
  %a = tensor.splat %six : tensor<40x!c>
  %b = tensor.splat %two : tensor<40x!c>
  %halves = linalg.div ins(%a, %b : tensor<40x!c>, tensor<40x!c>) outs(%a : tensor<40x!c>)
    -> tensor<40x!c>
  %floats = tensor.empty() : tensor<40xf16>
  %lengths = linalg.map { complex.abs } ins(%halves : tensor<40x!c>) outs(%floats : tensor<40xf16>)
  %ints = tensor.empty() : tensor<40xi32>
  %sums = linalg.map ins(%lengths : tensor<40xf16>) outs(%ints : tensor<40xi32>) (%x: f16, %old: i32) {
    %size = ptr.type_offset i64 : i32
    %whole = arith.fptosi %x : f16 to i32
    %sum = arith.addi %whole, %size : i32
    linalg.yield %sum : i32
  }
  %sum = tensor.extract %sums[%one] : tensor<40xi32>
  vector.print %sum : i32
  // CHECK: 13
  %sizes = linalg.map { ptr.type_offset {elementType = i16} } outs(%ints : tensor<40xi32>)
  %size = tensor.extract %sizes[%one] : tensor<40xi32>
  vector.print %size : i32
  // CHECK-NEXT: 2
  return
}
