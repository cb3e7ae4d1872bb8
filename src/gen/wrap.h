/* Builds the LLVM function that is compiled for a trial. */
#ifndef TJ_GEN_WRAP_H
#define TJ_GEN_WRAP_H

#include "gen/compile.h"

/* Adds a function, named TRIAL_PREFIX and `index`, that calls the subject. */
void tj_gen_wrap(const Arch *arch, LLVMModuleRef module, const Trial *trial, unsigned index);

void tj_gen_add_attribute(LLVMValueRef function, const char *name);

#endif
