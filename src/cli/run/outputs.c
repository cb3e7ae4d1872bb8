/* Prints, writes and checks what a call leaves: its results or, if it has none, its arrays. */
#include "cli/run/data.h"
#include "cli/run/entry.h"
#include "cli/run/npy.h"
#include "cli/streams.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_output(const Entry *entry, const Value *value)
{
    if (entry->function->num_results)
        return value >= entry->results;
    return value->type.form != FORM_SCALAR ||
           (value->memory && value->type.pattern.element->kind == ELEMENT_POINTER);
}

static const Value *end_of_values(const Entry *entry)
{
    return entry->results + entry->function->num_results;
}

/* Passes `argN:`, which names a parameter. NULL if the text does not start so. */
static const Value *take_parameter(const Entry *entry, const char **text)
{
    size_t length = parameter_prefix_length(*text);
    if (!length)
        return NULL;
    unsigned long index = strtoul(*text + 3, NULL, 10);
    if (index >= entry->function->num_params || !entry->params[index].memory)
        fail_at(entry->locate(), "'%.80s': '@%s' has no such --input; they count from arg0", *text,
                entry->name);
    *text += length;
    return &entry->params[index];
}

/* Results are taken from the first. Parameters are taken so as to end with the last, which is where
 * a kernel has its destination. */
static Output *assign_outputs(const Entry *entry, const Strings *texts, const char *flag)
{
    Output *outputs = (Output *)allocate_data(texts->count * sizeof *outputs);
    size_t num_wanted = 0;
    for (size_t i = 0; i < texts->count; i++) {
        outputs[i].text = texts->at[i];
        outputs[i].value = take_parameter(entry, &outputs[i].text);
        num_wanted += !outputs[i].value;
    }
    size_t num_there = 0;
    for (const Value *value = entry->params; value < end_of_values(entry); value++)
        num_there += is_output(entry, value);
    if (num_wanted > num_there)
        fail_at(entry->locate(), "'@%s' has %zu output%s, too few for %zu of %s", entry->name,
                num_there, num_there == 1 ? "" : "s", num_wanted, flag);
    size_t num_skipped = entry->function->num_results ? 0 : num_there - num_wanted;
    Output *next = outputs;
    for (const Value *value = entry->params; num_wanted; value++) {
        if (!is_output(entry, value) || (num_skipped && num_skipped--))
            continue;
        while (next->value)
            next++;
        next->value = value;
        num_wanted--;
    }
    return outputs;
}

/* As far as it is known before the call. NULL if not even the rank is. */
static const Array *known_shape(const Value *value)
{
    if (value->memory)
        return &value->array;
    return value->type.form == FORM_UNRANKED ? NULL : &value->type.pattern;
}

static void match_expected(const Entry *entry, Output *output, const Array *shape)
{
    char shapes[2][SHAPE_TEXT_BYTES];
    if (!match_shape(&output->expected, shape))
        fail_at(entry->locate(), "the output of '@%s' is %s, and the expected '%.80s' is %s",
                entry->name, format_shape(shape, shapes[0]), output->text,
                format_shape(&output->expected, shapes[1]));
}

void prepare_outputs(Entry *entry)
{
    const RunOptions *options = entry->options;
    entry->outputs = assign_outputs(entry, &options->outputs, "--output");
    entry->expected = assign_outputs(entry, &options->expected, "--expect");
    for (size_t i = 0; i < options->expected.count; i++) {
        Output *output = &entry->expected[i];
        const Array *shape = known_shape(output->value);
        if (shape && count_elements(shape) != DYNAMIC) {
            read_data(output->text, shape, &output->expected);
            match_expected(entry, output, shape);
        }
    }
}

static void find_result(const Entry *entry, Value *result)
{
    Array *array = &result->array;
    *array = result->type.pattern;
    array->data = result->at;
    if (result->type.form == FORM_SCALAR)
        return;
    Unranked memref = view_memref(result);
    array->rank = memref.rank >= 0 && memref.rank <= MAX_RANK ? (int)memref.rank : 0;
    size_t extent_bytes = (size_t)array->rank * sizeof(int64_t);
    memcpy(array->shape, memref.descriptor->extents, extent_bytes);
    memcpy(array->strides, memref.descriptor->extents + array->rank, extent_bytes);
    if (array->rank != memref.rank || count_elements(array) == DYNAMIC)
        fail_at(entry->locate(), "'@%s' returned a memref of impossible shape", entry->name);
    array->data =
        memref.descriptor->aligned + memref.descriptor->offset * array->element->size_bytes;
}

/* mlir-runner's result bypasses stdio, so in a pipe or file it comes before whatever the program
 * printed and did not flush. Tests written for it expect that order. */
static int print_scalar(const Array *scalar)
{
    const Element *element = scalar->element;
    char number[NUMBER_TEXT_BYTES];
    double value = (double)load_number(element, scalar->data).real;
    if (element->kind == ELEMENT_POINTER)
        return dprintf(STDOUT_FILENO, "%p\n", *(void **)scalar->data);
    if (is_integer(element) || element->kind == ELEMENT_COMPLEX)
        return dprintf(STDOUT_FILENO, "%s\n", format_number(element, scalar->data, number));
    if (isfinite(value)) /* as llvm::raw_ostream writes a double */
        return dprintf(STDOUT_FILENO, "%e\n", value);
    return dprintf(STDOUT_FILENO, "%s\n", isnan(value) ? "nan" : value < 0 ? "-INF" : "INF");
}

static void print_value(const Value *value)
{
    start_writing();
    if (value->type.form != FORM_SCALAR || value->memory) {
        print_array(&value->array);
        finish_writing(stdout, "an output");
        return;
    }
    if (print_scalar(&value->array) < 0)
        fail("cannot write a result: %s", strerror(errno));
    stop_writing();
}

static void write_outputs(const Entry *entry)
{
    const RunOptions *options = entry->options;
    bool prints_results =
        !options->outputs.count && !options->expected.count && !entry->result_is_status;
    for (const Value *value = entry->params; value < end_of_values(entry); value++) {
        bool is_usual = prints_results && value >= entry->results &&
                        (value->type.form == FORM_SCALAR || !options->has_benchmark);
        if (is_usual || (options->prints_all && is_output(entry, value)))
            print_value(value);
    }
    for (size_t i = 0; i < options->outputs.count; i++) {
        const Output *output = &entry->outputs[i];
        if (strcmp(output->text, "-") == 0)
            print_value(output->value);
        else if (*output->text)
            write_npy(output->text + (*output->text == '@'), &output->value->array);
    }
}

typedef struct Tolerance {
    double absolute, relative;
} Tolerance;

/* The defaults allow for sums of some thousand terms in another order. */
static Tolerance tolerance_for(const Element *element, const RunOptions *options)
{
    unsigned size_bytes = element_part(element)->size_bytes;
    Tolerance usual = is_integer(element)               ? (Tolerance){0, 0}
                      : element->kind == ELEMENT_BFLOAT ? (Tolerance){1e-2, 5e-2}
                      : size_bytes == 2                 ? (Tolerance){1e-3, 1e-2}
                      : size_bytes == 4                 ? (Tolerance){1e-5, 1e-4}
                                                        : (Tolerance){1e-12, 1e-9};
    return (Tolerance){options->atol < 0 ? usual.absolute : options->atol,
                       options->rtol < 0 ? usual.relative : options->rtol};
}

static bool is_close(long double value, long double expected, Tolerance tolerance)
{
    if (!isfinite(value) || !isfinite(expected))
        return value == expected || (isnan(value) && isnan(expected));
    return fabsl(value - expected) <= tolerance.absolute + tolerance.relative * fabsl(expected);
}

static bool check_output(const Entry *entry, Output *output)
{
    const Array *array = &output->value->array;
    const Array *expected = &output->expected;
    if (!expected->element)
        read_data(output->text, array, &output->expected);
    match_expected(entry, output, array);
    Tolerance tolerance = tolerance_for(array->element, entry->options);
    char place[SHAPE_TEXT_BYTES];
    char numbers[2][NUMBER_TEXT_BYTES];
    int64_t num_wrong = 0;
    Walk wanted = start_walk(expected);
    for (Walk walk = start_walk(array); walk.at; step_walk(&walk), step_walk(&wanted)) {
        Number a = load_number_like(array->element, expected->element, walk.at);
        Number b = load_number(expected->element, wanted.at);
        if ((is_close(a.real, b.real, tolerance) &&
             is_close(a.imaginary, b.imaginary, tolerance)) ||
            num_wrong++)
            continue;
        format_indices(&walk, place);
        format_number(array->element, walk.at, numbers[0]);
        format_number(expected->element, wanted.at, numbers[1]);
    }
    if (num_wrong)
        complain("%" PRId64 " of %" PRId64 " elements differ from '%.80s' by more than --atol=%g "
                 "--rtol=%g; the first, at %s, is %s and should be %s",
                 num_wrong, count_elements(array), output->text, tolerance.absolute,
                 tolerance.relative, place, numbers[0], numbers[1]);
    return !num_wrong;
}

int conclude_entry(const Entry *entry)
{
    for (uint32_t i = 0; i < entry->function->num_results; i++)
        find_result(entry, &entry->results[i]);
    write_outputs(entry);
    bool is_right = true;
    for (size_t i = 0; i < entry->options->expected.count; i++)
        is_right &= check_output(entry, &entry->expected[i]);
    /* A C program's status is its own to decide. */
    if (!entry->result_is_status) {
        start_writing();
        finish_writing_if_open(stdout, "what the program printed");
    }
    if (!is_right)
        return EXIT_FAILURE;
    return entry->result_is_status ? *(const uint8_t *)entry->results->at : EXIT_SUCCESS;
}
