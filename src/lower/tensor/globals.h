/* Globals that hold a tensor by reference. A *cell* has a word for each of the tensor's parts, and
 * is an owner of its buffer. So a load copies nothing, and a later store leaves its result alone.
 */
#ifndef TJ_LOWER_TENSOR_GLOBALS_H
#define TJ_LOWER_TENSOR_GLOBALS_H

#include "lower/tensor/tensor.h"

typedef struct Cell Cell;

/* It holds nothing until tj_start_cell. NULL after an error. */
Cell *tj_new_cell(Lowerer *l, TypeRef type);
/* At first it holds the static `tensor`, whose elements are at the symbol and are never written. */
bool tj_start_cell(Lowerer *l, Cell *cell, TypeRef tensor, SymbolId elements);

TypedValue tj_load_cell(Lowerer *l, Cell *cell);
bool tj_store_cell(Lowerer *l, Cell *cell, const TypedValue *tensor);

/* For the core, in a module that has Lowerer.tensors. */
void tj_forget_loads(Lowerer *l, const RegionCall *region); /* once it has been read */
bool tj_has_stored_cells(const Lowerer *l);
/* In the module's last destructor: frees what was stored, and starts each cell again. */
void tj_release_cells(Lowerer *l);

#endif
