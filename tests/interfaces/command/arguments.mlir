// Words after `--` become the entry's parameters, on the stack too, and every result is printed.
// RUN: mlir-tjit %s -e reverse -- true 255 -32768 0x7fffffff -1 5 6 7 8 9 0.5 -1e300 \
// RUN:   | FileCheck %s --match-full-lines
// CHECK:      -1.000000e+300
// CHECK-NEXT: 5.000000e-01
// CHECK-NEXT: 9
// CHECK-NEXT: 8
// CHECK-NEXT: 7
// CHECK-NEXT: 6
// CHECK-NEXT: 5
// CHECK-NEXT: -1
// CHECK-NEXT: 2147483647
// CHECK-NEXT: -32768
// CHECK-NEXT: -1
// CHECK-NEXT: 1
func.func @reverse(%a: i1, %b: i8, %c: i16, %d: i32, %e: index, %f: i64, %g: i64, %h: i64, %i: i64,
                   %j: i64, %x: f32, %y: f64)
    -> (f64, f32, i64, i64, i64, i64, i64, index, i32, i16, i8, i1) {
  return %y, %x, %j, %i, %h, %g, %f, %e, %d, %c, %b, %a
      : f64, f32, i64, i64, i64, i64, i64, index, i32, i16, i8, i1
}

// C's main gets the words as they are, and its result is the exit status.
// RUN: sh -c 'mlir-tjit %s -- --help "two words"; echo "status $?"' | FileCheck %s --check-prefix=ARGV
// ARGV:      {{^}}two words
// ARGV-NEXT: status 3
func.func private @puts(!llvm.ptr) -> i32
func.func @main(%argc: i32, %argv: !llvm.ptr) -> i32 {
  %slot = llvm.getelementptr %argv[2] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %word = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  call @puts(%word) : (!llvm.ptr) -> i32
  return %argc : i32
}

// This one is not C's main, although its registers are the same. It may be private.
// RUN: mlir-tjit %s -e first -- 12 34 | FileCheck %s --check-prefix=FIRST
// FIRST: {{^}}12{{$}}
func.func private @first(%a: i32, %b: i64) -> i32 {
  return %a : i32
}
