// Either host lists either target's code, each run of instructions under its op.
// RUN: mlir-tjit %s --compile-only --dump=asm --target=x86_64 | FileCheck %s --check-prefixes=ASM,X86
// RUN: mlir-tjit %s --dump=asm --target=aarch64 -e f -- 1 2 | FileCheck %s --check-prefixes=ASM,A64
// RUN: mlir-tjit %s --compile-only --dump=ir -O1 | FileCheck %s --check-prefix=IR
// RUN: mlir-tjit %s --compile-only --dump=asm --no-generate 2>&1 | FileCheck %s --check-prefix=BYTES
// IR: // after reading
// IR: = sub
// IR: // after {{[a-z]}}
// IR-NOT: = sub
// BYTES: warning: only the generator can disassemble
// BYTES: .code {{[0-9a-f]+ [0-9a-f]+}}
func.func private @labs(i64) -> i64

// ASM: {{^}}f:
func.func @f(%a: i64, %b: i64) -> i64 {
  // ASM: ; [[@LINE+3]]:{{[0-9]+}} {{.*}}arith.muli %a, %b : i64
  // X86: imul r
  // A64: mul x
  %product = arith.muli %a, %b : i64
  // ASM: ; [[@LINE+3]]:{{[0-9]+}} {{.*}}call @labs
  // X86: call {{.*}}@labs
  // A64: bl {{.*}}@labs
  %size = call @labs(%product) : (i64) -> i64
  %unused = arith.subi %a, %b : i64
  %sum = arith.addi %size, %a : i64
  return %sum : i64
}
