/* Checks the entry point's signature, and lays out the arguments of its packed call. */
#include "cli/run/entry.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool returns_only(const tjit_function *function, const char *name)
{
    static const char names[][4] = {[TJIT_TYPE_I32] = "i32",
                                    [TJIT_TYPE_I64] = "i64",
                                    [TJIT_TYPE_F32] = "f32",
                                    [TJIT_TYPE_F64] = "f64",
                                    [TJIT_TYPE_POINTER] = ""};
    return function->num_results == 1 && strcmp(names[function->results[0]], name) == 0;
}

/* C's main, with or without the environment. */
static bool takes_argv(const Entry *entry)
{
    static const uint8_t params[] = {TJIT_TYPE_I32, TJIT_TYPE_POINTER, TJIT_TYPE_POINTER};
    const tjit_function *function = entry->function;
    return (function->num_params == 2 || function->num_params == 3) &&
           memcmp(function->params, params, function->num_params) == 0 &&
           returns_only(function, "i32");
}

/* The messages start as mlir-runner's do. */
static void check_asked_result(const Entry *entry, const char *asked)
{
    if (strcmp(asked, "exit") == 0)
        asked = "i32";
    if (strcmp(asked, "void") == 0) {
        if (entry->function->num_results)
            fail_at(entry->locate(),
                    "expected void function, but '@%s' has a result; leave out "
                    "--entry-point-result",
                    entry->name);
    } else if (!returns_only(entry->function, asked)) {
        fail_at(entry->locate(),
                "only single %s function result supported, which '@%s' does not have; leave out "
                "--entry-point-result",
                asked, entry->name);
    }
}

void check_entry(Entry *entry)
{
    const tjit_function *function = entry->function;
    size_t count = (size_t)function->num_params + function->num_results;
    if (entry->asked_result)
        check_asked_result(entry, entry->asked_result);
    entry->params = (Value *)allocate_data(count * sizeof(Value));
    entry->results = entry->params + function->num_params;
    for (size_t i = 0; i < count; i++)
        if (!parse_type(function->spellings[i], &entry->params[i].type))
            fail_at(entry->locate(),
                    "the entry point '@%s' may take and return only integers of 1, 8, 16, 32 or 64 "
                    "bits, floats of up to 64, complex numbers, pointers, and memrefs or tensors "
                    "of those, not %s; call it from another function",
                    entry->name, function->spellings[i]);
    entry->takes_argv = takes_argv(entry);
    entry->result_is_status =
        entry->asked_result ? strcmp(entry->asked_result, "exit") == 0 : entry->takes_argv;
}

static bool is_memref(const Value *value)
{
    return value->type.form != FORM_SCALAR;
}

/* Gives each value its place in one C struct of them all. */
static char *place_values(Value *values, size_t count)
{
    size_t size_bytes = 0;
    for (size_t i = 0; i < count; i++)
        size_bytes += 8 * descriptor_words(&values[i].type) + MAX_ELEMENT_BYTES;
    char *start = allocate_data(size_bytes);
    char *at = start;
    for (Value *value = values; value < values + count; value++) {
        const Element *element = value->type.pattern.element;
        at += -(uintptr_t)at % (is_memref(value) ? 8 : element_part(element)->size_bytes);
        value->at = at;
        at += is_memref(value) ? 8 * descriptor_words(&value->type) : element->size_bytes;
    }
    return start;
}

static void list_arguments(Entry *entry)
{
    size_t count = 1;
    for (const Value *param = entry->params; param < entry->results; param++)
        count += descriptor_words(&param->type);
    void **next = entry->arguments = (void **)allocate_data(count * sizeof(void *));
    place_values(entry->params, entry->function->num_params);
    for (const Value *param = entry->params; param < entry->results; param++)
        for (size_t i = 0; i < (is_memref(param) ? descriptor_words(&param->type) : 1); i++)
            *next++ = param->at + 8 * i;
    *next = place_values(entry->results, entry->function->num_results);
}

static void pass_argv(const Entry *entry)
{
    const RunOptions *options = entry->options;
    if (options->inputs.count)
        fail_at(entry->locate(), "'@%s' takes argc and argv, not --input; give words after '--'",
                entry->name);
    options->arguments[0] = (char *)entry->program_name;
    *(int32_t *)entry->params[0].at = options->num_arguments + 1;
    *(char ***)entry->params[1].at = options->arguments;
    if (entry->function->num_params == 3)
        *(char ***)entry->params[2].at = environ;
}

static void pass_word(const Entry *entry, const Value *param, const char *word)
{
    const Element *element = param->type.pattern.element;
    const char *rest = word;
    if (element->kind == ELEMENT_POINTER)
        *(const char **)param->at = word;
    else if (!parse_number(element, &rest, param->at) || *rest)
        fail_at(entry->locate(), "argument %td of '@%s' must be an %s, and '%s' is not",
                param - entry->params + 1, entry->name,
                strcmp(element->name, "index") == 0 ? "i64" : element->name, word);
}

/* Either --input gives every parameter, or it gives the memrefs and ARGS the rest. */
static void pass_parameters(const Entry *entry)
{
    const RunOptions *options = entry->options;
    size_t count = entry->function->num_params;
    size_t num_arrays = 0;
    for (size_t i = 0; i < count; i++)
        num_arrays += is_memref(&entry->params[i]);
    size_t num_inputs = options->inputs.count;
    size_t num_words = (size_t)options->num_arguments;
    const char *plural = count == 1 ? "" : "s";
    if (!num_arrays && !num_inputs && num_words != count)
        fail_at(entry->locate(),
                "'@%s' takes %zu argument%s, not %zu; give exactly that many after '--'",
                entry->name, count, plural, num_words);
    if (num_inputs + num_words != count || (num_words && num_inputs != num_arrays))
        fail_at(entry->locate(),
                "'@%s' takes %zu argument%s, and has %zu from --input and %zu after '--'; give "
                "each an --input, such as FILE.npy or 4x8xf32=1.5",
                entry->name, count, plural, num_inputs, num_words);
    const char **input = options->inputs.at;
    char **word = options->arguments + 1;
    for (Value *param = entry->params; param < entry->results; param++) {
        if (num_words && !is_memref(param))
            pass_word(entry, param, *word++);
        else
            pass_input(entry, param, *input++);
    }
}

void prepare_entry(Entry *entry)
{
    list_arguments(entry);
    if (entry->takes_argv)
        pass_argv(entry);
    else
        pass_parameters(entry);
    prepare_outputs(entry);
}

/* By default glibc gives large blocks back at once, and a loop then faults their pages in again on
 * each trip. The first is the most that it allows. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
}

void call_entry(const Entry *entry)
{
    keep_freed_memory();
    if (entry->options->has_benchmark)
        benchmark_entry(entry);
    else
        entry->call(entry->arguments);
}
