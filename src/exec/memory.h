/* Memory for a module's code and data. No page is ever writable and executable at once. */
#ifndef TJ_EXEC_MEMORY_H
#define TJ_EXEC_MEMORY_H

#include "base/arena.h"
#include "exec/granules.h"

typedef struct Region Region;

/* Lets small modules share pages. All zero is empty. One thread uses it at a time. */
typedef struct MemoryPool {
    Region *region; /* the one being filled */
    Sweep code, data;
    Region *oldest, *newest; /* a queue of those filled before, which may have room again */
    int file;
    int process;    /* that opened `file` */
    bool forbidden; /* the system refuses executable memory files */
} MemoryPool;

typedef struct MemoryRequest {
    size_t code_bytes; /* with the read-only data */
    size_t data_bytes;
    size_t align_bytes; /* of both: a power of two, at least 64 */
} MemoryRequest;

/* The data lies shortly after the code, and starts as zeros. */
typedef struct Memory {
    Region *region;
    uint8_t *code, *data;
    uint8_t *draft; /* where to write the code until it is sealed; starts as zeros */
    size_t data_bytes;
    uint32_t pooled_code_bytes, pooled_data_bytes;
} Memory;

bool tj_memory_reserve(Memory *memory, MemoryPool *pool, const MemoryRequest *request,
                       Arena *scratch);
/* Makes the draft runnable at `code`. It must come before the pool's next reservation. */
bool tj_memory_seal(Memory *memory, MemoryPool *pool, const MemoryRequest *request, Diag *diag);
/* May be called on any thread, before or after the pool is closed. */
void tj_memory_release(Memory *memory);
void tj_memory_close_pool(MemoryPool *pool);

#endif
