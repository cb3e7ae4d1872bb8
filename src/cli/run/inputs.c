/* Gives an --input the layout of its parameter, by a copy unless it has that already. */
#include "cli/run/data.h"
#include "cli/run/entry.h"

#include <string.h>

#define MAX_SPAN (INT64_C(1) << 48)

/* The offsets that an array touches, from its first element's. */
typedef struct Span {
    int64_t lowest, highest;
} Span;

static void widen(Span *span, int64_t size, int64_t stride)
{
    int64_t reach;
    if (__builtin_mul_overflow(size ? size - 1 : 0, stride, &reach) || reach > MAX_SPAN ||
        reach < -MAX_SPAN)
        fail("a parameter's layout spreads it over more memory than there is");
    *(reach < 0 ? &span->lowest : &span->highest) += reach;
}

/* A dynamic stride steps over all that is placed already, which makes a plain memref row-major. */
static Span settle_strides(Array *array)
{
    Span span = {0};
    for (int i = 0; i < array->rank; i++)
        if (array->strides[i] != DYNAMIC)
            widen(&span, array->shape[i], array->strides[i]);
    for (int i = array->rank; i--;) {
        if (array->strides[i] == DYNAMIC) {
            array->strides[i] = span.highest - span.lowest + 1;
            widen(&span, array->shape[i], array->strides[i]);
        }
    }
    return span;
}

/* Returns the address that the descriptor's offset counts from. */
static char *allocate_parameter(Value *param, Span span, int64_t offset)
{
    Array *array = &param->array;
    widen(&span, 2, offset);
    int64_t element_bytes = array->element->size_bytes;
    int64_t before_bytes = (-span.lowest * element_bytes + 63) / 64 * 64;
    param->memory_bytes = (size_t)(before_bytes + (span.highest + 1) * element_bytes);
    param->memory = allocate_data(param->memory_bytes);
    array->data = param->memory + before_bytes + offset * element_bytes;
    return param->memory + before_bytes;
}

/* Static strides may put two elements in one place. */
static bool holds_all(const Array *array, const Array *given)
{
    if (is_row_major(array) || array->data == given->data)
        return true;
    Walk source = start_walk(given);
    for (Walk walk = start_walk(array); walk.at; step_walk(&walk), step_walk(&source)) {
        char value[MAX_ELEMENT_BYTES];
        convert_number(array->element, value, given->element, source.at);
        if (memcmp(value, walk.at, array->element->size_bytes) != 0)
            return false;
    }
    return true;
}

static bool needs_no_conversion(const Array *array, const Array *given)
{
    for (int i = 0; i < array->rank; i++)
        if (array->shape[i] != 1 && array->strides[i] != given->strides[i])
            return false;
    return has_same_bits(array->element, given->element) && count_elements(given) &&
           (uintptr_t)given->data % DATA_ALIGN_BYTES == 0;
}

/* Returns the address that the descriptor's offset counts from. */
static char *place_parameter(Value *param, const Array *given, int64_t offset, const char *text)
{
    Array *array = &param->array;
    Span span = settle_strides(array);
    if (!offset && needs_no_conversion(array, given)) {
        param->memory_bytes = (size_t)count_elements(given) * given->element->size_bytes;
        return param->memory = array->data = given->data;
    }
    char *aligned = allocate_parameter(param, span, offset);
    copy_array(array, given, text);
    return aligned;
}

static void describe(const Value *param, char *aligned, int64_t offset)
{
    const Array *array = &param->array;
    size_t extent_bytes = (size_t)array->rank * sizeof(int64_t);
    Descriptor *descriptor = (Descriptor *)param->at;
    if (param->type.form == FORM_UNRANKED) {
        descriptor = (Descriptor *)allocate_data(sizeof(Descriptor) + 2 * extent_bytes);
        *(Unranked *)param->at = (Unranked){array->rank, descriptor};
    }
    /* The program may free its parameter, which must not take the data from under the outputs. */
    *descriptor = (Descriptor){NULL, aligned, offset};
    memcpy(descriptor->extents, array->shape, extent_bytes);
    memcpy(descriptor->extents + array->rank, array->strides, extent_bytes);
}

void pass_input(const Entry *entry, Value *param, const char *text)
{
    const EntryType *type = &param->type;
    const char *spelling = entry->function->spellings[param - entry->params];
    bool is_pointer = type->form == FORM_SCALAR && type->pattern.element->kind == ELEMENT_POINTER;
    bool has_shape = !is_pointer && type->form != FORM_UNRANKED;
    char shapes[2][SHAPE_TEXT_BYTES];
    Array given;
    read_data(text, has_shape ? &type->pattern : NULL, &given);
    if (has_shape && !match_shape(&given, &type->pattern))
        fail_at(entry->locate(), "argument %td of '@%s' must be %s, and '%.80s' is %s",
                param - entry->params + 1, entry->name, format_shape(&type->pattern, shapes[0]),
                text, format_shape(&given, shapes[1]));

    Array *array = &param->array;
    *array = given;
    array->element = is_pointer ? given.element : type->pattern.element;
    for (int i = 0; i < array->rank; i++)
        array->strides[i] = has_shape ? type->pattern.strides[i] : DYNAMIC;
    int64_t offset = type->offset == DYNAMIC ? 0 : type->offset;
    char *aligned = place_parameter(param, &given, offset, text);
    if (!holds_all(array, &given))
        fail_at(entry->locate(), "'%.80s' is %s, whose elements would overlap in %s", text,
                format_shape(&given, shapes[0]), spelling);
    if (is_pointer)
        *(char **)param->at = aligned;
    else if (type->form == FORM_SCALAR)
        memcpy(param->at, aligned, array->element->size_bytes);
    else
        describe(param, aligned, offset);
}
