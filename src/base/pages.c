/* A list of mappings that grow fourfold, the newest first. Each starts with its own record. */
#include "base/pages.h"

#include <sys/mman.h>

enum {
    MIN_ALIGN_BYTES = 64,
    FIRST_MAPPING_BYTES = 64 << 10,
    HUGE_PAGE_BYTES = 2 << 20,
    LARGEST_STEP_BYTES = 256 << 20,
};

struct Pages {
    Pages *next;
    size_t size_bytes, used_bytes;
    bool is_writable;
};

static size_t round_up(size_t number, size_t power_of_two)
{
    return (number + power_of_two - 1) & ~(power_of_two - 1);
}

static uint8_t *take_from(Pages *pages, size_t size_bytes, size_t align_bytes)
{
    size_t start = round_up((uintptr_t)pages + pages->used_bytes, align_bytes) - (uintptr_t)pages;
    if (start + size_bytes > pages->size_bytes)
        return NULL;
    pages->used_bytes = start + size_bytes;
    return (uint8_t *)pages + start;
}

static size_t next_size(const Pages *latest, size_t needed_bytes)
{
    size_t size_bytes = latest ? 4 * latest->size_bytes : FIRST_MAPPING_BYTES;
    if (size_bytes > LARGEST_STEP_BYTES)
        size_bytes = LARGEST_STEP_BYTES;
    if (size_bytes < needed_bytes)
        size_bytes = needed_bytes;
    return round_up(size_bytes,
                    size_bytes < HUGE_PAGE_BYTES ? FIRST_MAPPING_BYTES : HUGE_PAGE_BYTES);
}

static Pages *add_mapping(Arena *arena, size_t size_bytes, bool is_writable)
{
    Pages *pages =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    /* Faults on small pages would take several times as long as decoding what fills them. */
    if (size_bytes >= HUGE_PAGE_BYTES)
        madvise(pages, size_bytes, MADV_HUGEPAGE);
    *pages = (Pages){arena->pages, size_bytes, sizeof *pages, is_writable};
    return arena->pages = pages;
}

uint8_t *tj_arena_pages(Arena *arena, uint64_t size_bytes, uint32_t align_bytes, bool is_writable)
{
    if (align_bytes < MIN_ALIGN_BYTES)
        align_bytes = MIN_ALIGN_BYTES;
    Pages *latest = arena->pages;
    while (latest && latest->is_writable != is_writable)
        latest = latest->next;
    if (size_bytes < SIZE_MAX / 8) {
        uint8_t *memory = latest ? take_from(latest, size_bytes, align_bytes) : NULL;
        if (memory)
            return memory;
        latest = add_mapping(arena, next_size(latest, size_bytes + align_bytes), is_writable);
        if (latest)
            return take_from(latest, size_bytes, align_bytes);
    }
    tj_fail(arena->diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
    return NULL;
}

Pages *tj_arena_take_pages(Arena *arena)
{
    Pages *first = arena->pages;
    arena->pages = NULL;
    for (Pages *pages = first; pages; pages = pages->next)
        if (!pages->is_writable) /* if this fails, only a faulty program can tell */
            mprotect(pages, pages->size_bytes, PROT_READ);
    return first;
}

void tj_pages_free(Pages *pages)
{
    for (Pages *next; pages; pages = next) {
        next = pages->next;
        munmap(pages, pages->size_bytes);
    }
}
