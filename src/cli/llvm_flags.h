/* Those of the flags that mlir-runner inherits from LLVM which cannot change a result. */
#ifndef TJ_CLI_LLVM_FLAGS_H
#define TJ_CLI_LLVM_FLAGS_H

#include "base/nearest.h"

typedef enum LlvmFlag { NOT_HARMLESS, HARMLESS_SWITCH, HARMLESS_WITH_VALUE } LlvmFlag;

LlvmFlag find_llvm_flag(const char *name, size_t length);
void offer_llvm_flags(Nearest *nearest);

#endif
