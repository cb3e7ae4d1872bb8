// Taking a feature away with --mattr selects the baseline templates.
// RUN: mlir-tjit %s --compile-only --dump=asm --march=x86-64 --mattr=+sse2,-avx | FileCheck %s
// RUN: mlir-tjit %s --compile-only --dump=asm --march=x86_64 --cpu=x86-64-v3 \
// RUN:   | FileCheck %s --check-prefix=AVX
// CHECK: {{ }}addsd
// AVX: vaddsd
func.func @add(%a: f64, %b: f64) -> f64 {
  %sum = arith.addf %a, %b : f64
  return %sum : f64
}
