/* Finds and proves the register holes of an inline trial. */
#ifndef TJ_GEN_REGISTERS_H
#define TJ_GEN_REGISTERS_H

#include "gen/body.h"

/* Fills in the draft's register holes and each operand's `allowed`. The code keeps its pinned
 * registers. Sets the draft's error and returns false if an operand is left with no register. */
bool tj_gen_find_registers(const Compiler *compiler, Trial *trial, const Body *body);

/* Puts register 0 in every hole, as the stored format has it. */
void tj_gen_blank_registers(Draft *draft, const Body *body);

/* Whether the instruction is some form of move, by Capstone's mnemonic. */
bool tj_gen_is_move(const Compiler *compiler, const Draft *draft, const Instruction *instruction);

#endif
