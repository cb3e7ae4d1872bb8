// RUN: split-file %s %t
// RUN: not mlir-tjit --no-generate --compile-only %t/wider.mlir 2>&1 | FileCheck %s --check-prefix=WIDER
// RUN: not mlir-tjit --no-generate --compile-only %t/scale.mlir 2>&1 | FileCheck %s --check-prefix=SCALE
// RUN: not mlir-tjit --no-generate --compile-only %t/mixed.mlir 2>&1 | FileCheck %s --check-prefix=MIXED
// RUN: not mlir-tjit --no-generate --compile-only %t/result.mlir 2>&1 | FileCheck %s --check-prefix=MIXED
// RUN: not mlir-tjit --no-generate --compile-only %t/f80.mlir 2>&1 | FileCheck %s --check-prefix=F80
// RUN: not mlir-tjit --no-generate --compile-only %t/zero.mlir 2>&1 | FileCheck %s --check-prefix=ZERO

//--- wider.mlir
func.func @f(%x: f16, %s: f8E8M0FNU) {
  // WIDER: 'arith.scaling_truncf' cannot cast f16 to f32
  %r = arith.scaling_truncf %x, %s : f16, f8E8M0FNU to f32
  return
}

//--- scale.mlir
func.func @f(%x: f16, %s: i8) {
  // SCALE: takes a scale of floats, not i8
  %r = arith.scaling_extf %x, %s : f16, i8 to f32
  return
}

//--- mixed.mlir
func.func @f(%x: vector<4xf16>, %s: f8E8M0FNU) {
  // MIXED: cannot mix vectors and scalars
  %r = arith.scaling_extf %x, %s : vector<4xf16>, f8E8M0FNU to vector<4xf32>
  return
}

//--- result.mlir
func.func @f(%x: f16, %s: f8E8M0FNU) {
  %r = arith.scaling_extf %x, %s : f16, f8E8M0FNU to vector<4xf32>
  return
}

//--- f80.mlir
func.func @f(%x: f128, %s: f8E8M0FNU) {
  // F80: can round to f80 only to nearest even
  %r = arith.scaling_truncf %x, %s upward : f128, f8E8M0FNU to f80
  return
}

//--- zero.mlir
func.func @f(%x: vector<4xf8E8M0FNU>, %mask: vector<4xi1>) {
  // ZERO: needs the constant -0, which f8E8M0FNU does not have
  %r = vector.mask %mask { vector.reduction <add>, %x : vector<4xf8E8M0FNU> into f8E8M0FNU }
      : vector<4xi1> -> f8E8M0FNU
  return
}
