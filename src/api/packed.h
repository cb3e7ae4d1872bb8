/* Callers that take a function's arguments by address, as tjit_packed_function does. */
#ifndef TJ_API_PACKED_H
#define TJ_API_PACKED_H

#include "front/read.h"

enum { PACKED_IMAGINARY = 128 }; /* it lies after the part before, at the same address */

/* How each machine value of a function's type lies in memory. */
typedef struct Packing {
    const uint8_t *parts; /* a Type each, with PACKED_ bits; NULL if there can be no caller */
    uint32_t num_params, num_results;
} Packing;

size_t tj_packing_bytes(TypeRef function);
/* `parts` has room for tj_packing_bytes. */
Packing tj_packing_of(TypeRef function, uint8_t *parts);

/* Adds `_mlir_NAME` for the entry, and for each exported function that C cannot call simply. */
bool tj_add_packed_callers(Module *module, const ReadResult *read, Arena *scratch);

#endif
