/* The System V calling convention for x86-64, as LLVM applies it to values already lowered. */
#ifndef TJ_TARGET_X86_64_ABI_H
#define TJ_TARGET_X86_64_ABI_H

#include "target/target.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };
enum { XMM0 = FIRST_VECTOR_REGISTER, XMM15 = XMM0 + 15 };
enum { X86_GENERAL_ARGS = 6, X86_VECTOR_ARGS = 8 };

extern const Register tj_x86_64_general_args[X86_GENERAL_ARGS];
extern const Linking tj_x86_64_linking;
extern const Glue tj_x86_64_glue;
extern const struct WideGlue tj_x86_64_wide_glue;

#endif
