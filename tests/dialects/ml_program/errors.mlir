// RUN: /usr/bin/python3 %S/../../compiler/read/Inputs/errors.py %s
// -----
// whole
   ml_program.global private @g : i32
// ^ 'ml_program.global' needs an initial value, unless it is mutable
// -----
// whole
   ml_program.global @g(1 : i32) : i32
//                   ^ expected 'public', 'private' or 'nested'
// -----
// whole
   ml_program.global private @g(dense<1> : tensor<3xi32>) : tensor<4xi32>
// ^ 'ml_program.global' needs an initial value of type tensor<4xi32> with every size known
// -----
// whole
   ml_program.global private @g(#ml_program.extern : tensor<?xi32>) : tensor<?xi32>
// ^ 'ml_program.global' needs an initial value of type tensor<?xi32> with every size known
// -----
// whole
ml_program.global private @g(1 : i32) : i32
func.func @main(%x: i32) {
   ml_program.global_store @g = %x : i32
// ^ @g is stored to, but is not mutable
  return
}
// -----
func.func @main() {
  %x = ml_program.global_load_const @g : i32
  return
}
   ml_program.global private mutable @g(1 : i32) : i32
// ^ @g is loaded as a constant, but is mutable
// -----
// whole
ml_program.global private mutable @g : tensor<?xi32>
func.func @main() {
  %x = ml_program.global_load @g : tensor<?x?xi32>
//     ^ @g is used as tensor<?x?xi32>, but declared as tensor<?xi32>
  return
}
// -----
// whole
memref.global @g : memref<i32> = dense<1>
func.func @main() {
  %x = ml_program.global_load @g : memref<i32>
//     ^ 'ml_program.global_load' needs an 'ml_program.global'
  return
}
// -----
  %x = ml_program.global_load @g : i32
//     ^ @g is not declared in this module
// -----
  %x, %t = ml_program.global_load_graph @g ordering(%i -> i32) : i32
//         ^ 'ml_program.global_load_graph' is ordered by values of !ml_program.token
// -----
   ml_program.return
// ^ 'ml_program.return' must be directly in an 'ml_program.func'
