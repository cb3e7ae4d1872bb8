/* Unwind tables, so that exceptions and backtraces pass through compiled frames. */
#ifndef TJ_OBJECT_UNWIND_H
#define TJ_OBJECT_UNWIND_H

#include "base/bytes.h"
#include "object/image.h"

/* An .eh_frame section for code loaded at `code`, without the zero that ends one in memory.
 * `addresses` is by SymbolId; with NULL, no function catches anything. */
Bytes tj_unwind_table(const Module *module, const Image *image, uintptr_t code,
                      const uintptr_t *addresses, Arena *arena);

/* Each is four bytes that must receive the distance from themselves to an address. Symbol 0 stands
 * for the code. */
typedef TJ_ARRAY(DataAddress) UnwindFields;

/* The same section for an object file. */
Bytes tj_unwind_relative_table(const Module *module, const Image *image, UnwindFields *fields,
                               Arena *arena);

#endif
