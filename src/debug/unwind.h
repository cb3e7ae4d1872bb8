/* Unwind tables, so that exceptions and backtraces pass through compiled frames. */
#ifndef TJ_DEBUG_UNWIND_H
#define TJ_DEBUG_UNWIND_H

#include "base/bytes.h"
#include "stitch/stitch.h"

/* An .eh_frame section for code loaded at `code`, without the zero that ends one in memory. */
Bytes tj_unwind_table(const Module *module, const Image *image, uintptr_t code, Arena *arena);
/* The same for an object file. `fields` gets, for each of Image.frames, the offset of four bytes
 * that must receive the distance from themselves to the function. */
Bytes tj_unwind_relative_table(const Module *module, const Image *image, uint32_t *fields,
                               Arena *arena);

#endif
