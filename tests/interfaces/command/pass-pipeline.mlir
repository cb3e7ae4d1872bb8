// With no dialect plug-in, the passes run on the whole module, even if every op is built in.
// RUN: rm -rf %t && mkdir %t && export TJIT_STORE=%t/store
// DEFINE: %{check} = FileCheck %s --match-full-lines --check-prefix
// RUN: mlir-tjit %s | %{check}=PLAIN
// PLAIN: 100

// The module's own script is applied, however the pipeline is anchored.
// RUN: mlir-tjit %s --pass-pipeline='builtin.module(transform-interpreter)' | %{check}=SCRIPT
// RUN: mlir-tjit %s --pass-pipeline=' builtin.module ( transform-interpreter ) ' | %{check}=SCRIPT
// RUN: mlir-tjit %s --pass-pipeline='any(transform-interpreter)' | %{check}=SCRIPT
// RUN: mlir-tjit %s --pass-pipeline=transform-interpreter --pass-pipeline='func.func(cse)' \
// RUN:   | %{check}=SCRIPT
// RUN: mlir-opt %s --emit-bytecode | mlir-tjit --pass-pipeline=transform-interpreter | %{check}=SCRIPT
// SCRIPT: 20

// The outcome is stored under its passes, and the ops in it are shared with other programs.
// RUN: mlir-tjit %s --pass-pipeline='any(transform-interpreter)' --no-generate | %{check}=SCRIPT
// RUN: mlir-tjit %s --pass-pipeline=cse --stats 2> %t/stats | %{check}=PLAIN
// RUN: grep '"misses": 1, "rewritten": true' %t/stats

// A pack that was made with other passes does not answer for these.
// RUN: mlir-tjit-gen --pack %s --target=%target -o %t/plain.pack
// RUN: mlir-tjit %s --templates=%t/plain.pack --pass-pipeline=transform-interpreter | %{check}=SCRIPT
// RUN: mlir-tjit-gen --pack %s --target=%target --pass-pipeline=transform-interpreter -o %t/script.pack
// RUN: mlir-tjit %s --templates=%t/script.pack --pass-pipeline=transform-interpreter --no-generate \
// RUN:   --store=%t/none | %{check}=SCRIPT

// An edit of a script that the pipeline names, alone or by its folder, is seen.
// DEFINE: %{write} = %S/Inputs/redirect-call.mlir > %t/scripts/edit.mlir
// DEFINE: %{preload} = mlir-tjit %s --pass-pipeline='transform-preload-library{transform-library-paths
// DEFINE: %{by-file} = %{preload}=%t/scripts/edit.mlir},transform-interpreter{entry-point=edit}'
// DEFINE: %{by-folder} = %{preload}="%t/scripts"},transform-interpreter{entry-point=edit}'
// RUN: mkdir %t/scripts && sed s/CALLEE/twice/ %{write}
// RUN: %{by-file} | %{check}=SCRIPT
// RUN: %{by-folder} | %{check}=SCRIPT
// RUN: sed s/CALLEE/negated/ %{write}
// RUN: %{by-file} | %{check}=EDITED
// RUN: %{by-folder} | %{check}=EDITED
// EDITED: -10

// RUN: not mlir-tjit %root/examples/answer.mlir --pass-pipeline='builtin.module(cse,no-such)' > %t/errors 2>&1
// RUN: not mlir-tjit %root/examples/answer.mlir --pass-pipeline=transform-interpreter >> %t/errors 2>&1
// RUN: not mlir-tjit %root/examples/answer.mlir --pass-pipeline=cse --no-generate >> %t/errors 2>&1
// RUN: not mlir-tjit %root/examples/answer.mlir --pass-pipeline=cse --no-implicit-module >> %t/errors 2>&1
// RUN: FileCheck %s --check-prefix=ERRORS < %t/errors
// ERRORS: error: the pass pipeline 'cse,no-such' is not valid: 'no-such' does not refer to a registered pass
// ERRORS: error: could not find a nested named sequence
// ERRORS: error: the module as rewritten for --pass-pipeline is not in the template store
// ERRORS: error: source must contain a single top-level operation

module attributes {transform.with_named_sequence} {
  func.func @squared(%x: i32) -> i32 {
    %y = arith.muli %x, %x : i32
    return %y : i32
  }
  func.func @twice(%x: i32) -> i32 {
    %y = arith.addi %x, %x : i32
    return %y : i32
  }
  func.func @negated(%x: i32) -> i32 {
    %zero = arith.constant 0 : i32
    %y = arith.subi %zero, %x : i32
    return %y : i32
  }
  func.func @main() -> i32 {
    %ten = arith.constant 10 : i32
    %cell = memref.alloca() : memref<4096xi32>
    linalg.fill ins(%ten : i32) outs(%cell : memref<4096xi32>)
    %x = affine.load %cell[4095] : memref<4096xi32>
    %y = call @squared(%x) : (i32) -> i32
    return %y : i32
  }
  transform.named_sequence @__transform_main(%module: !transform.any_op {transform.readonly}) {
    %call = transform.structured.match ops{["func.call"]} in %module : (!transform.any_op) -> !transform.any_op
    %in = transform.get_operand %call[0] : (!transform.any_op) -> !transform.any_value
    %out = transform.get_result %call[0] : (!transform.any_op) -> !transform.any_value
    transform.func.cast_and_call @twice(%in) -> %out before %call
      : (!transform.any_op, !transform.any_value, !transform.any_value) -> !transform.any_op
    transform.yield
  }
}
