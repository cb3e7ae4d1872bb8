/* How an LLVM value is carried in the machine types of a template's operands. */
#ifndef TJ_GEN_BOUNDARY_H
#define TJ_GEN_BOUNDARY_H

#include "ir/ir.h"

#include <llvm-c/Core.h>

/* What can be an operand. */
typedef struct Boundary {
    uint8_t vector_bytes; /* if 0, vectors go by address and an f128 as an i128 does */
    bool has_bit_masks;   /* a mask for the lanes of a V512 is BITS, not its image in memory */
} Boundary;

/* How many operands of type `*part` it takes; 0 when it has to go by address. */
unsigned tj_gen_parts_of(Boundary boundary, LLVMTypeRef type, Type *part);

/* The LLVM type of an incoming operand. Integers come as i64, so that LLVM assumes nothing about
 * the bits above a narrow one. */
LLVMTypeRef tj_gen_carrier(LLVMContextRef context, Type type);

/* Both advance `*parts`. */
LLVMValueRef tj_gen_join(LLVMBuilderRef builder, Boundary boundary, LLVMTypeRef type,
                         LLVMValueRef **parts);
void tj_gen_split(LLVMBuilderRef builder, Boundary boundary, LLVMValueRef value,
                  LLVMValueRef **parts);

#endif
