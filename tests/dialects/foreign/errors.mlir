// An op that the reader does not know gets MLIR's own diagnostic, at its place.
// RUN: split-file --leading-lines %s %t
// RUN: cd %t && echo sizes window operand syntax unknown unlowered symbol \
// RUN:   | xargs -n1 not mlir-tjit 2>&1 | FileCheck %s
// RUN: not mlir-tjit fatal --target=x86_64 --compile-only 2>&1 | FileCheck %s --check-prefix=FATAL
//--- sizes
func.func @main(%a: memref<2x3xf32>, %b: memref<4x2xf32>, %c: memref<2x2xf32>) {
  // CHECK: sizes:[[@LINE+1]]:3: error: 'linalg.matmul' op inferred input/output operand #1 has shape's dimension #0 to be 3, but found 4
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<4x2xf32>) outs(%c : memref<2x2xf32>)
  return
}
//--- window
func.func @main(%in: memref<4xf32>, %filter: memref<3xf32>, %out: memref<3xf32>) {
  // CHECK: window:[[@LINE+1]]:3: error: 'linalg.conv_1d' op inferred {{.*}} greater than or equal to 5, but found 4
  linalg.conv_1d ins(%in, %filter : memref<4xf32>, memref<3xf32>) outs(%out : memref<3xf32>)
  return
}
//--- operand
func.func @main(%x: f32, %m: memref<8xf32>) {
  // CHECK: operand:[[@LINE+1]]:34: error: use of value '%m' expects different type
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  return
}
//--- syntax
func.func @main(%x: f32, %m: memref<8xf32>) {
  // CHECK: syntax:[[@LINE+1]]:{{[0-9]+}}: error: expected ':'
  linalg.fill ins(%x f32) outs(%m : memref<8xf32>)
  return
}
//--- unknown
func.func @main() {
  // CHECK: unknown:[[@LINE+1]]:3: error: Dialect `mine' not found for custom op 'mine.op'
  mine.op
  return
}
//--- unlowered
func.func @main() {
  // CHECK: unlowered:[[@LINE+1]]:8: error: 'emitc.constant' cannot be lowered by MLIR's own passes
  %0 = "emitc.constant"() {value = 1 : i32} : () -> i32
  vector.print %0 : i32
  return
}
//--- fatal
func.func @main() {
  // LLVM ends the generator's process over this one.
  // FATAL: fatal:[[@LINE+1]]:8: error: cannot generate 'llvm.call_intrinsic': Cannot select
  %0 = llvm.call_intrinsic "llvm.nvvm.read.ptx.sreg.tid.x"() : () -> i32
  vector.print %0 : i32
  return
}
//--- symbol
// An error after rewriting is still shown in the program's own text.
// CHECK: symbol:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}absent
// CHECK-NEXT: @absent(
func.func private @absent(tensor<1xf32>)
func.func @main() {
  %t = arith.constant dense<1.0> : tensor<1xf32>
  call @absent(%t) : (tensor<1xf32>) -> ()
  return
}
