// A fault flushes the output, names its function and line, and ends the process by its own signal.
// DEFINE: %{fault} = ended-by mlir-tjit %s -e
// RUN: %{fault} store -- 16 | FileCheck %s --check-prefixes=CHECK,STORE
// RUN: %{fault} host -- 16 | FileCheck %s --check-prefixes=CHECK,HOST
// RUN: %{fault} jump -- 0 | FileCheck %s --check-prefixes=CHECK,JUMP
// Debian's C library for RISC-V has no unwind tables, so the caller of abort is not found.
// RUN: %if !riscv64 %{ %{fault} check -- 1 | FileCheck %s --check-prefixes=CHECK,ASSERT %}
// RUN: %{fault} trap | FileCheck %s --check-prefixes=CHECK,TRAP
// RUN: %{fault} dive -- 1 | FileCheck %s --check-prefixes=CHECK,DIVE
// RUN: ended-by mlir-tjit -e store -- 16 < %s | FileCheck %s --check-prefix=STDIN
// STDIN: <stdin>:{{[0-9]+}}:3: error: bad memory access at 0x10 in '@store'
// CHECK: {{^}}42{{$}}

llvm.func @strlen(!llvm.ptr) -> i64

func.func private @speak() {
  %c = arith.constant 42 : i32
  vector.print %c : i32
  return
}

func.func @store(%address: i64) {
  call @speak() : () -> ()
  %p = llvm.inttoptr %address : i64 to !llvm.ptr
  // STORE-NEXT: kinds.mlir:[[@LINE+3]]:3: error: bad memory access at 0x10 in '@store'
  // STORE-NEXT: llvm.store %address, %p
  // STORE: ended by SIGSEGV
  llvm.store %address, %p : i64, !llvm.ptr
  return
}

func.func @host(%address: i64) -> i64 {
  call @speak() : () -> ()
  %p = llvm.inttoptr %address : i64 to !llvm.ptr
  // HOST-NEXT: kinds.mlir:[[@LINE+2]]:{{.*}} bad memory access at {{.*}} in a call from '@host'
  // HOST: ended by SIGSEGV
  %length = llvm.call @strlen(%p) : (!llvm.ptr) -> i64
  return %length : i64
}

func.func @jump(%address: i64) {
  call @speak() : () -> ()
  %p = llvm.inttoptr %address : i64 to !llvm.ptr
  // JUMP-NEXT: kinds.mlir:[[@LINE+2]]:3: error: bad memory access at 0x0 in '@jump'
  // JUMP: ended by SIGSEGV
  llvm.call %p() : !llvm.ptr, () -> ()
  return
}

func.func @check(%n: i32) {
  call @speak() : () -> ()
  %zero = arith.constant 0 : i32
  %positive = arith.cmpi sgt, %n, %zero : i32
  %negative = arith.cmpi slt, %n, %zero : i32
  cf.assert %positive, "first"
  // ASSERT-NEXT: second
  // ASSERT-NEXT: kinds.mlir:[[@LINE+2]]:3: error: abort in a call from '@check'
  // ASSERT: ended by SIGABRT
  cf.assert %negative, "second"
  cf.assert %positive, "third"
  return
}

func.func @trap() {
  call @speak() : () -> ()
  // TRAP-NEXT: kinds.mlir:[[@LINE+2]]:3: error: trap or illegal instruction in '@trap'
  // TRAP: ended by SIG{{ILL|TRAP}}
  llvm.intr.trap
  return
}

// DIVE-NEXT: kinds.mlir:{{[0-9:]+}} error: stack overflow in '@deeper'
// DIVE: ended by SIGSEGV
func.func @deeper(%n: i64) -> i64 {
  %rest = call @deeper(%n) : (i64) -> i64
  %mixed = arith.divui %n, %rest : i64
  return %mixed : i64
}

func.func @dive(%n: i64) -> i64 {
  call @speak() : () -> ()
  %never = call @deeper(%n) : (i64) -> i64
  return %never : i64
}
