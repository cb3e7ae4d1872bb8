// C and C++ call an object or a shared library through its header.
// RUN: rm -rf %t && mkdir %t
// RUN: mlir-tjit %s -o %t/kernels.o && %cc -Wall -Wextra -Werror -I%t -x c %S/Inputs/caller.c.in -x none %t/kernels.o -o %t/static
// RUN: %run %t/static | FileCheck %s
// RUN: mlir-tjit %s --emit=shared -o %t/libk.so --header=%t/kernels.h && not test -e %t/libk.h
// RUN: %cxx -Wall -Wextra -Werror -fsyntax-only -include %t/kernels.h -x c++ /dev/null
// RUN: %cc -I%t -x c %S/Inputs/caller.c.in -x none -L%t -lk -Wl,-rpath,%t -o %t/dynamic
// RUN: %run %t/dynamic | FileCheck %s
// CHECK: 47 30 2 20 2 1 7
// RUN: FileCheck %s --check-prefix=HEADER --implicit-check-not=hidden < %t/kernels.h
// HEADER-DAG: int32_t add(int32_t arg0, int32_t arg1);
// HEADER-DAG: declare it by hand
func.func private @from_host() -> i32

func.func private @hidden(%a: i32) -> i32 {
  %b = call @from_host() : () -> i32
  %c = arith.addi %a, %b : i32
  return %c : i32
}

func.func @add(%a: i32, %b: i32) -> i32 {
  %c = arith.addi %a, %b : i32
  %d = call @hidden(%c) : (i32) -> i32
  return %d : i32
}

func.func @"second.of"(%a: memref<?xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %x = memref.load %a[%c1] : memref<?xf32>
  return %x : f32
}

func.func @several(%a: memref<?xf32>, %z: complex<f64>) -> (i8, memref<?xf32>, complex<f64>) {
  %seven = arith.constant 7 : i8
  return %seven, %a, %z : i8, memref<?xf32>, complex<f64>
}

func.func @wide(%a: i128) -> i128 {
  return %a : i128
}
