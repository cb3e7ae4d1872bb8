// Each atomic update starts from what the one before it left, and prints that.
// RUN: cat %S/Inputs/print.mlir %s | mlir-tjit --no-generate | FileCheck --match-full-lines %s
// RUN: cat %S/Inputs/print.mlir %s | mlir-opt --mlir-print-op-generic \
// RUN:   | mlir-tjit --no-generate | FileCheck --match-full-lines %s

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  llvm.store %one, %p atomic release {alignment = 4} : i32, !llvm.ptr
  %a1 = llvm.mlir.constant(8 : i32) : i32
  %b1 = llvm.atomicrmw sub %p, %a1 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b1) : (i32) -> ()
  %a2 = llvm.mlir.constant(60 : i32) : i32
  %b2 = llvm.atomicrmw _and %p, %a2 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b2) : (i32) -> ()
  %a3 = llvm.mlir.constant(24 : i32) : i32
  %b3 = llvm.atomicrmw nand %p, %a3 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b3) : (i32) -> ()
  %a4 = llvm.mlir.constant(8 : i32) : i32
  %b4 = llvm.atomicrmw _or %p, %a4 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b4) : (i32) -> ()
  %a5 = llvm.mlir.constant(3 : i32) : i32
  %b5 = llvm.atomicrmw max %p, %a5 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b5) : (i32) -> ()
  %a6 = llvm.mlir.constant(-2 : i32) : i32
  %b6 = llvm.atomicrmw min %p, %a6 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b6) : (i32) -> ()
  %a7 = llvm.mlir.constant(9 : i32) : i32
  %b7 = llvm.atomicrmw umin %p, %a7 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b7) : (i32) -> ()
  %a8 = llvm.mlir.constant(10 : i32) : i32
  %b8 = llvm.atomicrmw umax %p, %a8 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b8) : (i32) -> ()
  %a9 = llvm.mlir.constant(11 : i32) : i32
  %b9 = llvm.atomicrmw uinc_wrap %p, %a9 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b9) : (i32) -> ()
  %a10 = llvm.mlir.constant(11 : i32) : i32
  %b10 = llvm.atomicrmw uinc_wrap %p, %a10 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b10) : (i32) -> ()
  %a11 = llvm.mlir.constant(7 : i32) : i32
  %b11 = llvm.atomicrmw udec_wrap %p, %a11 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b11) : (i32) -> ()
  %a12 = llvm.mlir.constant(9 : i32) : i32
  %b12 = llvm.atomicrmw udec_wrap %p, %a12 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b12) : (i32) -> ()
  %a13 = llvm.mlir.constant(7 : i32) : i32
  %b13 = llvm.atomicrmw usub_cond %p, %a13 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b13) : (i32) -> ()
  %a14 = llvm.mlir.constant(2 : i32) : i32
  %b14 = llvm.atomicrmw usub_cond %p, %a14 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b14) : (i32) -> ()
  %a15 = llvm.mlir.constant(5 : i32) : i32
  %b15 = llvm.atomicrmw usub_sat %p, %a15 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b15) : (i32) -> ()
  %a16 = llvm.mlir.constant(1 : i32) : i32
  %b16 = llvm.atomicrmw xchg %p, %a16 acq_rel : !llvm.ptr, i32
  llvm.call @print_i32(%b16) : (i32) -> ()
  %real = llvm.mlir.constant(1.5 : f64) : f64
  llvm.store %real, %p atomic seq_cst {alignment = 8} : f64, !llvm.ptr
  llvm.fence syncscope("singlethread") acquire
  %a17 = llvm.mlir.constant(2.0 : f64) : f64
  %b17 = llvm.atomicrmw fadd %p, %a17 acq_rel : !llvm.ptr, f64
  llvm.call @print_f64(%b17) : (f64) -> ()
  %a18 = llvm.mlir.constant(0.25 : f64) : f64
  %b18 = llvm.atomicrmw fsub %p, %a18 acq_rel : !llvm.ptr, f64
  llvm.call @print_f64(%b18) : (f64) -> ()
  %a19 = llvm.mlir.constant(4.0 : f64) : f64
  %b19 = llvm.atomicrmw fmax %p, %a19 acq_rel : !llvm.ptr, f64
  llvm.call @print_f64(%b19) : (f64) -> ()
  %a20 = llvm.mlir.constant(-1.0 : f64) : f64
  %b20 = llvm.atomicrmw fminimum %p, %a20 acq_rel : !llvm.ptr, f64
  llvm.call @print_f64(%b20) : (f64) -> ()
  %a21 = llvm.mlir.constant(0.0 : f64) : f64
  %b21 = llvm.atomicrmw xchg %p, %a21 acq_rel : !llvm.ptr, f64
  llvm.call @print_f64(%b21) : (f64) -> ()
  llvm.return
}

// CHECK: 1
// CHECK-NEXT: -7
// CHECK-NEXT: 56
// CHECK-NEXT: -25
// CHECK-NEXT: -17
// CHECK-NEXT: 3
// CHECK-NEXT: -2
// CHECK-NEXT: 9
// CHECK-NEXT: 10
// CHECK-NEXT: 11
// CHECK-NEXT: 0
// CHECK-NEXT: 7
// CHECK-NEXT: 6
// CHECK-NEXT: 6
// CHECK-NEXT: 4
// CHECK-NEXT: 0
// CHECK-NEXT: 1.5
// CHECK-NEXT: 3.5
// CHECK-NEXT: 3.25
// CHECK-NEXT: 4
// CHECK-NEXT: -1
