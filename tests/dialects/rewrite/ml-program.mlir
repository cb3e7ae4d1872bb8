// Globals of ml_program. A tensor that was loaded keeps its value after a store.
// RUN: mlir-tjit %s | FileCheck %s
// CHECK: {{^7$}}
// CHECK-NEXT: 21
// CHECK-NEXT: 63
// CHECK-NEXT: 2.5
ml_program.global private mutable @global_seed(dense<7> : tensor<i64>) : tensor<i64>
ml_program.global private @table(dense<[1.5, 2.5, 4.0]> : tensor<3xf32>) : tensor<3xf32>
func.func @next() -> i64 {
  %0 = ml_program.global_load @global_seed : tensor<i64>
  %e = tensor.extract %0[] : tensor<i64>
  %k = arith.constant 3 : i64
  %1 = arith.muli %e, %k : i64
  %i = tensor.insert %1 into %0[] : tensor<i64>
  ml_program.global_store @global_seed = %i : tensor<i64>
  %old = tensor.extract %0[] : tensor<i64>
  vector.print %old : i64
  return %1 : i64
}
func.func @main() {
  %a = call @next() : () -> i64
  %b = call @next() : () -> i64
  vector.print %b : i64
  %t = ml_program.global_load_const @table : tensor<3xf32>
  %c1 = arith.constant 1 : index
  %x = tensor.extract %t[%c1] : tensor<3xf32>
  vector.print %x : f32
  return
}
