/* A table from a module's code addresses to the functions and ops that they came from. */
#ifndef TJ_DEBUG_PLACES_H
#define TJ_DEBUG_PLACES_H

#include "debug/symbol_file.h"
#include "tjit.h"

typedef struct Places Places;

/* Needs the image's marks. One block, for free(); NULL after an error. */
Places *tj_places_create(const LoadedCode *code, Arena *scratch);
/* Async-signal-safe. */
const tjit_code_place *tj_places_find(const Places *places, uintptr_t address);

#endif
