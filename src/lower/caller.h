/* Packed callers, which take a function's arguments by address. Those that only move words are made
 * later, on request, in api/callers.c. The others need the types, and so are made with the module.
 */
#ifndef TJ_LOWER_CALLER_H
#define TJ_LOWER_CALLER_H

#include "mlir/lowerer.h"

#define CALLER_PREFIX "_mlir_"

/* Whether each part of each parameter and result lies in memory as it does in a register. */
bool tj_passes_words(TypeRef function);

/* The name of a function's caller. NULL when out of memory. */
const char *tj_caller_name(Arena *arena, const char *callee);
/* A new symbol of that name; 0 after an error. */
SymbolId tj_add_caller_symbol(Module *module, const char *name, uint32_t source);

/* Defines the caller of each public function that does not pass words. The symbols' types are in
 * the result already. */
bool tj_define_callers(Lowerer *l);

#endif
