// An entry point that does not suit the flags or arguments is refused before anything runs.
// RUN: not mlir-tjit %s 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: bad-entry.mlir:1:1: error: entry point not found: define a function '@main', or name

// RUN: not mlir-tjit %s -e declared 2>&1 | FileCheck %s --check-prefix=DECLARED
// DECLARED: :[[@LINE+1]]:{{[0-9]+}}: error: entry point not found
func.func private @declared()

// RUN: not mlir-tjit %s -e byte --entry-point-result=void -- 1 2>&1 | FileCheck %s --check-prefix=VOID
// RUN: not mlir-tjit %s -e byte --entry-point-result=exit -- 1 2>&1 | FileCheck %s --check-prefix=EXIT
// RUN: not mlir-tjit %s -e byte 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not mlir-tjit %s -e byte -- 256 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not mlir-tjit %s -e byte -- -129 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not mlir-tjit %s -e byte -- 1x 2>&1 | FileCheck %s --check-prefix=RANGE
// VOID: :[[@LINE+6]]:{{[0-9]+}}: error: expected void function, but '@byte' has a result
// VOID-NEXT: {{^}}func.func @byte(
// VOID-NEXT: {{^ *\^$}}
// EXIT: error: only single i32 function result supported
// COUNT: error: '@byte' takes 1 argument, not 0
// RANGE: error: argument 1 of '@byte' must be an i8
func.func @byte(%x: i8) -> i8 {
  return %x : i8
}

// RUN: not mlir-tjit %s -e buffer 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: :[[@LINE+1]]:{{[0-9]+}}: error: the entry point '@buffer' may take and return only
func.func @buffer(%x: vector<4xf32>) {
  return
}
