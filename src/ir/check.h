/* Verifies the rules of ir.h, for tests and debug builds. */
#ifndef TJ_IR_CHECK_H
#define TJ_IR_CHECK_H

#include "ir/module.h"

/* A broken rule is a TJIT_ERR_INTERNAL that names it. Unreachable blocks are not looked at. */
bool tj_check_function(const Module *module, SymbolId symbol, const Function *function,
                       Arena *scratch);

#endif
