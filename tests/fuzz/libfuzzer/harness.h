/* What a libFuzzer target supplies. harness.c compiles each input, fails allocations, and judges.
 */
#ifndef TJ_LIBFUZZER_HARNESS_H
#define TJ_LIBFUZZER_HARNESS_H

#include "tjit.h"

#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct Input {
    const uint8_t *bytes;
    size_t size_bytes;
} Input;

/* Called before each context is made, with no fault armed. */
void fuzz_prepare(Input input, tjit_context_options *options);
/* Gives the same outcome each time, unless an allocation fails. */
tjit_status fuzz_compile(Input input, tjit_context *context, const tjit_compile_options *options,
                         tjit_module **module);

/* From libFuzzer. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size_bytes, size_t max_bytes);

#endif
