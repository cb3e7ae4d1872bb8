/* Memory that a module keeps from one call to the next, until it is freed. */
#ifndef TJ_LOWER_TENSOR_KEPT_H
#define TJ_LOWER_TENSOR_KEPT_H

#include "lower/flow.h"

enum { MAX_SCRATCH = 4 };

/* A larger buffer costs far more to use than to allocate, and should not be kept. */
#define MAX_KEPT_BYTES ((uint64_t)256 << 20)

/* Blocks that one op needs while it runs. */
typedef struct Scratch {
    Value buffers[MAX_SCRATCH];
    bool is_kept[MAX_SCRATCH];
    uint32_t count;
} Scratch;

/* Returns an address that is aligned to a cache line, as those below are. */
Value tj_take_scratch(Lowerer *l, Scratch *scratch, Value size_bytes);
void tj_return_scratch(Lowerer *l, const Scratch *scratch);

/* Bytes that are the same in every call, and wherever the key is. The code between these two runs
 * only if the module does not have them yet, and fills the address that the first gives. Threads
 * that race each make a copy, and all use the first. */
typedef struct Kept {
    Guard guard;
    Value place, buffer;
} Kept;

Value tj_begin_kept(Lowerer *l, Kept *kept, Text key, int64_t size_bytes);
Value tj_end_kept(Lowerer *l, Kept *kept);

/* Tells the host, if it has TJIT_WEIGHTS_COPIED, that it may drop the pages of a large constant. */
void tj_note_copied_constant(Lowerer *l, SymbolId constant);

#endif
