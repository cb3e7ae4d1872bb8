/* Shapes, strides and walks over arrays. */
#include "cli/run/array.h"

#include "cli/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ELEMENTS (INT64_C(1) << 48)

static bool eat(const char **text, const char *prefix)
{
    bool is_there = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += is_there ? strlen(prefix) : 0;
    return is_there;
}

static int64_t parse_extent(const char **text)
{
    return eat(text, "?") ? DYNAMIC : strtoll(*text, (char **)text, 10);
}

bool parse_shape(const char **text, Array *array)
{
    for (array->rank = 0; isdigit((unsigned char)**text) || **text == '?'; array->rank++) {
        if (array->rank == MAX_RANK)
            return false;
        array->shape[array->rank] = parse_extent(text);
        if (!eat(text, "x"))
            return false;
    }
    return true;
}

bool parse_type(const char *spelling, EntryType *type)
{
    Array *pattern = &type->pattern;
    *type = (EntryType){0};
    if (eat(&spelling, "memref<"))
        type->form = eat(&spelling, "*x") ? FORM_UNRANKED : FORM_RANKED;
    if (!parse_shape(&spelling, pattern) || !(pattern->element = parse_element(&spelling)))
        return false;
    set_row_major(pattern);
    if (!eat(&spelling, ", strided<["))
        return !eat(&spelling, ", affine_map<");
    for (int i = 0; i < pattern->rank; i++) {
        pattern->strides[i] = parse_extent(&spelling);
        eat(&spelling, ", ");
    }
    if (eat(&spelling, "], offset: "))
        type->offset = parse_extent(&spelling);
    return true;
}

size_t descriptor_words(const EntryType *type)
{
    return type->form == FORM_UNRANKED ? 2 : 3 + 2 * (size_t)type->pattern.rank;
}

/* Text that does not fit is cut. */
static void append_extent(char *text, const char *before, int64_t extent, const char *after)
{
    size_t length = strlen(text);
    if (extent == DYNAMIC)
        snprintf(text + length, SHAPE_TEXT_BYTES - length, "%s?%s", before, after);
    else
        snprintf(text + length, SHAPE_TEXT_BYTES - length, "%s%" PRId64 "%s", before, extent,
                 after);
}

char *format_shape(const Array *array, char text[SHAPE_TEXT_BYTES])
{
    *text = 0;
    for (int i = 0; i < array->rank; i++)
        append_extent(text, "", array->shape[i], "x");
    size_t length = strlen(text);
    snprintf(text + length, SHAPE_TEXT_BYTES - length, "%s", array->element->name);
    return text;
}

char *format_indices(const Walk *walk, char text[SHAPE_TEXT_BYTES])
{
    int rank = walk->array->rank;
    snprintf(text, SHAPE_TEXT_BYTES, "%s", rank ? "" : "[]");
    for (int i = 0; i < rank; i++)
        append_extent(text, i ? ", " : "[", walk->indices[i], i + 1 == rank ? "]" : "");
    return text;
}

static int64_t multiply_sizes(int64_t a, int64_t b)
{
    return a < 0 || b < 0 || (b && a > MAX_ELEMENTS / b) ? DYNAMIC : a * b;
}

int64_t count_elements(const Array *array)
{
    int64_t count = 1;
    for (int i = array->rank; i--;)
        count = multiply_sizes(count, array->shape[i]);
    return count;
}

void set_row_major(Array *array)
{
    int64_t stride = 1;
    for (int i = array->rank; i--;) {
        array->strides[i] = stride;
        stride = multiply_sizes(stride, array->shape[i]);
    }
}

bool is_row_major(const Array *array)
{
    int64_t stride = 1;
    for (int i = array->rank; i--; stride = multiply_sizes(stride, array->shape[i]))
        if (array->shape[i] != 1 && array->strides[i] != stride)
            return false;
    return true;
}

char *allocate_data(size_t size_bytes)
{
    char *memory = calloc(1, size_bytes + DATA_ALIGN_BYTES);
    if (!memory)
        fail("out of memory for an array of %zu bytes", size_bytes);
    keep_forever(memory);
    return memory + -(uintptr_t)memory % DATA_ALIGN_BYTES;
}

void allocate_array(Array *array)
{
    char shape[SHAPE_TEXT_BYTES];
    int64_t count = count_elements(array);
    if (count == DYNAMIC)
        fail("an array of %s is too large", format_shape(array, shape));
    set_row_major(array);
    array->data = allocate_data((size_t)count * array->element->size_bytes);
}

static bool has_shape(const Array *array, const Array *pattern)
{
    for (int i = 0; i < pattern->rank && array->rank == pattern->rank; i++)
        if (pattern->shape[i] != DYNAMIC && pattern->shape[i] != array->shape[i])
            return false;
    return array->rank == pattern->rank;
}

bool match_shape(Array *array, const Array *pattern)
{
    if (has_shape(array, pattern))
        return true;
    Array view = {.element = array->element, .rank = pattern->rank, .data = array->data};
    int next = 0;
    for (int i = 0; i <= pattern->rank; i++) {
        while (next < array->rank && array->shape[next] == 1)
            next++;
        if (i == pattern->rank)
            break;
        view.shape[i] = 1;
        if (pattern->shape[i] == 1)
            continue;
        if (next == array->rank)
            return false;
        view.shape[i] = array->shape[next];
        view.strides[i] = array->strides[next++];
    }
    if (next != array->rank || !has_shape(&view, pattern))
        return false;
    *array = view;
    return true;
}

Walk start_walk(const Array *array)
{
    return (Walk){.array = array, .at = count_elements(array) > 0 ? array->data : NULL};
}

int step_walk(Walk *walk)
{
    const Array *array = walk->array;
    for (int i = array->rank; i--;) {
        int64_t step_bytes = array->strides[i] * array->element->size_bytes;
        if (++walk->indices[i] < array->shape[i]) {
            walk->at += step_bytes;
            return array->rank - 1 - i;
        }
        walk->at -= (array->shape[i] - 1) * step_bytes;
        walk->indices[i] = 0;
    }
    walk->at = NULL;
    return array->rank;
}

void copy_array(const Array *to, const Array *from, const char *what)
{
    Walk source = start_walk(from);
    if (source.at && to->element == from->element && to->element->kind != ELEMENT_BOOL &&
        is_row_major(to) && is_row_major(from)) {
        memcpy(to->data, from->data, (size_t)count_elements(to) * to->element->size_bytes);
        return;
    }
    for (Walk target = start_walk(to); source.at; step_walk(&source), step_walk(&target)) {
        char shapes[3][SHAPE_TEXT_BYTES];
        char number[NUMBER_TEXT_BYTES];
        if (!convert_number(to->element, target.at, from->element, source.at))
            fail("'%s' is %s, and %s is needed, which cannot hold the %s at %s exactly; convert "
                 "it first",
                 what, format_shape(from, shapes[0]), format_shape(to, shapes[1]),
                 format_number(from->element, source.at, number),
                 format_indices(&source, shapes[2]));
    }
}
