// --stats ends standard error with JSON, even when the program exits by itself.
// RUN: not mlir-tjit %s --stats --repeat=3 2>&1 | FileCheck %s --match-full-lines
// CHECK:      7
// CHECK-NEXT: {"ops": {{[1-9][0-9]*}}, "read_us": {{[0-9.]+}}, "compile_us": {{[0-9.]+}}, "run_us": {{[0-9.]*[1-9][0-9.]*}}, "code_bytes": {{[1-9][0-9]*}}, "misses": 0, "rewritten": false}
// CHECK-NOT:  {{.+}}

// RUN: mlir-tjit %s --stats --compile-only --target=x86_64 2>&1 | FileCheck %s --check-prefix=ONLY
// RUN: mlir-tjit %s --stats --compile-only --target=aarch64 2>&1 | FileCheck %s --check-prefix=ONLY
// ONLY-NOT: {{^7}}
// ONLY: "run_us": 0.00, "code_bytes": {{[1-9]}}
func.func private @exit(i32)
func.func @main() {
  %seven = arith.constant 7 : i32
  vector.print %seven : i32
  call @exit(%seven) : (i32) -> ()
  return
}
