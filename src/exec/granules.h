/* Which 64-byte granules of half a pooled region are in use. */
#ifndef TJ_EXEC_GRANULES_H
#define TJ_EXEC_GRANULES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    POOL_HALF_BYTES = 256 << 10, /* a multiple of every page size */
    GRANULE_BYTES = 64,
    GRANULE_WORDS = POOL_HALF_BYTES / GRANULE_BYTES / 64,
};

/* A bit for each granule that a live module has. Any thread may change it. */
typedef struct Granules {
    _Atomic uint64_t words[GRANULE_WORDS];
} Granules;

void tj_granules_flip(Granules *granules, size_t start, size_t size_bytes);

/* One pass over the gaps that were free when it began. It never gives a granule twice. */
typedef struct Sweep {
    uint64_t taken[GRANULE_WORDS];
    size_t at, gap_end; /* in bytes; all between them is free */
} Sweep;

void tj_sweep_begin(Sweep *sweep, Granules *granules);
/* Moves `at` on to the first place that suits. False, and no move, if there is none. */
bool tj_sweep_find(Sweep *sweep, size_t size_bytes, size_t align_bytes);
/* Returns `at`, and moves it past so many bytes. */
size_t tj_sweep_take(Sweep *sweep, size_t size_bytes);
/* Whether requests like this one could still be given `wanted_bytes` in all. */
bool tj_sweep_offers(const Sweep *sweep, size_t size_bytes, size_t align_bytes,
                     size_t wanted_bytes);
/* The span from the first granule that was taken to the last; empty if none was. */
void tj_sweep_taken_span(const Sweep *sweep, size_t *start, size_t *end);

#endif
