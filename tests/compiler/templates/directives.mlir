// REQUIRES: O1, native
// RUN: mlir-tjit-gen --cpu=x86_64 %s --list | FileCheck %s --implicit-check-not=inline
// RUN: sed 's/$/\r/' %s > %t.mlir
// RUN: mlir-tjit-gen --cpu=x86_64 %t.mlir --list | FileCheck %s --implicit-check-not=inline

// CHECK: and_i16.low inline
// CHECK: and_i8.low inline
// CHECK: or_i16 inline
// CHECK: or_i8 inline
// CHECK: x86 inline

// list SMALL = i8 i16
// for the record, this line is prose
// for T in $SMALL
// for OP:SUFFIX:BODY in and:.low:"arith.andi %a, %a : $T" or::"arith.ori %a, %a : $T"
func.func @${OP}_$T$SUFFIX(%a: $T) -> $T {
  %r = $BODY
  return %r : $T
}

// for NAME:LEVELS in x86:"x86_64 x86_64-v3" arm:aarch64
// only $LEVELS
func.func @$NAME() {
  return
}
