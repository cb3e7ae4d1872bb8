/* The C header for an object or a shared library. */
#ifndef TJ_CLI_AOT_HEADER_H
#define TJ_CLI_AOT_HEADER_H

#include "cli/aot/link.h"

/* Every header starts so. */
#define HEADER_MARK "/* Made by mlir-tjit"

void write_header(FILE *output, const CompiledProgram *program, const tjit_module *module,
                  const char *source_name);

#endif
