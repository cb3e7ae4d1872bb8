/* Bump allocation, released in one step, and arrays that grow inside it.
 * A failure returns NULL or false and records TJIT_ERR_MEMORY. */
#ifndef TJ_BASE_ARENA_H
#define TJ_BASE_ARENA_H

#include "base/diag.h"

#include <stddef.h>

typedef struct ArenaChunk ArenaChunk;
typedef struct Pages Pages;

typedef struct Allocator {
    void *(*allocate)(void *user, size_t size_bytes);
    void (*release)(void *user, void *memory, size_t size_bytes);
    void *user;
} Allocator;

/* Start one as `(Arena){.diag = diag}`. */
typedef struct Arena {
    Diag *diag;
    char *next, *limit;
    ArenaChunk *first, *current;
    Pages *pages; /* see pages.h */
} Arena;

void *tj_arena_refill(Arena *arena, size_t size_bytes);

/* Aligned to 8 and not cleared. Never NULL on success, even for no bytes. */
static inline void *tj_arena_alloc(Arena *arena, size_t size_bytes)
{
    if (TJ_UNLIKELY(size_bytes >= (size_t)(arena->limit - arena->next)))
        return tj_arena_refill(arena, size_bytes);
    void *memory = arena->next;
    arena->next += (size_bytes + 7) & ~(size_t)7;
    return memory;
}

void *tj_arena_zeroed(Arena *arena, size_t size_bytes);
void *tj_arena_copy(Arena *arena, const void *bytes, size_t size_bytes);
char *tj_arena_string(Arena *arena, const char *text, size_t length); /* adds the NUL */

/* Forgets every allocation and keeps the memory: fresh pages cost about 1 ms a megabyte. */
void tj_arena_reset(Arena *arena);
void tj_arena_free(Arena *arena);

#define TJ_NEW(arena, Type, count) ((Type *)tj_arena_alloc(arena, sizeof(Type) * (size_t)(count)))
#define TJ_NEW_ZEROED(arena, Type, count)                                                          \
    ((Type *)tj_arena_zeroed(arena, sizeof(Type) * (size_t)(count)))

/* A growing array; all zero is empty. Keep indices, not pointers, across a push. */
#define TJ_ARRAY(Type)                                                                             \
    struct {                                                                                       \
        Type *at;                                                                                  \
        uint32_t count, capacity;                                                                  \
    }

bool tj_array_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                   size_t item_bytes);

/* Makes room for `more` items after the last. */
#define TJ_RESERVE(arena, array, more)                                                             \
    (TJ_LIKELY((size_t)(array).count + (more) <= (array).capacity) ||                              \
     tj_array_grow(arena, (void *)&(array).at, (array).count, &(array).capacity,                   \
                   (size_t)(array).count + (more), sizeof(__typeof__(*(array).at))))

#define TJ_PUSH(arena, array, ...)                                                                 \
    (TJ_RESERVE(arena, array, 1) ? ((array).at[(array).count++] = (__VA_ARGS__), true) : false)

#endif
