// C calls a `_mlir_ciface_` wrapper in an object file, and is called through one.
// RUN: mlir-tjit %s --compile-only --dump-object-file --object-filename=%t.o
// RUN: %cc %S/Inputs/c-interface.c %t.o -o %t && %run %t | FileCheck %s
// CHECK: 3 of 3: 30
func.func private @show(memref<?xi32>, i32) attributes {llvm.emit_c_interface}

func.func @last(%numbers: memref<?xi32>) -> i32 attributes {llvm.emit_c_interface} {
  %two = arith.constant 2 : index
  %three = arith.constant 3 : i32
  call @show(%numbers, %three) : (memref<?xi32>, i32) -> ()
  %last = memref.load %numbers[%two] : memref<?xi32>
  return %last : i32
}
