/* Reads any program: op by op if it can, and otherwise as MLIR or the user's passes rewrite it. */
#ifndef TJ_FRONT_PROGRAM_H
#define TJ_FRONT_PROGRAM_H

#include "front/read.h"

/* As tj_read. Offsets in the module and in errors are the program's own either way. */
bool tj_read_program(Module *module, Arena *scratch, const ReadOptions *options, ReadResult *result,
                     bool *is_rewritten);

#endif
