/* What the server needs and MLIR's C interface lacks. */
#ifndef TJ_GEN_SERVE_BEYOND_C_H
#define TJ_GEN_SERVE_BEYOND_C_H

#include <llvm-c/Types.h>
#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The file name in the locations of what tj_parse_unverified reads. */
#define PARSED_FILE_NAME "<tjit>"

/* Reads text or bytecode. A null module after an error. */
MlirModule tj_parse_unverified(MlirContext context, MlirStringRef source);
/* Gives `visit` the name of each op of the dialects that are loaded. The names are the context's.
 */
void tj_visit_op_names(MlirContext context, MlirStringCallback visit, void *user);
/* Gives the module this triple and its data layout, for the translation to LLVM IR. */
void tj_set_target(MlirModule module, const char *triple);
/* Takes `module`, and returns it in the llvm dialect; a null module after an error. */
MlirModule tj_import_llvm(MlirContext context, LLVMModuleRef module);

#ifdef __cplusplus
}
#endif

#endif
