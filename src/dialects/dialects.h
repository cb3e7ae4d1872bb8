/* The built-in dialects, for the sources of ops. */
#ifndef TJ_DIALECTS_DIALECTS_H
#define TJ_DIALECTS_DIALECTS_H

#include "mlir/lowerer.h"

/* The row of an op, by its whole name or, for func and builtin, its short one. NULL if it has none.
 */
const OpDef *tj_find_row(Text name);

#endif
