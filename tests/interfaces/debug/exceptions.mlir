// An exception passes through a large frame, an alloca and saved registers, in memory and in an
// object file, and the catcher gets its registers back.
// RUN: %cxx -O2 -shared -fPIC %S/Inputs/thrower.cpp -o %t.so
// RUN: mlir-tjit %s --disable=inline --shared-libs=%t.so | FileCheck %s
// RUN: mlir-tjit %s --disable=inline --compile-only --dump-object-file --object-filename=%t.o
// RUN: %cxx %t.o %t.so -o %t.exe
// RUN: %run %t.exe | FileCheck %s
// CHECK: caught 14 with 6 10 14 22 2.5
llvm.func @fail(i64) -> i64
llvm.func @guard(!llvm.ptr, i64, f64)
llvm.func @labs(i64) -> i64
llvm.func @atof(!llvm.ptr) -> f64

llvm.func internal @inner(%x: i64) -> i64 {
  %buffer = llvm.alloca %x x i64 : (i64) -> !llvm.ptr
  llvm.store volatile %x, %buffer : i64, !llvm.ptr
  %f = llvm.call @atof(%buffer) : (!llvm.ptr) -> f64
  %a = llvm.call @labs(%x) : (i64) -> i64
  %b = llvm.call @labs(%a) : (i64) -> i64
  %c = llvm.add %a, %b : i64
  %d = llvm.mul %c, %b : i64
  %e = llvm.add %d, %c : i64
  %thrown = llvm.add %e, %x : i64
  %r = llvm.call @fail(%thrown) : (i64) -> i64
  %g = llvm.fptosi %f : f64 to i64
  %s1 = llvm.xor %r, %c : i64
  %s2 = llvm.add %s1, %d : i64
  %s3 = llvm.xor %s2, %e : i64
  %s4 = llvm.add %s3, %g : i64
  llvm.return %s4 : i64
}

llvm.func internal @outer(%x: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %big = llvm.alloca %one x !llvm.array<20000 x i8> : (i64) -> !llvm.ptr
  llvm.store volatile %x, %big : i64, !llvm.ptr
  %r = llvm.call @inner(%x) : (i64) -> i64
  %sum = llvm.add %r, %x : i64
  llvm.return %sum : i64
}

llvm.func @main(%argc: i32, %argv: !llvm.ptr) -> i32 {
  %body = llvm.mlir.addressof @outer : !llvm.ptr
  %two = llvm.mlir.constant(2 : i64) : i64
  %scale = llvm.mlir.constant(2.5 : f64) : f64
  llvm.call @guard(%body, %two, %scale) : (!llvm.ptr, i64, f64) -> ()
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}
