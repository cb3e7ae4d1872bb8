/* The name and the location of the op at an offset in text. The reader passes over locations, so
 * they are found here, in one pass of its own. */
#ifndef TJ_FRONT_TEXT_LOCATIONS_H
#define TJ_FRONT_TEXT_LOCATIONS_H

#include "base/origin.h"
#include "mlir/words.h"

typedef struct Locations Locations;

/* The text need not be valid, and is copied unless it is padded. NULL when out of memory. */
Locations *tj_find_locations(Text text, bool is_padded, Arena *arena);
/* The location is that of the innermost op around `source`, and the name is what starts there. A
 * file's name is decoded into `buffer`, in the same arena. */
Origin tj_text_origin(const Locations *locations, uint32_t source, Chars *buffer);

#endif
