/* Takes a module to LLVM IR and back, for the ops whose meaning MLIR leaves to that translation. */
#ifndef TJ_GEN_SERVE_TRANSLATE_H
#define TJ_GEN_SERVE_TRANSLATE_H

#include "gen/serve/session.h"

bool tj_needs_translation(MlirModule module);
/* Outlines OpenMP's regions and splits coroutines; nothing is optimised or compiled. Replaces
 * `*module`, which must be in the llvm dialect. */
bool tj_pass_through_llvm_ir(Session *session, MlirModule *module);

#endif
