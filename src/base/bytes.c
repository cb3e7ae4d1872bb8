/* Appends bytes, strings and DWARF's variable-length numbers. */
#include "base/bytes.h"

#include <string.h>

uint32_t tj_bytes_append(Arena *arena, Bytes *to, const void *from, size_t size_bytes)
{
    uint32_t start = to->count;
    if (!size_bytes || !TJ_RESERVE(arena, *to, size_bytes))
        return start;
    if (from)
        memcpy(to->at + start, from, size_bytes);
    else
        memset(to->at + start, 0, size_bytes);
    to->count += (uint32_t)size_bytes;
    return start;
}

uint32_t tj_bytes_string(Arena *arena, Bytes *to, const char *text)
{
    return tj_bytes_append(arena, to, text, strlen(text) + 1);
}

void tj_bytes_number(Arena *arena, Bytes *to, uint64_t number, size_t size_bytes)
{
    tj_bytes_append(arena, to, &number, size_bytes);
}

void tj_bytes_uleb(Arena *arena, Bytes *to, uint64_t number)
{
    for (; number > 127; number >>= 7)
        TJ_PUSH(arena, *to, (uint8_t)(number | 128));
    TJ_PUSH(arena, *to, (uint8_t)number);
}

void tj_bytes_sleb(Arena *arena, Bytes *to, int64_t number)
{
    for (; number < -64 || number > 63; number >>= 7)
        TJ_PUSH(arena, *to, (uint8_t)(number | 128));
    TJ_PUSH(arena, *to, (uint8_t)(number & 127));
}

void tj_bytes_close_length(Bytes *bytes, uint32_t at)
{
    uint32_t length = bytes->count - at - (uint32_t)sizeof length;
    if (bytes->count >= at + sizeof length)
        memcpy(bytes->at + at, &length, sizeof length);
}
