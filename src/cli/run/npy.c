/* The format is described in numpy.lib.format:
 *
 *   \x93NUMPY | major | minor | length | {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}
 *
 * and then the elements. The length has two bytes in version 1, and four in versions 2 and 3. */
#include "cli/run/npy.h"

#include "cli/files.h"
#include "cli/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = 6, LENGTH_AT = 8, HEADER_ALIGN_BYTES = 64 };
enum { HAS_DESCR = 1, HAS_ORDER = 2, HAS_SHAPE = 4 };

typedef struct Header {
    const char *path, *at;
    Array *array;
    unsigned keys;
    bool is_fortran, is_big_endian;
} Header;

static bool eat(Header *header, const char *token)
{
    header->at += strspn(header->at, " \t\r\n");
    if (strncmp(header->at, token, strlen(token)) != 0)
        return false;
    header->at += strlen(token);
    return true;
}

/* Ends the string where it lies. NULL if there is none. */
static const char *take_string(Header *header)
{
    if (!eat(header, "'") && !eat(header, "\""))
        return NULL;
    const char *start = header->at;
    char *end = strchr(start, start[-1]);
    if (!end)
        return NULL;
    *end = 0;
    header->at = end + 1;
    return start;
}

static bool take_descr(Header *header)
{
    const char *descr = eat(header, "[") ? "records" : take_string(header);
    if (!descr)
        return false;
    const char *code = descr + (*descr && strchr("<>|=", *descr));
    header->is_big_endian = *descr == '>';
    header->array->element = element_from_numpy(code, strlen(code));
    if (!header->array->element)
        fail("'%s' holds '%.40s'; save booleans, integers, or real or complex floats of up to 64 "
             "bits",
             header->path, descr);
    return true;
}

static bool take_shape(Header *header)
{
    Array *array = header->array;
    if (!eat(header, "("))
        return false;
    for (array->rank = 0; !eat(header, ")");) {
        if (array->rank == MAX_RANK || !isdigit((unsigned char)*header->at))
            return false;
        array->shape[array->rank++] = strtoll(header->at, (char **)&header->at, 10);
        eat(header, "L"); /* from Python 2 */
        if (!eat(header, ","))
            return eat(header, ")");
    }
    return true;
}

static bool take_entry(Header *header)
{
    const char *key = take_string(header);
    if (!key || !eat(header, ":"))
        return false;
    if (strcmp(key, "descr") == 0) {
        header->keys |= HAS_DESCR;
        return take_descr(header);
    }
    if (strcmp(key, "shape") == 0) {
        header->keys |= HAS_SHAPE;
        return take_shape(header);
    }
    header->keys |= HAS_ORDER;
    header->is_fortran = eat(header, "True");
    return strcmp(key, "fortran_order") == 0 && (header->is_fortran || eat(header, "False"));
}

static bool take_dictionary(Header *header)
{
    if (!eat(header, "{"))
        return false;
    while (!eat(header, "}"))
        if (!take_entry(header) || !(eat(header, ",") || *header->at == '}'))
            return false;
    return header->keys == (HAS_DESCR | HAS_ORDER | HAS_SHAPE);
}

/* Returns where the elements start. */
static size_t read_header(Header *header, const Input *file)
{
    if (memcmp(file->text, MAGIC, MAGIC_BYTES) != 0)
        fail("'%s' is not a .npy file; write one with numpy.save%s", file->name,
             memcmp(file->text, "PK", 2) == 0 ? ", not numpy.savez" : "");
    unsigned major = (uint8_t)file->text[MAGIC_BYTES];
    unsigned minor = (uint8_t)file->text[MAGIC_BYTES + 1];
    if (file->length >= LENGTH_AT && (major < 1 || major > 3 || minor))
        fail("'%s' is in version %u.%u of the .npy format; save it in 1.0, 2.0 or 3.0", file->name,
             major, minor);
    size_t length = 0;
    size_t start = LENGTH_AT + (major == 1 ? 2 : 4);
    memcpy(&length, file->text + LENGTH_AT, start - LENGTH_AT);
    if (start + length > file->length)
        fail("'%s' ends within its header; save it again", file->name);
    char *text = format_text("%.*s", (int)(length & INT32_MAX), file->text + start);
    header->at = text;
    if (!take_dictionary(header))
        fail("'%s' has a damaged header, at byte %zu; save it again", file->name,
             start + (size_t)(header->at - text));
    free(text);
    return start + length;
}

static void swap_bytes(char *data, size_t size_bytes, size_t word_bytes)
{
    for (char *word = data; word < data + size_bytes; word += word_bytes) {
        for (char *low = word, *high = word + word_bytes - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
    }
}

void read_npy(const char *path, Array *array)
{
    Input file = map_input(path, true);
    Header header = {.path = file.name, .array = array};
    size_t start = read_header(&header, &file);
    int64_t count = count_elements(array);
    size_t size_bytes = (size_t)count * array->element->size_bytes;
    char shape[SHAPE_TEXT_BYTES];
    if (count == DYNAMIC || size_bytes > file.length - start)
        fail("'%s' has only %zu bytes of data, too few for its %s; save it again", file.name,
             file.length - start, format_shape(array, shape));
    array->data = file.text + start;
    if (header.is_big_endian)
        swap_bytes(array->data, size_bytes, element_part(array->element)->size_bytes);
    for (size_t i = 0; array->element->kind == ELEMENT_BOOL && i < size_bytes; i++)
        if ((uint8_t)array->data[i] > 1) /* a write would copy the page */
            array->data[i] = 1;
    set_row_major(array);
    for (int i = 0; header.is_fortran && count && i < array->rank; i++)
        array->strides[i] = i ? array->strides[i - 1] * array->shape[i - 1] : 1;
}

/* Version 1.0 holds any rank that a memref can have. */
static void write_header(FILE *file, const Array *array)
{
    char text[MAX_RANK * 24 + 2 * HEADER_ALIGN_BYTES];
    char *at = text + sprintf(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                              array->element->size_bytes == 1 ? '|' : '<', array->element->numpy);
    for (int i = 0; i < array->rank; i++)
        at += sprintf(at, "%s%" PRId64, i ? ", " : "", array->shape[i]);
    at = stpcpy(at, array->rank == 1 ? ",), }" : "), }");
    unsigned length = (unsigned)(at - text) + 1;
    length += -(LENGTH_AT + 2 + length) % HEADER_ALIGN_BYTES;
    fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, length & 255, length >> 8, (int)length - 1, text);
}

void write_npy(const char *path, const Array *array)
{
    Array dense = *array;
    if (array->element->kind == ELEMENT_BFLOAT)
        dense.element = element_named("f32");
    if (dense.element != array->element || dense.element->kind == ELEMENT_BOOL ||
        !is_row_major(array)) {
        allocate_array(&dense);
        copy_array(&dense, array, path);
    }
    Draft draft;
    start_draft(&draft, path, false);
    write_header(draft.stream, &dense);
    if (count_elements(&dense))
        fwrite(dense.data, dense.element->size_bytes, (size_t)count_elements(&dense), draft.stream);
    publish_drafts(&draft, 1);
}
