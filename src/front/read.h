/* Reads a program, as text or as bytecode, into a module. */
#ifndef TJ_FRONT_READ_H
#define TJ_FRONT_READ_H

#include "mlir/symbol.h"

/* `module` is fresh from tj_store_new_module. The result and its types live in the module's arena,
 * and nothing refers to `scratch` afterwards. An error is in the module's Diag. */
bool tj_read(Module *module, Arena *scratch, const ReadOptions *options, ReadResult *result);

bool tj_is_bytecode(const ReadOptions *options);

/* The sources, which lower a whole program once. */
bool tj_read_text(Lowerer *l);
bool tj_read_bytecode(Lowerer *l);

/* For ReadOptions.needs_module. */
bool tj_refuse_implicit_module(Lowerer *l, const char *at);

#endif
