/* Stands between the library and every source of memory: the arenas, malloc and the kernel.
 * CMakeLists.txt has the linker send the library's calls here. */
#include "faults.h"

#include "base/arena.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { BUDGET_BYTES = 256 << 20 };

_Thread_local Faults faults;

static bool fails(size_t size_bytes)
{
    if (!faults.is_counting ||
        (++faults.num_requests != faults.failing && size_bytes <= BUDGET_BYTES - faults.used_bytes))
        return false;
    faults.num_failed++;
    errno = ENOMEM;
    return true;
}

#define WRAP(Result, name, parameters, arguments, size_bytes, failure)                             \
    Result real_##name parameters __asm__("__real_" #name);                                        \
    Result wrap_##name parameters __asm__("__wrap_" #name);                                        \
    Result wrap_##name parameters                                                                  \
    {                                                                                              \
        return fails(size_bytes) ? (failure) : real_##name arguments;                              \
    }

// clang-format off
WRAP(void *, malloc, (size_t size), (size), size, NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), count * size, NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), size, NULL)
WRAP(char *, strdup, (const char *text), (text), 0, NULL)
WRAP(void *, mmap, (void *at, size_t size, int protection, int flags, int file, off_t offset),
     (at, size, protection, flags, file, offset), 0, MAP_FAILED)
WRAP(int, mprotect, (void *at, size_t size, int protection), (at, size, protection), 0, -1)
WRAP(int, memfd_create, (const char *name, unsigned flags), (name, flags), 0, -1)
WRAP(int, ftruncate, (int file, off_t size), (file, size), 0, -1)
WRAP(ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t offset),
     (file, bytes, size, offset), 0, -1)
// clang-format on

int wrap_asprintf(char **text, const char *format, ...) __asm__("__wrap_asprintf");

int wrap_asprintf(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = fails(0) ? -1 : vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

/* Each allocation is a chunk of its own, so that each can fail and AddressSanitizer sees its end.
 */
struct ArenaChunk {
    ArenaChunk *next;
    size_t size_bytes;
    char bytes[];
};

void *tj_arena_refill(Arena *arena, size_t size_bytes)
{
    ArenaChunk *chunk = fails(size_bytes) ? NULL : real_malloc(sizeof *chunk + size_bytes);
    if (!chunk) {
        tj_fail(arena->diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
        return NULL;
    }
    *chunk = (ArenaChunk){arena->first, size_bytes};
    arena->first = chunk;
    faults.used_bytes += size_bytes;
    return chunk->bytes;
}

void tj_arena_reset(Arena *arena)
{
    while (arena->first) {
        ArenaChunk *chunk = arena->first;
        arena->first = chunk->next;
        faults.used_bytes -= chunk->size_bytes;
        free(chunk);
    }
}

void tj_arena_free(Arena *arena)
{
    tj_arena_reset(arena);
}
