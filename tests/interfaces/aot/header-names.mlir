// Whatever the functions and the file are called, the header compiles and reaches each function.
// RUN: rm -rf %t && mkdir -p '%t/a*' && cp %s '%t/a*/*b??).mlir'
// RUN: mlir-tjit '%t/a*/*b??).mlir' -o %t/names.o
// RUN: mlir-tjit '%t/a*/*b??).mlir' -o %t/libnames.so --header=
// DEFINE: %{caller} = -O2 -Wall -Wextra -Werror -I%t %S/Inputs/names-caller.c.in -x none -o %t/caller
// RUN: %cc -std=c11 -x c %{caller} %t/names.o && %run %t/caller | FileCheck %s
// RUN: %cc -x c %{caller} %t/libnames.so && %run %t/caller | FileCheck %s
// RUN: %cxx -std=gnu++20 -x c++ %{caller} %t/names.o && %run %t/caller | FileCheck %s
// RUN: clang-22 --target=%target-linux-gnu -x c %{caller} %t/libnames.so && %run %t/caller | FileCheck %s

// A name that C can spell is kept, even if it comes last, is a global's, or is the host's to define.
// CHECK: alike 3 1 2 4 5 6
func.func @"x.y"() -> i32 { %n = arith.constant 1 : i32  return %n : i32 }
func.func @"x$y"() -> i32 { %n = arith.constant 2 : i32  return %n : i32 }
func.func @x_y() -> i32 { %n = arith.constant 3 : i32  return %n : i32 }
memref.global @the_data : memref<i32> = dense<0>
func.func @"the.data"() -> i32 { %n = arith.constant 4 : i32  return %n : i32 }
func.func private @in_host() -> i32
func.func @"in.host"() -> i32 {
  %n = call @in_host() : () -> i32
  %one = arith.constant 1 : i32
  %m = arith.addi %n, %one : i32
  return %m : i32
}

// CHECK: derived 7 8 9 10 9 10
func.func @pair() -> (i32, i32) {
  %a = arith.constant 9 : i32
  %b = arith.constant 10 : i32
  return %a, %b : i32, i32
}
func.func @pair_call() -> i32 { %n = arith.constant 7 : i32  return %n : i32 }
func.func @pair_results() -> i32 { %n = arith.constant 8 : i32  return %n : i32 }
func.func @"a pair"() -> (i32, i32) {
  %a, %b = call @pair() : () -> (i32, i32)
  return %a, %b : i32, i32
}

// CHECK: reserved 11 12 13 14 15 16 17 18 19 20
func.func @int() -> i32 { %n = arith.constant 11 : i32  return %n : i32 }
func.func @mlir_int() -> i32 { %n = arith.constant 12 : i32  return %n : i32 }
func.func @requires() -> i32 { %n = arith.constant 13 : i32  return %n : i32 }
func.func @linux() -> i32 { %n = arith.constant 14 : i32  return %n : i32 }
func.func @uint8_t() -> i32 { %n = arith.constant 15 : i32  return %n : i32 }
func.func @INT32_MAX() -> i32 { %n = arith.constant 16 : i32  return %n : i32 }
func.func @__LINE__() -> i32 { %n = arith.constant 17 : i32  return %n : i32 }
func.func @_Bool() -> i32 { %n = arith.constant 18 : i32  return %n : i32 }
func.func @tjit_unranked() -> i32 { %n = arith.constant 19 : i32  return %n : i32 }
func.func @"static.cast"() -> i32 { %n = arith.constant 20 : i32  return %n : i32 }

// An assembler would misread these.
// CHECK: symbols 21 22 23 24 25 26 27
func.func @"p-q"() -> i32 { %n = arith.constant 21 : i32  return %n : i32 }
func.func @"2d"() -> i32 { %n = arith.constant 22 : i32  return %n : i32 }
func.func @"say\22\0A\5C"() -> i32 { %n = arith.constant 23 : i32  return %n : i32 }
func.func @"end*/??/"() -> i32 { %n = arith.constant 24 : i32  return %n : i32 }
func.func @".Local"() -> i32 { %n = arith.constant 25 : i32  return %n : i32 }
func.func @"caf\C3\A9"() -> i32 { %n = arith.constant 26 : i32  return %n : i32 }
func.func @"f@plt"() -> i32 { %n = arith.constant 27 : i32  return %n : i32 }

// A compiler would work these out itself, or object to the type.
// CHECK: library -5 16 2
func.func @abs(%x: i32) -> i32 { return %x : i32 }
func.func @sqrt(%x: f64) -> f64 { return %x : f64 }
func.func @exp(%x: f32) -> f32 { return %x : f32 }
