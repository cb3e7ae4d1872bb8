/* Which ops mlir-runner takes. The generator includes this too. */
#ifndef TJ_MLIR_STRICT_H
#define TJ_MLIR_STRICT_H

/* The beginnings of their names. MLIR translates these to LLVM IR with no pass before. */
#define LOWERED_OPS "llvm. omp. ptr. arm_neon.intr. arm_sve.intr. arm_sme.intr. builtin.module"
/* Lies between the name of any other and OPTION_STRICT. */
#define NOT_LOWERED "is not lowered to the llvm dialect, as demanded by "

#endif
