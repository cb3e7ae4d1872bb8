/* --strict: mlir-runner's rules for the entry point, in its words. Each of these may exit. */
#ifndef TJ_CLI_STRICT_H
#define TJ_CLI_STRICT_H

#include "tjit.h"

/* Takes --entry-point-result, or NULL, and returns the type that mlir-runner would expect. */
const char *strict_result_type(const char *asked);
void check_strict_entry(const tjit_function *function, const char *result_type);
/* Call it before reporting a diagnostic in the usual way. */
void check_strict_diagnostic(const tjit_diagnostic *diagnostic);

#endif
