/* The RISC-V psABI's LP64D convention, as LLVM applies it to values already lowered. */
#ifndef TJ_TARGET_RISCV64_ABI_H
#define TJ_TARGET_RISCV64_ABI_H

#include "target/glue.h"

enum { ZERO, RA, SP, GP, TP, T0, T1, T2, S0, S1, A0, A1, S2 = 18, T3 = 28, T4 };
enum { FT0 = FIRST_VECTOR_REGISTER, FS0 = FT0 + 8, FA0 = FT0 + 10, FS2 = FT0 + 18 };
enum { FT11 = FT0 + 31 };
enum { RISCV_ARG_REGISTERS = 8 /* of each class */ };

extern const Linking tj_riscv64_linking;
extern const Glue tj_riscv64_glue;

#endif
