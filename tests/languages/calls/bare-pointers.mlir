// `llvm.bareptr` passes and returns a memref as one pointer, and `func.varargs` makes a C call.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// On RISC-V a variadic float goes elsewhere than a named one, which is all that `func` can declare.
// RUN: %if !riscv64 %{ mlir-tjit %s | grep -x '2.5!' %}
func.func private @strncpy(memref<8xi8>, memref<8xi8>, i64) -> memref<8xi8> attributes {llvm.bareptr}
func.func private @puts(memref<8xi8>) -> i32 attributes {llvm.bareptr}
func.func private @printf(memref<5xi8>, f64) -> i32 attributes {llvm.bareptr, func.varargs = true}
memref.global "private" constant @word : memref<8xi8> = dense<[98, 97, 114, 101, 0, 0, 0, 0]>
memref.global "private" constant @format : memref<5xi8> = dense<[37, 103, 33, 10, 0]>
memref.global "private" @table : memref<2x2xi32> = dense<[[7, 2], [9, 4]]>

func.func @corner(%m: memref<2x2xi32>) -> i32 attributes {llvm.bareptr, no_inline} {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %x = memref.load %m[%1, %0] : memref<2x2xi32>
  return %x : i32
}

func.func @main() {
  // CHECK: bare
  %word = memref.get_global @word : memref<8xi8>
  %buffer = memref.alloca() : memref<8xi8>
  %eight = arith.constant 8 : i64
  %same = call @strncpy(%buffer, %word, %eight) : (memref<8xi8>, memref<8xi8>, i64) -> memref<8xi8>
  call @puts(%same) : (memref<8xi8>) -> i32

  // CHECK-NEXT: {{.*}}!
  %format = memref.get_global @format : memref<5xi8>
  %real = arith.constant 2.5 : f64
  call @printf(%format, %real) : (memref<5xi8>, f64) -> i32

  // CHECK-NEXT: 9
  %table = memref.get_global @table : memref<2x2xi32>
  %third = call @corner(%table) : (memref<2x2xi32>) -> i32
  vector.print %third : i32
  return
}
