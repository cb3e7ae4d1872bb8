/* Callers that take a function's arguments by address, as tjit_packed_function does. */
#ifndef TJ_API_CALLERS_H
#define TJ_API_CALLERS_H

#include "front/read.h"

enum { CALL_IMAGINARY = 128 }; /* it lies after the part before, at the same address */

/* How each machine value of a function's type lies in memory. */
typedef struct CallLayout {
    const uint8_t *parts; /* a Type each, with CALL_IMAGINARY; NULL if there can be no caller */
    uint32_t num_params, num_results;
} CallLayout;

size_t tj_call_layout_bytes(TypeRef function);
/* `parts` has room for tj_call_layout_bytes. */
CallLayout tj_call_layout_of(TypeRef function, uint8_t *parts);

/* Adds `_mlir_NAME` for the entry, and for each exported function that passes words and, unless
 * `for_all`, that C cannot call simply. */
bool tj_add_packed_callers(Module *module, const ReadResult *read, bool for_all, Arena *scratch);
/* Gives each exported function that can have a caller a private one. `callers` is by SymbolId. */
bool tj_add_private_callers(Module *module, const ReadResult *read, Arena *scratch,
                            SymbolId *callers);

#endif
