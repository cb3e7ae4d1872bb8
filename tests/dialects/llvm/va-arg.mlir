// llvm.va_arg takes each class of argument from its registers, and then from the stack.
// RUN: cat %S/Inputs/print.mlir %s | mlir-tjit --no-generate | FileCheck --match-full-lines %s
// RUN: cat %S/Inputs/print.mlir %s | mlir-opt --mlir-print-op-generic \
// RUN:   | mlir-tjit --no-generate | FileCheck --match-full-lines %s

// Reads `count` pairs of digits, and prints the two numbers that they spell.
llvm.func @digits(%count: i64, ...) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %ten = llvm.mlir.constant(10 : i64) : i64
  %list = llvm.alloca %one x !llvm.array<4 x i64> : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.br ^next(%count, %zero, %zero : i64, i64, i64)
^next(%left: i64, %integers: i64, %reals: i64):
  %integer = llvm.va_arg %list : (!llvm.ptr) -> i64
  %real = llvm.va_arg %list : (!llvm.ptr) -> f64
  %whole = llvm.fptosi %real : f64 to i64
  %0 = llvm.mul %integers, %ten : i64
  %1 = llvm.add %0, %integer : i64
  %2 = llvm.mul %reals, %ten : i64
  %3 = llvm.add %2, %whole : i64
  %rest = llvm.sub %left, %one : i64
  %more = llvm.icmp "ne" %rest, %zero : i64
  llvm.cond_br %more, ^next(%rest, %1, %3 : i64, i64, i64), ^done
^done:
  llvm.intr.vaend %list : !llvm.ptr
  llvm.call @print(%1) : (i64) -> ()
  llvm.call @print(%3) : (i64) -> ()
  llvm.return
}

// CHECK: 1121112212
// CHECK-NEXT: 3433444334
llvm.func @main() {
  %n = llvm.mlir.constant(10 : i64) : i64
  %1 = llvm.mlir.constant(1 : i64) : i64
  %2 = llvm.mlir.constant(2 : i64) : i64
  %3 = llvm.mlir.constant(3.0 : f64) : f64
  %4 = llvm.mlir.constant(4.0 : f64) : f64
  llvm.call @digits(%n, %1, %3, %1, %4, %2, %3, %1, %3, %1, %4, %1, %4, %2, %4, %2, %3, %1, %3, %2, %4)
    vararg(!llvm.func<void (i64, ...)>)
    : (i64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64, i64, f64,
       i64, f64) -> ()
  llvm.return
}
