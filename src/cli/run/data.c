/* Reads and prints specs:  [SIZEx...]TYPE[=VALUES]  or just  VALUES. */
#include "cli/run/data.h"

#include "cli/report.h"
#include "cli/run/npy.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define SEPARATORS "[], \t\r\n"

static bool has_npy_suffix(const char *text, size_t length)
{
    return length >= 4 && memcmp(text + length - 4, ".npy", 4) == 0;
}

static bool is_file(const char *text, size_t length)
{
    return *text == '@' || memchr(text, '/', length) || has_npy_suffix(text, length);
}

/* Returns what follows the type, or NULL if the text does not start with one. */
static const char *parse_head(const char *text, Array *array)
{
    return parse_shape(&text, array) && (array->element = parse_element(&text)) ? text : NULL;
}

size_t parameter_prefix_length(const char *text)
{
    size_t num_digits = strncmp(text, "arg", 3) == 0 ? strspn(text + 3, "0123456789") : 0;
    return num_digits && text[3 + num_digits] == ':' ? 4 + num_digits : 0;
}

/* Of the shortest run of comma-joined pieces that names a file which exists; or 0. */
static size_t existing_file_length(const char *text)
{
    size_t at = *text == '@';
    for (size_t length = 0; (length += strcspn(text + length, ",")) < PATH_MAX; length++) {
        char path[PATH_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%.*s", (int)(length - at), text + at);
        if (is_file(text, length) && stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
            return length;
        if (!text[length])
            break;
    }
    return 0;
}

static size_t spec_length(const char *text)
{
    size_t length = strcspn(text, ",");
    for (Array ignored; text[length];) {
        const char *next = text + length + 1;
        size_t next_length = strcspn(next, ",");
        if (is_file(next, next_length) || parse_head(next, &ignored) ||
            parameter_prefix_length(next))
            break;
        length += 1 + next_length;
    }
    return length;
}

size_t first_data_length(const char *text)
{
    size_t prefix = parameter_prefix_length(text);
    text += prefix;
    size_t length = existing_file_length(text);
    if (length)
        return prefix + length;
    length = strcspn(text, ",");
    return prefix + (is_file(text, length) ? length : spec_length(text));
}

size_t first_output_length(const char *text)
{
    const char *name = text + parameter_prefix_length(text);
    const char *end = strchrnul(name, ',');
    if (end == name || (end == name + 1 && *name == '-'))
        return (size_t)(end - text);
    while (*end && !has_npy_suffix(name, (size_t)(end - name)) && end[1] != '@' &&
           !parameter_prefix_length(end + 1))
        end = strchrnul(end + 1, ',');
    return (size_t)(end - text);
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
