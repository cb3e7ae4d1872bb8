// What cannot be compiled fails its own query, by name, and the next one runs.
// REQUIRES: native, O1
// RUN: %build/lingodb/lingodb-host %build/lingodb/util.pack < %s | FileCheck %s --match-full-lines
// RUN: %build/lingodb/lingodb-host %t.absent < %s | FileCheck %s --check-prefix=PACK
// PACK-COUNT-2: error: {{.*}}.absent

// CHECK: error: @main, op {{.*}}'util.hash_128'{{.*}}
func.func @main() {
  %x = arith.constant 1 : index
  %y = "util.hash_128"(%x) : (index) -> index
  return
}

// -----
// CHECK-NEXT: error: {{.*}}'util.each'{{.*}}
func.func @main() {
  "util.each"() ({ "util.done"() : () -> () }) : () -> ()
  return
}

// -----
// CHECK-NEXT: error: {{.*}}!util.set{{.*}}
func.func @main() {
  %x = "util.undef"() : () -> !util.set
  return
}

// -----
// CHECK-NEXT: error: {{.*}}'util.load' has too few operands
func.func @main() {
  %x = "util.load"() : () -> i64
  return
}

// -----
// CHECK-NEXT: error: {{.*}}'util.get_tuple' needs an integer attribute 'offset'
func.func @main() {
  %all = "util.undef"() : () -> tuple<i64>
  %x = "util.get_tuple"(%all) : (tuple<i64>) -> i64
  return
}

// -----
// CHECK-NEXT: error: {{.*}}'util.buffer_getlen' needs a reference or a buffer
func.func @main() {
  %bits = arith.constant 8 : i128
  %x = "util.buffer_getlen"(%bits) : (i128) -> index
  return
}

// -----
// CHECK-NEXT: error: {{.*}}not_in_the_runtime{{.*}}
func.func private @not_in_the_runtime()
func.func @main() {
  call @not_in_the_runtime() : () -> ()
  return
}

// -----
// CHECK-NEXT: error: {{.*}}'@main'{{.*}}
func.func @other() {
  return
}

// -----
// CHECK-NEXT: 42
func.func private @print(i64)
func.func @main() {
  %x = arith.constant 42 : i64
  call @print(%x) : (i64) -> ()
  return
}
