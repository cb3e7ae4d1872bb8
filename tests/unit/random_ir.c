/* Compiles random IR at each level and with each stitcher option, and compares what the code
 * writes with what an interpreter does. Arguments: how many programs, and the first seed. */
#include "exec/link.h"
#include "opt/opt.h"
#include "random_ir/generate.h"
#include "stitch/stitch.h"
#include "store/store.h"
#include "target/targets.h"

#include <stdio.h>

enum { DEFAULT_PROGRAMS = 600, FUEL = 60 };

typedef struct Bench {
    Diag diag;
    Arena arena, scratch, lasting;
    Store *store;
    FormCache *forms;
    MemoryPool pool;
    Generator generator;
    uint8_t initial[MEMORY_BYTES], expected[MEMORY_BYTES], actual[MEMORY_BYTES];
} Bench;

static const struct {
    unsigned level;
    StitchOptions stitch;
} settings[] = {
    {0, {0}},
    {0, {.few_registers = true}},
    {0, {.no_register_cache = true, .no_immediates = true, .no_fused_forms = true}},
    {1, {0}},
    {1, {.few_registers = true}},
};

static bool run_compiled(Bench *b, Module *module, SymbolId entry, unsigned setting)
{
    Image image;
    Layout layout;
    Memory memory;
    if (settings[setting].level &&
        !tj_optimize(module, &b->scratch, &(OptOptions){.level = settings[setting].level}))
        return false;
    if (!tj_stitch(&image, module, b->forms, &b->scratch, &settings[setting].stitch) ||
        !tj_lay_out(&layout, module, &image, &b->scratch))
        return false;
    const uintptr_t *addresses =
        tj_link(&memory, module, &image, &layout, &b->scratch, &(LinkOptions){.pool = &b->pool});
    if (!addresses)
        return false;
    memcpy(b->actual, b->initial, MEMORY_BYTES);
    ((void (*)(void *))addresses[entry])(b->actual);
    tj_memory_release(&memory);
    return true;
}

static bool agrees(Bench *b, uint64_t seed, unsigned setting)
{
    Module module;
    tj_arena_reset(&b->arena);
    tj_arena_reset(&b->scratch);
    SymbolId entry = tj_store_new_module(b->store, &module, &b->arena)
                         ? generate(&b->generator, &module, &b->scratch, seed)
                         : 0;
    if (tj_failed(&b->diag))
        return false;
    if (!setting) {
        Datum passed[MAX_CALL_VALUES] = {{.bits = (int64_t)b->expected}};
        memcpy(b->expected, b->initial, MEMORY_BYTES);
        interpret(&module, entry, passed);
    }
    return run_compiled(b, &module, entry, setting) &&
           memcmp(b->expected, b->actual, MEMORY_BYTES) == 0;
}

static bool all_agree(Bench *b, uint64_t first, uint64_t count)
{
    for (uint64_t seed = first; seed < first + count; seed++) {
        for (unsigned setting = 0; setting < sizeof settings / sizeof settings[0]; setting++) {
            if (!agrees(b, seed, setting)) {
                printf("seed %llu, setting %u: %s\n", (unsigned long long)seed, setting,
                       tj_failed(&b->diag) ? b->diag.message : "wrong result");
                return false;
            }
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    static Bench b;
    b.arena = b.scratch = b.lasting = (Arena){.diag = &b.diag};
    for (size_t i = 0; i < MEMORY_BYTES; i++)
        b.initial[i] = (uint8_t)(random_bits(&b.generator) >> 56);
    memcpy(b.initial + FUEL_OFFSET, &(int64_t){FUEL}, sizeof(int64_t));
    b.store =
        tj_store_open(&(StoreOptions){.target = tj_host_target(), .no_generate = true}, &b.diag);
    b.forms = b.store ? tj_form_cache_create(tj_store_library(b.store), &b.lasting) : NULL;
    bool passed = b.forms && all_agree(&b, argc > 2 ? strtoull(argv[2], NULL, 10) : 0,
                                       argc > 1 ? strtoull(argv[1], NULL, 10) : DEFAULT_PROGRAMS);
    tj_memory_close_pool(&b.pool);
    tj_store_close(b.store);
    tj_arena_free(&b.arena);
    tj_arena_free(&b.scratch);
    tj_arena_free(&b.lasting);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
