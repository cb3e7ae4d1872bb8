/* The libFuzzer target for the reader: its input is a program's text. */
#include "harness.h"

#include <ctype.h>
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
        known = numbers[choice % COUNT_OF(numbers)];
    else if (strchr("if!", *word.at) && rand_r(seed) % 4)
        known = types[choice % COUNT_OF(types)];
    if (known)
        return (Span){known, strlen(known)};
    Span other = word;
    for (unsigned tries = 0;
         tries < 50 && (other.at == word.at || !other.length || *other.at != *word.at); tries++)
        other = span_around(text, (size_t)rand_r(seed) % text.length, is_word_char);
    return other;
}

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
