// RUN: split-file %s %t
// DEFINE: %{fail} = not mlir-tjit --compile-only --target=aarch64 --cpu=generic+sve+sme
// RUN: %{fail} %t/no-za.mlir 2>&1 | FileCheck %s --check-prefix=NO-ZA
// RUN: %{fail} %t/not-streaming.mlir 2>&1 | FileCheck %s --check-prefix=NOT-STREAMING
// RUN: %{fail} %t/unshared.mlir 2>&1 | FileCheck %s --check-prefix=UNSHARED
// RUN: %{fail} %t/variadic.mlir 2>&1 | FileCheck %s --check-prefix=VARIADIC
// RUN: not mlir-tjit --compile-only --target=aarch64 --cpu=generic+sme %t/argument.mlir 2>&1 | FileCheck %s --check-prefix=ARGUMENT
// RUN: %{fail} %t/catching.mlir 2>&1 | FileCheck %s --check-prefix=CATCHING

//--- no-za.mlir
// NO-ZA: no-za.mlir:3:3: error: 'arm_sme.intr.zero' needs ZA state: give its function the attribute arm_new_za
func.func @main() attributes {arm_locally_streaming} {
  "arm_sme.intr.zero"() <{tile_mask = 255 : i32}> : () -> ()
  return
}

//--- not-streaming.mlir
// NOT-STREAMING: not-streaming.mlir:3:3: error: 'arm_sme.intr.mopa' needs streaming mode
func.func @f(%p: vector<[4]xi1>, %z: vector<[4]xf32>) attributes {arm_new_za} {
  "arm_sme.intr.mopa"(%p, %p, %z, %z) <{tile_id = 0 : i32}> : (vector<[4]xi1>, vector<[4]xi1>, vector<[4]xf32>, vector<[4]xf32>) -> ()
  return
}

//--- unshared.mlir
// UNSHARED: unshared.mlir:4:3: error: a function that shares ZA state is called by one that has none
func.func private @shares() attributes {arm_inout_za}
func.func @main() {
  call @shares() : () -> ()
  return
}

//--- variadic.mlir
// VARIADIC: variadic.mlir:4:3: error: 'llvm.call' cannot pass a scalable vector to or from a variadic function
llvm.func @any(i32, ...)
llvm.func @f(%n: i32, %z: vector<[4]xf32>) {
  llvm.call @any(%n, %z) vararg(!llvm.func<void (i32, ...)>) : (i32, vector<[4]xf32>) -> ()
  llvm.return
}

//--- argument.mlir
// ARGUMENT: error: passing a scalable vector outside streaming mode needs the CPU feature 'sve'
func.func @f(%z: vector<[4]xf32>) attributes {arm_locally_streaming} {
  return
}

//--- catching.mlir
// CATCHING: catching.mlir:4:3: error: 'llvm.invoke' cannot catch in a function with a streaming mode
llvm.func @personality(...) -> i32
llvm.func @f(%callee: !llvm.ptr) attributes {arm_locally_streaming, personality = @personality} {
  llvm.invoke %callee() to ^done unwind ^pad : !llvm.ptr, () -> ()
^pad:
  %0 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.br ^done
^done:
  llvm.return
}
