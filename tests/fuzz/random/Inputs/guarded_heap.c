/* Each block has a slot between two pages that fault, and lies against one or the other in turn.
 * The rest of the slot is poison, as is a block that is new or freed. So a stray read faults or
 * changes the answer, and a stray write faults or is found. No allocation makes a system call. */
#include "guarded_heap.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NUM_SLOTS = 512, SLOT_BYTES = 256 << 10, MARGIN_BYTES = 256, POISON = 0x5b };

typedef struct Slot {
    uint8_t *block; /* NULL until it is first used */
    size_t size_bytes;
    bool is_live, is_checked;
} Slot;

static Slot slots[NUM_SLOTS];
static uint8_t *heap;
static size_t num_made, num_live;
static bool is_guarding;

void *__real_malloc(size_t size_bytes);
void *__real_calloc(size_t count, size_t size_bytes);
void *__real_realloc(void *memory, size_t size_bytes);
void *__real_aligned_alloc(size_t align_bytes, size_t size_bytes);
void __real_free(void *memory);

static void fail(const char *why)
{
    printf("%s\n", why);
    exit(EXIT_FAILURE);
}

static uint8_t *reserve(size_t size_bytes)
{
    void *memory = mmap(NULL, size_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fail("no memory for the guarded heap");
    return memory;
}

void *guarded_pages(size_t size_bytes)
{
    uint8_t *memory = reserve(size_bytes + SLOT_BYTES);
    mprotect(memory, size_bytes, PROT_READ | PROT_WRITE);
    return memory;
}

static uint8_t *start_of(const Slot *slot)
{
    return heap + (2 * (slot - slots) + 1) * SLOT_BYTES;
}

static uint8_t *margin_before(const Slot *slot)
{
    return slot->block == start_of(slot) ? slot->block : slot->block - MARGIN_BYTES;
}

static uint8_t *margin_after(const Slot *slot)
{
    uint8_t *end = slot->block + slot->size_bytes + MARGIN_BYTES;
    return end < start_of(slot) + SLOT_BYTES ? end : start_of(slot) + SLOT_BYTES;
}

static void expect_poison(const uint8_t *at, const uint8_t *end, const char *why)
{
    for (; at < end; at++)
        if (*at != POISON)
            fail(why);
}

static void check_freed(Slot *slot)
{
    if (slot->block && !slot->is_checked)
        expect_poison(margin_before(slot), margin_after(slot), "a write to a freed block");
    slot->is_checked = true;
}

static void *allocate(size_t align_bytes, size_t size_bytes)
{
    if (num_live == NUM_SLOTS || size_bytes > SLOT_BYTES - 2 * MARGIN_BYTES - align_bytes)
        fail("more memory than any of these programs needs");
    while (slots[num_made % NUM_SLOTS].is_live)
        num_made++;
    Slot *slot = &slots[num_made++ % NUM_SLOTS];
    check_freed(slot);
    bool is_at_end = __builtin_parityl(num_made);
    size_t offset = is_at_end ? (SLOT_BYTES - size_bytes) & -align_bytes : 0;
    *slot = (Slot){start_of(slot) + offset, size_bytes, .is_live = true};
    memset(margin_before(slot), POISON, (size_t)(margin_after(slot) - margin_before(slot)));
    num_live++;
    return slot->block;
}

static Slot *slot_of(const void *memory)
{
    size_t offset = (uintptr_t)memory - (uintptr_t)heap - SLOT_BYTES;
    return heap && offset < 2L * NUM_SLOTS * SLOT_BYTES ? &slots[offset / (2L * SLOT_BYTES)] : NULL;
}

void __wrap_free(void *memory)
{
    Slot *slot = slot_of(memory);
    if (!slot && memory && is_guarding)
        fail("a free of what the program did not allocate");
    if (!slot) {
        __real_free(memory);
        return;
    }
    if (!slot->is_live || memory != slot->block)
        fail("a free of a freed block, or of a part of one");
    expect_poison(margin_before(slot), slot->block, "a write before a block");
    expect_poison(slot->block + slot->size_bytes, margin_after(slot), "a write after a block");
    memset(slot->block, POISON, slot->size_bytes);
    slot->is_live = false;
    num_live--;
}

void *__wrap_malloc(size_t size_bytes)
{
    return is_guarding ? allocate(16, size_bytes) : __real_malloc(size_bytes);
}

void *__wrap_aligned_alloc(size_t align_bytes, size_t size_bytes)
{
    return (is_guarding ? allocate : __real_aligned_alloc)(align_bytes, size_bytes);
}

void *__wrap_calloc(size_t count, size_t size_bytes)
{
    return is_guarding ? memset(allocate(16, count * size_bytes), 0, count * size_bytes)
                       : __real_calloc(count, size_bytes);
}

void *__wrap_realloc(void *memory, size_t size_bytes)
{
    if (!is_guarding)
        return __real_realloc(memory, size_bytes);
    void *moved = allocate(16, size_bytes);
    const Slot *old = slot_of(memory);
    if (old)
        memcpy(moved, memory, old->size_bytes < size_bytes ? old->size_bytes : size_bytes);
    __wrap_free(memory);
    return moved;
}

void begin_guarding(void)
{
    if (!heap) {
        heap = reserve((2L * NUM_SLOTS + 1) * SLOT_BYTES);
        for (const Slot *slot = slots; slot < slots + NUM_SLOTS; slot++)
            mprotect(start_of(slot), SLOT_BYTES, PROT_READ | PROT_WRITE);
    }
    is_guarding = true;
}

void end_guarding(void)
{
    is_guarding = false;
    for (Slot *slot = slots; slot < slots + NUM_SLOTS; slot++)
        if (!slot->is_live)
            check_freed(slot);
}

void expect_no_leak(void)
{
    if (num_live)
        fail("a leak");
}
