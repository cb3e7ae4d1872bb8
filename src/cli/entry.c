/* Turns words into the entry point's arguments, and its results into text. */
#include "entry.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Both targets are little-endian, so a narrow integer is the start of `integer`. */
typedef union Scalar {
    int64_t integer;
    float f32;
    double f64;
    const void *pointer;
} Scalar;

static const struct {
    char name[4];
    uint8_t bits;
} types[] = {
    [TJIT_TYPE_I1] = {"i1", 1},    [TJIT_TYPE_I8] = {"i8", 8},        [TJIT_TYPE_I16] = {"i16", 16},
    [TJIT_TYPE_I32] = {"i32", 32}, [TJIT_TYPE_I64] = {"i64", 64},     [TJIT_TYPE_F32] = {"f32", 32},
    [TJIT_TYPE_F64] = {"f64", 64}, [TJIT_TYPE_POINTER] = {"ptr", 64},
};

/* Takes whatever fits, signed or unsigned, since MLIR's integers have no sign. */
static bool parse_integer(const char *word, unsigned bits, int64_t *value)
{
    if (bits == 1 && (strcmp(word, "true") == 0 || strcmp(word, "false") == 0))
        word = *word == 't' ? "1" : "0";
    bool is_negative = *word == '-';
    const char *digits = word + (is_negative || *word == '+');
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, strncmp(digits, "0x", 2) == 0 ? 16 : 10);
    uint64_t largest = is_negative ? (uint64_t)1 << (bits - 1) : UINT64_MAX >> (64 - bits);
    *value = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    return isdigit((unsigned char)*digits) && !*end && !errno && magnitude <= largest;
}

static bool parse_scalar(const char *word, tjit_type type, Scalar *value)
{
    char *end;
    switch (type) {
    case TJIT_TYPE_POINTER: value->pointer = word; return true;
    case TJIT_TYPE_F32: value->f32 = strtof(word, &end); return *word && !*end;
    case TJIT_TYPE_F64: value->f64 = strtod(word, &end); return *word && !*end;
    default: return parse_integer(word, types[type].bits, &value->integer);
    }
}

static bool returns_only(const tjit_function *function, const char *type)
{
    return function->num_results == 1 && strcmp(types[function->results[0]].name, type) == 0;
}

/* C's main, with or without the environment. */
static bool takes_argv(const tjit_function *function)
{
    static const uint8_t params[] = {TJIT_TYPE_I32, TJIT_TYPE_POINTER, TJIT_TYPE_POINTER};
    return (function->num_params == 2 || function->num_params == 3) &&
           memcmp(function->params, params, function->num_params) == 0 &&
           returns_only(function, "i32");
}

/* The messages start as mlir-runner's do. */
static void check_signature(const tjit_function *function, const Flags *flags, const Input *input)
{
    const char *asked = flags->entry_result;
    if (asked && strcmp(asked, "exit") == 0)
        asked = "i32";
    if (asked && strcmp(asked, "void") == 0) {
        if (function->num_results)
            fail_at(input, function->offset,
                    "expected void function, but '@%s' has a result; leave out "
                    "--entry-point-result",
                    flags->entry);
    } else if (asked && !returns_only(function, asked)) {
        fail_at(input, function->offset,
                "only single %s function result supported, which '@%s' does not have; leave out "
                "--entry-point-result",
                asked, flags->entry);
    }
    if (memchr(function->params, TJIT_TYPE_OTHER, function->num_params) ||
        memchr(function->results, TJIT_TYPE_OTHER, function->num_results))
        fail_at(input, function->offset,
                "the entry point '@%s' may take and return only i1, i8, i16, i32, i64, index, f32, "
                "f64 and pointers; call it from another function",
                flags->entry);
}

static void parse_arguments(Scalar *values, const tjit_function *function, const Flags *flags,
                            const Input *input)
{
    if (function->num_params != (uint32_t)flags->num_arguments)
        fail_at(input, function->offset,
                "'@%s' takes %u argument%s, not %d; give exactly that many after '--'",
                flags->entry, function->num_params, function->num_params == 1 ? "" : "s",
                flags->num_arguments);
    for (uint32_t i = 0; i < function->num_params; i++)
        if (!parse_scalar(flags->arguments[i + 1], function->params[i], &values[i]))
            fail_at(input, function->offset, "argument %u of '@%s' must be an %s, and '%s' is not",
                    i + 1, flags->entry, types[function->params[i]].name, flags->arguments[i + 1]);
}

void prepare_entry(Entry *entry, tjit_context *context, tjit_module *module, const Flags *flags,
                   const Input *input)
{
    const tjit_function *function = tjit_module_function(module, flags->entry);
    if (!function)
        fail("entry point not found: '@%s' is not a function", flags->entry);
    check_signature(function, flags, input);
    size_t count = (size_t)function->num_params + function->num_results + 1;
    Scalar *values = resize(NULL, count * sizeof *values);
    *entry = (Entry){
        .function = function,
        .arguments = resize(NULL, count * sizeof *entry->arguments),
        .result_is_status =
            flags->entry_result ? strcmp(flags->entry_result, "exit") == 0 : takes_argv(function),
    };
    for (size_t i = 0; i < count; i++)
        entry->arguments[i] = &values[i];
    if (takes_argv(function)) {
        flags->arguments[0] = (char *)input->name;
        values[0].integer = flags->num_arguments + 1;
        values[1].pointer = (void *)flags->arguments;
        values[2].pointer = (void *)environ;
    } else {
        parse_arguments(values, function, flags, input);
    }
    if (tjit_module_lookup_packed(module, context, flags->entry, &entry->call) != TJIT_OK)
        exit(EXIT_FAILURE); /* the context has reported why */
}

/* As llvm::raw_ostream writes a double. */
static void print_float(double value)
{
    if (isfinite(value))
        dprintf(STDOUT_FILENO, "%e\n", value);
    else
        dprintf(STDOUT_FILENO, "%s\n", isnan(value) ? "nan" : value < 0 ? "-INF" : "INF");
}

/* mlir-runner's result bypasses stdio, so in a pipe or file it comes before whatever the program
 * printed and did not flush. Tests written for it expect that order. */
static void print_result(tjit_type type, Scalar value)
{
    unsigned unused_bits = type == TJIT_TYPE_I1 ? 0 : 64 - types[type].bits;
    switch (type) {
    case TJIT_TYPE_F32: print_float(value.f32); break;
    case TJIT_TYPE_F64: print_float(value.f64); break;
    case TJIT_TYPE_POINTER: dprintf(STDOUT_FILENO, "%p\n", value.pointer); break;
    default:
        dprintf(STDOUT_FILENO, "%" PRId64 "\n",
                (int64_t)((uint64_t)value.integer << unused_bits) >> unused_bits);
    }
}

int conclude_entry(const Entry *entry)
{
    const tjit_function *function = entry->function;
    const char *results = entry->arguments[function->num_params];
    size_t offset = 0;
    for (uint32_t i = 0; i < function->num_results; i++) {
        size_t size_bytes = (types[function->results[i]].bits + 7U) / 8;
        Scalar value = {0};
        offset = (offset + size_bytes - 1) / size_bytes * size_bytes;
        memcpy(&value, results + offset, size_bytes);
        offset += size_bytes;
        if (entry->result_is_status)
            return (int)(value.integer & 0xff);
        print_result(function->results[i], value);
    }
    return EXIT_SUCCESS;
}
