// The holes that the generator finds, as --show prints them.
// REQUIRES: O1, native
// RUN: mlir-tjit-gen --cpu=x86_64 %s --show '*' | FileCheck %s --check-prefixes=CHECK,X86
// RUN: mlir-tjit-gen --cpu=aarch64 %s --show '*' | FileCheck %s --check-prefixes=CHECK,A64

// LLVM compares with C + 1, which is wrong where that wraps: -1 must be in no range.
// CHECK-LABEL: a.at_most: inline
// X86: int8: immediate+1 in 0..126
// X86: rel32: branch-4
// X86: int8: immediate+1 in -128..-2
// A64: unsigned12: immediate+1 in 0..4094
// A64: branch19: branch
// A64: unsigned12: -immediate-1 in -4095..-2
func.func @a.at_most(%a: i64, %b: i64 {tjit.immediate}) -> i1 attributes {tjit.branch} {
  %r = arith.cmpi ule, %a, %b : i64
  return %r : i1
}

// Any register will do as a base.
// CHECK-LABEL: b.load: inline, {{[0-9]+}} bytes, reads, traps
// CHECK-NEXT: input i64 as {{[a-z0-9]+$}}
// X86: int8: displacement in -128..127
// X86: int32: displacement in -2147483648..2147483647
// A64: unsigned12_x4: displacement in 0..16380 by 4
// A64: signed9: displacement in -256..255
func.func @b.load(%base: !llvm.ptr, %offset: i64 {tjit.displacement}) -> f32 {
  %at = llvm.getelementptr %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %r = llvm.load %at : !llvm.ptr -> f32
  return %r : f32
}

// CHECK-LABEL: c.subtract: inline
// X86: result i32 as rax, tied to input 0
// X86-NEXT: sub eax, ecx
// A64: result i32 as w2{{$}}
// A64-NEXT: sub w2, w0, w1
func.func @c.subtract(%a: i32, %b: i32) -> i32 {
  %r = arith.subi %a, %b : i32
  return %r : i32
}

// An operand whose bit is alone in a REX prefix still takes every register.
// CHECK-LABEL: d.remainder: inline, {{[0-9]+}} bytes, traps
// X86-NOT: never
// X86: clobbers rax rdx
// A64: scratch i64 as x3, avoids input 0, avoids input 1
func.func @d.remainder(%a: i32, %b: i32) -> i32 {
  %r = arith.remsi %a, %b : i32
  return %r : i32
}

// CHECK-LABEL: e.constant: inline, {{[0-9]+}} bytes, 8 of data
// X86: rel32: data-4
// A64: page21: data
// A64: load64_low12: data
func.func @e.constant(%a: f64) -> f64 {
  %c = arith.constant 1.2345678901 : f64
  %r = arith.mulf %a, %c : f64
  return %r : f64
}

// CHECK-LABEL: f.call: kernel, {{[0-9]+}} bytes{{$}}
// CHECK: symbol sin
func.func @f.call(%a: f64) -> f64 {
  %r = math.sin %a : f64
  return %r : f64
}

// CHECK-LABEL: g.wide: kernel by address, {{[0-9]+}} bytes, reads, writes
// CHECK-COUNT-3: input i64
// CHECK-NOT: result
func.func @g.wide(%a: vector<8xf32>, %m: memref<?xf32>) -> vector<8xf32> {
  %first = arith.constant 0 : index
  %b = vector.load %m[%first] : memref<?xf32>, vector<8xf32>
  %r = arith.addf %a, %b : vector<8xf32>
  return %r : vector<8xf32>
}

// CHECK-NOT: h.unfused
func.func @h.unfused(%a: i64, %b: i64) -> i64 attributes {tjit.optional = 1} {
  %r = arith.remui %a, %b : i64
  return %r : i64
}

// LLVM would make the mask in the register of the first input, before that is defined.
// CHECK-LABEL: i.sign: inline
// A64-NOT: movi v0
// A64: movi v2
func.func @i.sign(%a: f64, %b: f64) -> f64 {
  %r = math.copysign %a, %b : f64
  return %r : f64
}

// `ror` names its input twice. A 12-bit field also holds the samples, but covers the second.
// CHECK-LABEL: j.rotate: inline
// A64: rotate: immediate in 1..63
func.func @j.rotate(%a: i64, %b: i64 {tjit.immediate = array<i64: 1, 63>}) -> i64 {
  %r = llvm.intr.fshr(%a, %a, %b) : (i64, i64, i64) -> i64
  return %r : i64
}

// CHECK-LABEL: k.accumulate: inline
// X86: result f64 as xmm1, tied to input 1
func.func @k.accumulate(%a: f64, %sum: f64 {tjit.accumulator}) -> f64 {
  %r = arith.addf %a, %sum : f64
  return %r : f64
}
