/* A function's IR as text, for people and for tests. */
#ifndef TJ_IR_PRINT_H
#define TJ_IR_PRINT_H

#include "ir/module.h"

/* Receives the text in pieces, which are not NUL-terminated. */
typedef void PrintSink(void *user, const char *text, size_t length);

void tj_print_function(const Module *module, SymbolId symbol, const Function *function,
                       PrintSink *sink, void *user);

#endif
