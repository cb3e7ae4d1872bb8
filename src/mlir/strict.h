/* Which ops mlir-runner takes. The generator includes this too. */
#ifndef TJ_MLIR_STRICT_H
#define TJ_MLIR_STRICT_H

/* The beginnings of their names. MLIR translates these to LLVM IR with no pass before. */
#define LOWERED_OPS "llvm. omp. ptr. arm_neon.intr. arm_sve.intr. arm_sme.intr. builtin.module"
/* Follows the name of any other. */
#define NOT_LOWERED "is not lowered to the llvm dialect, which --strict demands"

#endif
