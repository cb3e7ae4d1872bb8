// Intrinsics called by their names in LLVM, and hints, which change nothing.
// RUN: cat %S/Inputs/print.mlir %s | mlir-tjit --no-generate | FileCheck --match-full-lines %s
// RUN: cat %S/Inputs/print.mlir %s | mlir-opt --mlir-print-op-generic \
// RUN:   | mlir-tjit --no-generate | FileCheck --match-full-lines %s

llvm.func @llvm.smax.i32(i32, i32) -> i32

llvm.func @saturate(%x: f64) {
  %signed = llvm.call_intrinsic "llvm.fptosi.sat.i32.f64"(%x) : (f64) -> i32
  %unsigned = llvm.call_intrinsic "llvm.fptoui.sat.i8.f64"(%x) : (f64) -> i8
  %wide = llvm.zext %unsigned : i8 to i32
  llvm.call @print_i32(%signed) : (i32) -> ()
  llvm.call @print_i32(%wide) : (i32) -> ()
  llvm.return
}

llvm.func @main() {
  %true = llvm.mlir.constant(true) : i1
  %false = llvm.mlir.constant(false) : i1
  %one = llvm.mlir.constant(1 : i32) : i32
  %three = llvm.mlir.constant(3 : i64) : i64
  %byte = llvm.mlir.constant(2 : i8) : i8
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.intr.assume %true ["nonnull"(%p : !llvm.ptr)] : i1
  llvm.store %one, %p : i32, !llvm.ptr
  %q = llvm.intr.launder.invariant.group %p : !llvm.ptr
  %upper = llvm.getelementptr nusw|nuw %q[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call_intrinsic "llvm.memset.p0.i64"(%upper, %byte, %three, %false) : (!llvm.ptr, i8, i64, i1) -> ()
  %token = llvm.intr.invariant.start 4, %q : !llvm.ptr
  %loaded = llvm.load %q : !llvm.ptr -> i32
  llvm.intr.invariant.end %token, 4, %q : !llvm.ptr
  %likely = llvm.intr.expect.with.probability %loaded, %one, 2.500000e-01 : i32
  %larger = llvm.call @llvm.smax.i32(%likely, %one) : (i32, i32) -> i32
  llvm.call @print_i32(%larger) : (i32) -> ()
  %zeros = llvm.call_intrinsic "llvm.ctlz.i32"(%larger, %true) : (i32, i1) -> i32
  llvm.call @print_i32(%zeros) : (i32) -> ()

  %large = llvm.mlir.constant(2147483648.0 : f64) : f64
  %small = llvm.mlir.constant(-1.0e10 : f64) : f64
  %plain = llvm.mlir.constant(254.9 : f64) : f64
  %nan = llvm.mlir.constant(0x7FF8000000000000 : f64) : f64
  llvm.call @saturate(%large) : (f64) -> ()
  llvm.call @saturate(%small) : (f64) -> ()
  llvm.call @saturate(%plain) : (f64) -> ()
  llvm.call @saturate(%nan) : (f64) -> ()
  llvm.return
}

// CHECK: 33686017
// CHECK-NEXT: 6
// CHECK-NEXT: 2147483647
// CHECK-NEXT: 255
// CHECK-NEXT: -2147483648
// CHECK-NEXT: 0
// CHECK-NEXT: 254
// CHECK-NEXT: 254
// CHECK-NEXT: 0
// CHECK-NEXT: 0
