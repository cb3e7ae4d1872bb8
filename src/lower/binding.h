/* What a module gains when it is compiled for a binding; see runtime/binding.h. */
#ifndef TJ_LOWER_BINDING_H
#define TJ_LOWER_BINDING_H

#include "mlir/symbol.h"
#include "runtime/binding.h"

/* Gives a declared function a body, if the binding has a callback of its name. */
bool tj_define_callback(Lowerer *l, SymbolId symbol);
/* Once ReadResult.symbol_types is set. */
bool tj_finish_for_binding(Lowerer *l);
/* Once the passes, which know malloc by its name, have run. */
void tj_allocate_through_binding(Module *module);

#endif
