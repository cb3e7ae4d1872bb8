/* Reads a user's program so that each op knows its place in it, whatever location it was given. */
#ifndef TJ_GEN_SERVE_PROGRAM_H
#define TJ_GEN_SERVE_PROGRAM_H

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As tj_parse_unverified. The places of bytecode are in labels (see store/answer.h), which go to
 * `add_label`. */
MlirModule tj_parse_program(MlirContext context, MlirStringRef source, MlirStringCallback add_label,
                            void *user);
/* False unless tj_parse_program has put a place around this location. */
bool tj_marked_place(MlirLocation location, unsigned *line, unsigned *column);

#ifdef __cplusplus
}
#endif

#endif
