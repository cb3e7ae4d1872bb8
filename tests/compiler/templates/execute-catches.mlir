// The test that executes templates notices one that differs from its reference, even rarely.
// REQUIRES: O1
// RUN: %make-executor
// RUN: mlir-tjit-gen --cpu=%target %s -o %t.pack
// RUN: sed 's/slt/sle/; s/addi/subi/; s/llvm.store %%b/llvm.store %%a/' %s > %t.mlir
// RUN: mlir-tjit-gen --cpu=%target --reference %t.mlir -o %t.reference
// RUN: not %run %t.exe %t.pack %t.reference | FileCheck %s

// CHECK: FAIL branch: it went the wrong way
func.func @branch(%a: i32, %b: i32 {tjit.immediate}) -> i1 attributes {tjit.branch} {
  %r = arith.cmpi slt, %a, %b : i32
  return %r : i1
}

// CHECK: FAIL store: memory is wrong
func.func @store(%p: !llvm.ptr, %a: i8, %b: i8) {
  llvm.store %b, %p : i8, !llvm.ptr
  return
}

// CHECK: FAIL sum: a result is wrong
func.func @sum(%a: i128, %b: i128) -> i128 {
  %r = arith.addi %a, %b : i128
  return %r : i128
}
