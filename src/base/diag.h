/* The first error of a compilation. It sticks, so callers check once per phase. */
#ifndef TJ_BASE_DIAG_H
#define TJ_BASE_DIAG_H

#include "tjit.h"

#include <stdbool.h>
#include <stdint.h>

#define TJ_NO_SOURCE UINT32_MAX
/* On a table's declaration, it spares each use a load of the table's address. */
#define TJ_INTERNAL __attribute__((visibility("hidden")))
/* A slow path that is kept out of line, so that its caller needs no frame. */
#define TJ_APART __attribute__((noinline))
/* The reverse, for one that the compiler thinks too large to copy into a hot caller. */
#define TJ_WITHIN __attribute__((always_inline))
#define TJ_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TJ_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

typedef struct Diag {
    tjit_status status;
    uint32_t source; /* as in the IR (see source_map.h), or TJ_NO_SOURCE */
    char message[1024];
    const struct Allocator *allocator; /* of every arena that reports here; NULL for malloc */
    bool names_flags;                  /* see options.h */
} Diag;

/* Records an error unless one is there already. Returns false, for `return tj_fail(...)`. */
__attribute__((format(printf, 4, 5), cold)) bool tj_fail(Diag *diag, tjit_status status,
                                                         uint32_t source, const char *format, ...);

static inline bool tj_failed(const Diag *diag)
{
    return diag->status != TJIT_OK;
}

#endif
