/* All new code is passed to the function that cleans the caches, in its final form and at the
 * address that it runs from. No emulator needs that, so this stands in for the function and takes
 * notes. x86-64 keeps its caches coherent, and must not pay for the call. */
#include "expect.h"
#include "tjit.h"

#include <string.h>

static struct {
    const char *start, *end;
    char bytes[64];
    int count;
} cleared;

#ifdef __riscv
void note_clearing(char *start, char *end) __asm__("__riscv_flush_icache");
#else
void note_clearing(char *start, char *end) __asm__("__clear_cache");
#endif
void note_clearing(char *start, char *end)
{
    cleared.start = start;
    cleared.end = end;
    cleared.count++;
    memcpy(cleared.bytes, start, sizeof cleared.bytes);
}

static void expect_cleared(const char *code, size_t size_bytes)
{
    if (strcmp(tjit_host_target(), "x86_64") != 0) {
        EXPECT(cleared.count == 1 && cleared.start <= code && code + size_bytes <= cleared.end);
        EXPECT(memcmp(cleared.bytes, cleared.start, sizeof cleared.bytes) == 0);
    } else {
        EXPECT(cleared.count == 0);
    }
    cleared.count = 0;
}

int main(void)
{
    tjit_context *context;
    tjit_builder *b;
    EXPECT(tjit_context_create(NULL, &context) == TJIT_OK);
    EXPECT(tjit_builder_create(context, &b) == TJIT_OK);
    /* Small modules share pages, and large ones do not. Nothing here is run. */
    for (size_t size_bytes = 64; size_bytes < 1 << 20; size_bytes *= 8) {
        tjit_module *module;
        tjit_packed_function packed;
        tjit_builder_reset(b);
        tjit_build_global(b, "table", TJIT_SYMBOL_READ_ONLY, NULL, size_bytes, 1);
        tjit_build_function(b, tjit_build_declare(b, "f", 0, TJIT_TYPE_I64, NULL, 0));
        tjit_build_return(b, tjit_build_int(b, TJIT_TYPE_I64, 1));
        EXPECT(tjit_builder_compile(b, NULL, &module) == TJIT_OK);
        expect_cleared(tjit_module_lookup(module, "f"), 8);
        EXPECT(tjit_module_lookup_packed(module, context, "f", &packed) == TJIT_OK);
        expect_cleared((const char *)packed, 8);
        tjit_module_free(module);
    }
    tjit_builder_free(b);
    tjit_context_free(context);
    return 0;
}
