/* How scalable vectors, and arrays and structs of them, are carried in a template's operands.
 * A part is one register, whose lanes lie as LLVM lays them: see docs/vectors.md. */
#ifndef TJ_GEN_SCALABLE_H
#define TJ_GEN_SCALABLE_H

#include "ir/ir.h"

#include <llvm-c/Core.h>

/* A vector, or an aggregate whose members are all one such type. */
bool tj_gen_is_scalable(LLVMTypeRef type);

/* As their namesakes in boundary.h. */
unsigned tj_gen_scalable_parts(LLVMTypeRef type, Type *part);
LLVMValueRef tj_gen_scalable_join(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef **parts);
void tj_gen_scalable_split(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef **parts);

/* From and to memory that has each part's whole register in turn. */
LLVMValueRef tj_gen_scalable_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef address);
void tj_gen_scalable_store(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef address);

#endif
