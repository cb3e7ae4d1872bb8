// Some CPUs have SME and no SVE. A function for either mode can then move a vector register with
// neither NEON's instructions nor SVE's.
// REQUIRES: qemu
// RUN: at-lengths mlir-tjit --cpu=generic+sme %s | FileCheck %s
// RUN: mlir-tjit --cpu=generic+sme --compile-only --dump=asm %s | FileCheck %s --check-prefix=CODE
// CHECK-COUNT-3: ( 0, 3, 2 ){{[[:space:]]}}( 0, 3, 2 )
// CODE:     swap:
// CODE-NOT: {{ [vz][0-9]+\.}}
// CODE:     str q{{[0-9]+}}, [sp, #-0x10]!
// CODE-NOT: {{ [vz][0-9]+\.}}
// CODE:     ret
func.func @swap(%a: f64, %b: f64) -> (f64, f64, f64) attributes {arm_streaming_compatible, no_inline} {
  %zero = arith.constant 0.0 : f64
  return %zero, %b, %a : f64, f64, f64
}

func.func @show() attributes {arm_streaming_compatible} {
  %two = arith.constant 2.0 : f64
  %three = arith.constant 3.0 : f64
  %r:3 = call @swap(%two, %three) : (f64, f64) -> (f64, f64, f64)
  %all = vector.from_elements %r#0, %r#1, %r#2 : vector<3xf64>
  vector.print %all : vector<3xf64>
  return
}

func.func @streaming() attributes {arm_locally_streaming} {
  call @show() : () -> ()
  return
}

func.func @main() {
  call @show() : () -> ()
  call @streaming() : () -> ()
  return
}
