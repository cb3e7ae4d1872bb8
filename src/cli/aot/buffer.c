/* Buffers that double as they fill. */
#include "cli/aot/buffer.h"

#include "cli/report.h"

#include <string.h>

size_t put_bytes(Buffer *buffer, const void *bytes, size_t size_bytes)
{
    size_t start = buffer->count;
    buffer->count += size_bytes;
    if (buffer->count >= buffer->capacity) {
        buffer->capacity = 2 * buffer->capacity + size_bytes + 1;
        buffer->at = resize(buffer->at, buffer->capacity);
    }
    if (bytes)
        memcpy(buffer->at + start, bytes, size_bytes);
    else
        memset(buffer->at + start, 0, size_bytes);
    return start;
}

size_t put_string(Buffer *buffer, const char *text)
{
    return put_bytes(buffer, text, strlen(text) + 1);
}
