// A module in MLIR's memory is compiled and called through tjit::ExecutionEngine.
// REQUIRES: native, O1
// RUN: g++ -std=c++17 -Wall -Wextra -Werror -I%root/include -isystem %llvm/include \
// RUN:   %S/Inputs/engine.cpp %build/lib/libtjit.a -L%llvm/lib -Wl,-rpath,%llvm/lib \
// RUN:   -lMLIRCAPIArith -lMLIRCAPIControlFlow -lMLIRCAPIFunc -lMLIRCAPILLVM -lMLIRCAPIMemRef \
// RUN:   -lMLIRCAPISCF -lMLIRCAPITensor -lMLIRCAPILinalg -lMLIRCAPIVector \
// RUN:   -lMLIRCAPIIR -lMLIR -lLLVM -o %t
// RUN: awk 'BEGIN { while (length(zeros) < 40000) zeros = zeros "00000000" } \
// RUN:   { sub(/Z+EROS/, zeros); print }' %s > %t.mlir
// RUN: %t %t.mlir | FileCheck %s --match-full-lines
// RUN: %cc -fsyntax-only -Wall -Wextra -Werror -isystem %llvm/include -xc %root/include/tjit_mlir.h

// Three times the even numbers below 10, less the odd ones.
// CHECK: f: 35
func.func private @triple(i64) -> i64
func.func @f(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %sum = scf.for %i = %zero to %n step %one iter_args(%so_far = %zero) -> i64 : i64 {
    %is_odd = func.call @is_odd(%i) : (i64) -> i1
    %next = scf.if %is_odd -> i64 {
      %less = arith.subi %so_far, %i : i64
      scf.yield %less : i64
    } else {
      %three = func.call @triple(%i) : (i64) -> i64
      %more = arith.addi %so_far, %three overflow<nsw> : i64
      scf.yield %more : i64
    }
    scf.yield %next : i64
  }
  return %sum : i64
}
func.func private @is_odd(%x: i64) -> i1 {
  %bit = arith.trunci %x : i64 to i1
  return %bit : i1
}

// -----
// CHECK-NEXT: f: 3628800
llvm.func @f(%n: i64) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %cells = llvm.alloca %one x !llvm.struct<(i8, i64)> : (i64) -> !llvm.ptr
  %cell = llvm.getelementptr %cells[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64)>
  llvm.br ^loop(%n, %one : i64, i64)
^loop(%i: i64, %product: i64):
  %next = llvm.mul %product, %i : i64
  %left = llvm.sub %i, %one : i64
  %goes_on = llvm.icmp "sgt" %i, %one : i64
  llvm.cond_br %goes_on, ^loop(%left, %next : i64, i64), ^done(%product : i64)
^done(%result: i64):
  llvm.store %result, %cell : i64, !llvm.ptr
  %loaded = llvm.load %cell : !llvm.ptr -> i64
  llvm.return %loaded : i64
}

// -----
// The memref holds 1, 2, 3; the vector sums to 2.5 * 4.
// CHECK-NEXT: f: 40
func.func @g(%numbers: memref<?xi64>, %x: i64) -> i64 attributes {llvm.emit_c_interface} {
  %two = arith.constant 2 : index
  %last = memref.load %numbers[%two] : memref<?xi64>
  %low, %high = arith.mulsi_extended %last, %x : i64
  %lanes = arith.constant dense<2.5> : vector<4xf32>
  %sum = vector.reduction <add>, %lanes : vector<4xf32> into f32
  %whole = arith.fptosi %sum : f32 to i64
  %both = arith.addi %low, %high : i64
  %result = arith.addi %both, %whole : i64
  return %result : i64
}

// -----
// CHECK-NEXT: f: 17
memref.global "private" constant @seven : memref<i64> = dense<7>
func.func @f(%x: i64) -> i64 {
  %cell = memref.get_global @seven : memref<i64>
  %seven = memref.load %cell[] : memref<i64>
  %sum = arith.addi %x, %seven : i64
  return %sum : i64
}

// -----
// A use that comes before its definition.
// CHECK-NEXT: f: 100
func.func @f(%x: i64) -> i64 {
  cf.br ^first
^second:
  return %square : i64
^first:
  %square = arith.muli %x, %x : i64
  cf.br ^second
}

// -----
// 2^62 + 1 has no double.
// CHECK-NEXT: f: 4611686018427387905
func.func @f(%x: i64) -> i64 {
  %wide = arith.constant 0x403D0000000000000004000000000000 : f128
  %whole = arith.fptosi %wide : f128 to i64
  return %whole : i64
}

// -----
// CHECK-NEXT: error: {{.*}}absent{{.*}}
func.func private @absent(i64) -> i64
func.func @f(%x: i64) -> i64 {
  %y = call @absent(%x) : (i64) -> i64
  return %y : i64
}

// -----
// Tensors need no generator. A large resource and a small one take different ways.
// CHECK-NEXT: f: 1730
func.func @g(%numbers: tensor<?xi64>, %x: i64) -> i64 attributes {llvm.emit_c_interface} {
  %c2 = arith.constant 2 : index
  %last = arith.constant 2500 : index
  %small = arith.constant dense_resource<small> : tensor<3xi64>
  %large = arith.constant dense_resource<large> : tensor<2501xi64>
  %three = tensor.cast %numbers : tensor<?xi64> to tensor<3xi64>
  %product = linalg.mul ins(%three, %small : tensor<3xi64>, tensor<3xi64>)
    outs(%three : tensor<3xi64>) -> tensor<3xi64>
  %a = tensor.extract %product[%c2] : tensor<3xi64>
  %b = tensor.extract %large[%last] : tensor<2501xi64>
  %c = arith.muli %b, %x : i64
  %sum = arith.addi %a, %c : i64
  return %sum : i64
}
{-# dialect_resources: { builtin: {
  small: "0x08000000000000000000000000000000000000000A00000000000000",
  large: "0x08000000ZEROSAA00000000000000" } } #-}

// -----
// CHECK-NEXT: error: {{.*}}no data for {{.*}}TJIT_CONTEXT_FILL_ELIDED{{.*}}
func.func @f(%x: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %t = arith.constant dense_resource<__elided__> : tensor<4000xi64>
  %y = tensor.extract %t[%c0] : tensor<4000xi64>
  return %y : i64
}
