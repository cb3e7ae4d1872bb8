/* The instructions of an inline trial, and what they do with its registers. */
#ifndef TJ_GEN_BODY_H
#define TJ_GEN_BODY_H

#include "gen/compile.h"

typedef struct Body {
    unsigned count;
    Instruction instructions[MAX_INLINE_INSTRUCTIONS];
    WideSet written;
    bool uses_stack;
    bool leaves;                        /* by a call, which no other plan would avoid */
    Register pins[MAX_INLINE_OPERANDS]; /* the plan's, then the scratch registers */
} Body;

/* Cuts the wrapper off the trial's draft, and fills in its branch holes, clobbers, and operands
 * but for `allowed`. Sets the draft's error and returns false if it cannot be inline. */
bool tj_gen_read_body(const Compiler *compiler, Trial *trial, Body *body);

/* The registers that an instruction writes, or those that it reads. */
WideSet tj_gen_registers_of(const Instruction *instruction, bool written);

#endif
