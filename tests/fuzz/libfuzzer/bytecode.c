/* The libFuzzer target for the bytecode reader. The harness allows no generator, so a file that
 * needs one is an error. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

void fuzz_prepare(Input input, tjit_context_options *options)
{
    (void)input, (void)options;
}

tjit_status fuzz_compile(Input input, tjit_context *context, const tjit_compile_options *options,
                         tjit_module **module)
{
    return tjit_compile(context, (const char *)input.bytes, input.size_bytes, options, module);
}

/* Sections state their lengths, so most changes keep the size. Most bytes are small numbers, which
 * have a 1 below them. The header stays, since without it the input is not read as bytecode. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size_bytes, size_t max_bytes, unsigned seed)
{
    enum { MAX_RUN_BYTES = 12 };
    const uint8_t *producer_end = memchr(bytes, 0, size_bytes);
    size_t header_bytes = producer_end ? (size_t)(producer_end - bytes) : 0;
    uint8_t *body = bytes + header_bytes;
    size_t body_bytes = size_bytes - header_bytes;
    unsigned choice = (unsigned)rand_r(&seed) % 16;
    if (!choice || body_bytes <= MAX_RUN_BYTES)
        return header_bytes + LLVMFuzzerMutate(body, body_bytes, max_bytes - header_bytes);
    uint8_t *at = body + (size_t)rand_r(&seed) % body_bytes;
    size_t run_bytes = 1 + (size_t)rand_r(&seed) % MAX_RUN_BYTES;
    run_bytes = at + run_bytes <= body + body_bytes ? run_bytes : 1;
    unsigned number = (unsigned)rand_r(&seed);
    switch (choice) {
    case 1 ... 2: LLVMFuzzerMutate(at, run_bytes, run_bytes); break;
    case 3 ... 4: memmove(at, body + number % (body_bytes - run_bytes), run_bytes); break;
    case 5 ... 6: *at ^= (uint8_t)(1U << number % 8); break;
    case 7 ... 10: *at += (uint8_t)(2 * (number % 9) - 8); break;
    default: *at = (uint8_t)(number % 24 << 1 | 1);
    }
    return size_bytes;
}
