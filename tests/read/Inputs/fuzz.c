/* A libFuzzer target for the reader; scripts/fuzz-reader builds and runs it.
 * Whatever the text, the reader must not crash, and IR that it accepts must pass the checker. Each
 * input is read twice: as it is, and with one allocation failing. */
#include "base/hash.h"
#include "ir/check.h"
#include "read/read.h"

#include <ctype.h>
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
    bool has_whole_functions = diag.status != TJIT_ERR_MEMORY && diag.status != TJIT_ERR_INTERNAL;
    failing_allocation = 0;
    if (has_whole_functions)
        diag.status = TJIT_OK;
    for (SymbolId id = 1; has_whole_functions && id < module.symbols.count; id++)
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

typedef struct Span {
    const char *at;
    size_t length;
} Span;

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || (c && strchr("%^@!#._-", c));
}

static bool is_line_char(char c)
{
    return c != '\n';
}

static Span span_around(Span text, size_t at, bool (*belongs)(char))
{
    size_t end = at;
    while (at && belongs(text.at[at - 1]))
        at--;
    while (end < text.length && belongs(text.at[end]))
        end++;
    return (Span){text.at + at, end - at};
}

static Span replacement_for(Span text, Span word, unsigned *seed)
{
    static const char *const types[] = {"i1",
                                        "i7",
                                        "i8",
                                        "i32",
                                        "i64",
                                        "i65",
                                        "i128",
                                        "i200",
                                        "i0",
                                        "ui8",
                                        "index",
                                        "f16",
                                        "bf16",
                                        "f32",
                                        "f64",
                                        "f80",
                                        "f128",
                                        "f8E5M2",
                                        "none",
                                        "!llvm.ptr",
                                        "complex<f32>",
                                        "vector<3xi1>",
                                        "vector<2x5xf32>",
                                        "vector<f64>",
                                        "vector<[4]xi8>",
                                        "memref<?xf32>",
                                        "memref<*xi8>",
                                        "memref<i1>",
                                        "tuple<>",
                                        "!llvm.struct<()>",
                                        "!llvm.struct<(i1, f16)>",
                                        "!llvm.array<99 x i8>",
                                        "!llvm.array<0 x i8>",
                                        "!llvm.void"};
    static const char *const numbers[] = {
        "0", "1", "2", "-1", "65", "4294967296", "9223372036854775807", "-9223372036854775808"};
    unsigned choice = (unsigned)rand_r(seed);
    const char *known = NULL;
    if (isdigit((unsigned char)*word.at))
        known = numbers[choice % (sizeof numbers / sizeof *numbers)];
    else if (strchr("if!", *word.at) && rand_r(seed) % 4)
        known = types[choice % (sizeof types / sizeof *types)];
    if (known)
        return (Span){known, strlen(known)};
    Span other = word;
    for (unsigned tries = 0;
         tries < 50 && (other.at == word.at || !other.length || *other.at != *word.at); tries++)
        other = span_around(text, (size_t)rand_r(seed) % text.length, is_word_char);
    return other;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size_bytes, size_t max_bytes);

/* Changing bytes seldom gets past the syntax. So mostly one word or line replaces another, once or
 * everywhere, which reaches the checks and the lowerings. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size_bytes, size_t max_bytes, unsigned seed)
{
    Span text = {(const char *)bytes, size_bytes};
    unsigned choice = (unsigned)rand_r(&seed) % 8;
    bool (*belongs)(char) = choice == 1 ? is_line_char : is_word_char;
    Span old = size_bytes ? span_around(text, (size_t)rand_r(&seed) % size_bytes, belongs) : text;
    if (!choice || !old.length)
        return LLVMFuzzerMutate(bytes, size_bytes, max_bytes);
    Span new = choice == 1 ? span_around(text, (size_t)rand_r(&seed) % size_bytes, belongs)
                           : replacement_for(text, old, &seed);
    char *out = malloc(max_bytes);
    size_t length = 0;
    for (size_t i = 0; out && i < size_bytes && length + new.length < max_bytes;) {
        bool matches = choice < 5 ? text.at + i == old.at
                                  : old.length <= size_bytes - i &&
                                        memcmp(text.at + i, old.at, old.length) == 0;
        Span piece = matches ? new : (Span){text.at + i, 1};
        memcpy(out + length, piece.at, piece.length);
        length += piece.length;
        i += matches ? old.length : 1;
    }
    if (out)
        memcpy(bytes, out, length);
    free(out);
    return length;
}
