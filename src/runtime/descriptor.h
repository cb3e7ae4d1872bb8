/* Memref descriptors, as MLIR's C interface passes them. */
#ifndef TJ_RUNTIME_DESCRIPTOR_H
#define TJ_RUNTIME_DESCRIPTOR_H

#include <stdint.h>

typedef struct Descriptor {
    void *allocated;
    char *data;
    int64_t offset;  /* in elements, as are the strides */
    int64_t shape[]; /* the sizes, then the strides */
} Descriptor;

typedef struct Unranked {
    int64_t rank;
    const Descriptor *descriptor;
} Unranked;

static inline int64_t tj_memref_size(Unranked memref, int64_t dimension)
{
    return memref.descriptor->shape[dimension];
}

static inline int64_t tj_memref_stride(Unranked memref, int64_t dimension)
{
    return memref.descriptor->shape[memref.rank + dimension];
}

#endif
