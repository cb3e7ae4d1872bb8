// An op that the reader does not know gets MLIR's own diagnostic, at its place.
// RUN: split-file --leading-lines %s %t
// RUN: cd %t && echo verifier syntax unknown unlowered symbol \
// RUN:   | xargs -n1 not mlir-tjit 2>&1 | FileCheck %s
// RUN: not mlir-tjit fatal --target=x86_64 --compile-only 2>&1 | FileCheck %s --check-prefix=FATAL
//--- verifier
func.func @main() {
  // CHECK: verifier:[[@LINE+1]]:8: error: {{.*}}'ptr.type_offset'{{.*}}must be signless integer or index
  %0 = "ptr.type_offset"() <{elementType = i16}> : () -> f32
  return
}
//--- syntax
func.func @main() {
  // CHECK: syntax:[[@LINE+1]]:{{[0-9]+}}: error: expected ':'
  %0 = ptr.type_offset i16 i32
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
