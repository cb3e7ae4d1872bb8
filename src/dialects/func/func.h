/* What the func dialect lends to others whose functions are the same. */
#ifndef TJ_DIALECTS_FUNC_FUNC_H
#define TJ_DIALECTS_FUNC_FUNC_H

#include "mlir/lowerer.h"

bool tj_parse_func(Parser *p, Operation *op);
bool tj_lower_func(Lowerer *l, Operation *op);
bool tj_lower_func_return(Lowerer *l, Operation *op);

#endif
