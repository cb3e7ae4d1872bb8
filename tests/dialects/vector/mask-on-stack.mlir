// A vector of i1 that comes on the stack is packed when it is stored. LLVM 22 for x86-64 takes the
// argument's own slot as the memory, and gives 1.
// RUN: mlir-tjit %s --no-generate | FileCheck %s --match-full-lines
// CHECK: 255
func.func @pack(%a: vector<32xf32>, %mask: vector<8xi1>) -> i32 attributes {no_inline} {
  %one = arith.constant 1 : i32
  %p = llvm.alloca %one x vector<8xi1> : (i32) -> !llvm.ptr
  llvm.store %mask, %p : vector<8xi1>, !llvm.ptr
  %byte = llvm.load %p : !llvm.ptr -> i8
  %wide = arith.extui %byte : i8 to i32
  return %wide : i32
}

func.func @main() -> i32 {
  %fills_registers = arith.constant dense<0.0> : vector<32xf32>
  %mask = arith.constant dense<true> : vector<8xi1>
  %r = call @pack(%fills_registers, %mask) : (vector<32xf32>, vector<8xi1>) -> i32
  return %r : i32
}
