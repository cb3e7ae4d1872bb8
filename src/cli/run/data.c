/* Reads and prints specs:  [SIZEx...]TYPE[=VALUES]  or just  VALUES. */
#include "cli/run/data.h"

#include "cli/files.h"
#include "cli/report.h"
#include "cli/run/npy.h"

#include <stdio.h>
#include <string.h>

#define SEPARATORS "[], \t\r\n"

static bool is_file(const char *text, size_t length)
{
    return *text == '@' || memchr(text, '/', length) ||
           (length >= 4 && memcmp(text + length - 4, ".npy", 4) == 0);
}

/* Returns what follows the type, or NULL if the text does not start with one. */
static const char *parse_head(const char *text, Array *array)
{
    return parse_shape(&text, array) && (array->element = parse_element(&text)) ? text : NULL;
}

size_t first_data_length(const char *text)
{
    size_t length = strcspn(text, ",");
    if (is_file(text, length))
        return has_suffix(text, ".npy") && !memmem(text, length, ".npy", 4) ? strlen(text) : length;
    for (Array ignored; text[length];) {
        const char *next = text + length + 1;
        size_t next_length = strcspn(next, ",");
        if (is_file(next, next_length) || parse_head(next, &ignored))
            break;
        length += 1 + next_length;
    }
    return length;
}

static size_t count_values(const char *text)
{
    size_t count = 0;
    for (; *(text += strspn(text, SEPARATORS)); text += strcspn(text, SEPARATORS))
        count++;
    return count;
}

static void parse_values(const char *spec, const char *text, const Array *array)
{
    char shape[SHAPE_TEXT_BYTES];
    size_t count = (size_t)count_elements(array);
    size_t given = count_values(text);
    size_t size_bytes = array->element->size_bytes;
    if (given != 1 && given != count)
        fail("'%.80s' has %zu values, and %s has %zu; give that many, or one for all", spec, given,
             format_shape(array, shape), count);
    char value[MAX_ELEMENT_BYTES];
    for (size_t i = 0; i < given || i < count; i++) {
        const char *start = text += strspn(text, SEPARATORS);
        if (i < given &&
            (!parse_number(array->element, &text, value) || !strchr(SEPARATORS, *text)))
            fail("'%.80s': '%.*s' is not an %s; give a .npy file or a spec such as 4x8xf32=1.5",
                 spec, (int)strcspn(start, SEPARATORS), start, array->element->name);
        if (i < count)
            memcpy(array->data + i * size_bytes, value, size_bytes);
    }
}

void read_data(const char *text, const Array *usual, Array *array)
{
    if (is_file(text, strlen(text))) {
        read_npy(text + (*text == '@'), array);
        return;
    }
    const char *rest = parse_head(text, array);
    if (!rest && usual && count_elements(usual) != DYNAMIC)
        *array = *usual;
    else if (!rest || (*rest && *rest != '=') || strchr(text, '?'))
        fail("'%.80s' does not give every size and a type; use a .npy file or a spec such as "
             "4x8xf32=1.5",
             text);
    allocate_array(array);
    if (!rest || *rest)
        parse_values(text, rest ? rest + 1 : text, array);
}

static void repeat(char character, int count)
{
    while (count-- > 0)
        putchar(character);
}

void print_array(const Array *array)
{
    char shape[SHAPE_TEXT_BYTES];
    char number[NUMBER_TEXT_BYTES];
    Walk walk = start_walk(array);
    printf("%s=%s", format_shape(array, shape), walk.at ? "" : "[]");
    for (int depth = array->rank; walk.at;) {
        if (depth && array->rank > 1) {
            putchar('\n');
            repeat(' ', array->rank - depth);
        }
        repeat('[', depth);
        fputs(format_number(array->element, walk.at, number), stdout);
        depth = step_walk(&walk);
        repeat(']', depth);
        fputs(!walk.at ? "" : depth ? "," : ", ", stdout);
    }
    putchar('\n');
}
