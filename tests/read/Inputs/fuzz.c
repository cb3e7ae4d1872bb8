/* A libFuzzer target for the reader; scripts/fuzz-reader builds and runs it.
 * Whatever the text, the reader must not crash, and IR that it accepts must pass the checker. Each
 * input is read twice: as it is, and with one allocation failing. */
#include "base/hash.h"
#include "ir/check.h"
#include "read/read.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_ALLOCATION_BYTES = 1 << 28 };

static size_t num_allocations, failing_allocation;

/* These replace the arena's own, so that AddressSanitizer sees every allocation apart. */
struct ArenaChunk {
    ArenaChunk *next;
    char bytes[];
};

void *tj_arena_refill(Arena *arena, size_t size_bytes)
{
    bool fails = ++num_allocations == failing_allocation || size_bytes > MAX_ALLOCATION_BYTES;
    ArenaChunk *chunk = fails ? NULL : malloc(sizeof *chunk + size_bytes);
    if (!chunk) {
        tj_fail(arena->diag, TJIT_ERR_MEMORY, TJ_NO_SOURCE, "out of memory");
        return NULL;
    }
    chunk->next = arena->first;
    arena->first = chunk;
    return chunk->bytes;
}

void tj_arena_reset(Arena *arena)
{
    while (arena->first) {
        ArenaChunk *next = arena->first->next;
        free(arena->first);
        arena->first = next;
    }
}

void tj_arena_free(Arena *arena)
{
    tj_arena_reset(arena);
}

static void read_text(Store *store, const char *text, size_t length)
{
    Diag diag = {0};
    Arena arena = {.diag = &diag};
    Arena scratch = {.diag = &diag};
    Module module;
    ReadResult result;
    num_allocations = 0;
    bool is_read =
        tj_module_init(&module, &arena, &tj_target_x86_64, store) &&
        tj_read(&module, &scratch, &(ReadOptions){.text = text, .length = length}, &result);
    bool is_consistent = is_read != tj_failed(&diag);
    size_t num_needed = num_allocations;
    failing_allocation = 0;
    for (SymbolId id = 1; is_read && id < module.symbols.count; id++)
        if (module.symbols.at[id].kind == SYMBOL_FUNCTION)
            tj_check_function(&module, id, module.symbols.at[id].function, &scratch);
    if (!is_consistent || diag.status == TJIT_ERR_INTERNAL) {
        (void)fprintf(stderr, "%s\n",
                      is_consistent ? diag.message : "the result and the error disagree");
        abort();
    }
    num_allocations = num_needed;
    tj_arena_free(&scratch);
    tj_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static Store *store;
    if (!store)
        store = tj_store_open(&(StoreOptions){.target = &tj_target_x86_64,
                                              .folder = "/dev/null",
                                              .no_generate = true},
                              &(Diag){0});
    read_text(store, (const char *)bytes, size_bytes);
    failing_allocation = 1 + tj_hash_bytes(bytes, size_bytes) % num_allocations;
    read_text(store, (const char *)bytes, size_bytes);
    return 0;
}
