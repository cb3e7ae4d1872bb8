// A host for mlir::ExecutionEngine runs on an installed copy of ours, once it has changed the header
// and the namespace.
// REQUIRES: native, O1, slow
// RUN: rm -rf %t && cmake --install %build --component runtime --prefix %t/tree && cd %t
// RUN: sed -e 's|mlir/ExecutionEngine/ExecutionEngine.h|tjit_engine.h|' \
// RUN:   -e 's|mlir::ExecutionEngine|tjit::ExecutionEngine|g' %S/Inputs/toy.cpp > toy.cpp
// RUN: clang++ -std=c++17 -Wall -Wextra -Werror -Itree/include -isystem %llvm/include toy.cpp \
// RUN:   tree/lib/libtjit.a -L%llvm/lib -Wl,-rpath,%llvm/lib -lMLIRCAPIIR -lMLIR -lLLVM -o toy
// RUN: mlir-opt %s --convert-scf-to-cf --convert-to-llvm -o lowered.mlir
// RUN: %t/toy lowered.mlir toy.o 2> errors | FileCheck %s --match-full-lines -DTARGET=%target
// RUN: grep 'cannot dump the object file: .* enableObjectDump' errors
// RUN: llvm-nm toy.o | FileCheck %s --check-prefix=OBJECT
// RUN: %cc -fsyntax-only -Wall -Wextra -Werror -isystem %llvm/include -xc tree/include/tjit_mlir.h

// CHECK: triple: [[TARGET]]-{{.*}}
// CHECK-NEXT: sums: 45 18
// CHECK-COUNT-3: shown: 2.5
// CHECK-NEXT: absent: 1
// CHECK-NEXT: sums: 45 18
// CHECK-COUNT-3: shown: 2.5
// CHECK-NEXT: absent: 1
// CHECK-NEXT: shown: 2.5
// CHECK-NEXT: {{.*}} leave llvmModuleBuilder unset
// CHECK-NEXT: the op to compile must be a module

// OBJECT-DAG: T _mlir__mlir_ciface_sum
// OBJECT-DAG: T _mlir_main
// OBJECT-DAG: T main
// OBJECT-DAG: U show

func.func private @show(f64)

func.func @main() {
  %number = arith.constant 2.5 : f64
  call @show(%number) : (f64) -> ()
  return
}

func.func @sum(%from: i64, %to: i64) -> i64 attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %sum = scf.for %i = %from to %to step %one iter_args(%so_far = %zero) -> i64 : i64 {
    %next = arith.addi %so_far, %i : i64
    scf.yield %next : i64
  }
  return %sum : i64
}
