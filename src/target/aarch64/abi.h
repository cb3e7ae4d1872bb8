/* The AArch64 procedure call standard, as LLVM applies it to values already lowered. */
#ifndef TJ_TARGET_AARCH64_ABI_H
#define TJ_TARGET_AARCH64_ABI_H

#include "target/glue.h"

enum { X0 = 0, X1, X8 = 8, X9, X16 = 16, X17, X19 = 19, X29 = 29, X30, SP, ZR = SP };
enum { V0 = FIRST_VECTOR_REGISTER, V8 = V0 + 8, V16 = V0 + 16, V31 = V0 + 31 };
enum { P0 = V16 }; /* see scalable.c */
enum { A64_ARG_REGISTERS = 8 /* of each class */, A64_ARG_MASKS = 4 };

extern const Linking tj_aarch64_linking;
extern const Glue tj_aarch64_glue;
extern const ScalableGlue tj_aarch64_scalable_glue;

#endif
