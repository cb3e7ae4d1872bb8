/* A list of chunks that double in size. A reset walks the same list again. */
#include "base/arena.h"

#include "base/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_CHUNK_BYTES = 16 << 10, LARGEST_STEP_BYTES = 8 << 20 };

struct ArenaChunk {
    ArenaChunk *next;
    size_t size_bytes;
    char bytes[];
};

/* Huge pages take a quarter off the time for a million ops, and give smaller programs nothing. */
static void *allocate(size_t size_bytes)
{
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    char *memory = malloc(size_bytes);
    if (memory && size_bytes >= LARGEST_STEP_BYTES) {
        size_t skipped_bytes = -(uintptr_t)memory % HUGE_PAGE_BYTES;
        madvise(memory + skipped_bytes, (size_bytes - skipped_bytes) & -HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
    }
    return memory;
}

static ArenaChunk *insert_chunk(Arena *arena, ArenaChunk **link, size_t needed_bytes)
{
    size_t size_bytes = arena->current ? arena->current->size_bytes * 2 : FIRST_CHUNK_BYTES;
    if (size_bytes > LARGEST_STEP_BYTES)
        size_bytes = LARGEST_STEP_BYTES;
    if (size_bytes < needed_bytes)
        size_bytes = needed_bytes;
    const Allocator *allocator = arena->diag->allocator;
    size_t whole_bytes = sizeof(ArenaChunk) + size_bytes;
    ArenaChunk *chunk =
        allocator ? allocator->allocate(allocator->user, whole_bytes) : allocate(whole_bytes);
    if (!chunk)
        return NULL;
    chunk->next = *link;
    chunk->size_bytes = size_bytes;
    *link = chunk;
    return chunk;
}

static void *out_of_memory(Arena *arena)
{
    tj_fail(arena->diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
    return NULL;
}

void *tj_arena_refill(Arena *arena, size_t size_bytes)
{
    if (size_bytes > SIZE_MAX / 4)
        return out_of_memory(arena);
    size_t rounded_bytes = (size_bytes + 7) & ~(size_t)7;
    ArenaChunk **link = arena->current ? &arena->current->next : &arena->first;
    while (*link && (*link)->size_bytes < rounded_bytes)
        link = &(*link)->next;
    ArenaChunk *chunk = *link ? *link : insert_chunk(arena, link, rounded_bytes);
    if (!chunk)
        return out_of_memory(arena);
    arena->current = chunk;
    arena->next = chunk->bytes + rounded_bytes;
    arena->limit = chunk->bytes + chunk->size_bytes;
    return chunk->bytes;
}

void *tj_arena_zeroed(Arena *arena, size_t size_bytes)
{
    void *memory = tj_arena_alloc(arena, size_bytes);
    return memory ? memset(memory, 0, size_bytes) : NULL;
}

void *tj_arena_copy(Arena *arena, const void *bytes, size_t size_bytes)
{
    void *memory = tj_arena_alloc(arena, size_bytes);
    return memory && size_bytes ? memcpy(memory, bytes, size_bytes) : memory;
}

char *tj_arena_string(Arena *arena, const char *text, size_t length)
{
    char *copy = tj_arena_alloc(arena, length + 1);
    if (!copy)
        return NULL;
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

void tj_arena_reset(Arena *arena)
{
    if (TJ_UNLIKELY(arena->pages))
        tj_pages_free(tj_arena_take_pages(arena));
    arena->current = NULL;
    arena->next = arena->limit = NULL;
}

void tj_arena_free(Arena *arena)
{
    while (arena->first) {
        ArenaChunk *chunk = arena->first;
        arena->first = chunk->next;
        const Allocator *allocator = arena->diag->allocator;
        if (allocator)
            allocator->release(allocator->user, chunk, sizeof *chunk + chunk->size_bytes);
        else
            free(chunk);
    }
    tj_arena_reset(arena);
}

bool tj_array_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                   size_t item_bytes)
{
    if (wanted > INT32_MAX)
        return tj_fail(arena->diag, TJIT_ERR_RANGE, TJ_NO_SOURCE, "the program is too large");
    size_t grown = *capacity ? (size_t)*capacity * 2 : 16;
    if (grown < wanted)
        grown = wanted;
    void *memory = tj_arena_alloc(arena, grown * item_bytes);
    if (!memory)
        return false;
    void *old;
    memcpy((void *)&old, items, sizeof old);
    if (count)
        memcpy(memory, old, count * item_bytes);
    memcpy(items, (void *)&memory, sizeof memory);
    *capacity = (uint32_t)grown;
    return true;
}
