/* A growing buffer for binary formats. Both targets are little-endian, as the host is. */
#ifndef TJ_BASE_BYTES_H
#define TJ_BASE_BYTES_H

#include "base/arena.h"

typedef TJ_ARRAY(uint8_t) Bytes;

/* Appends zeros if `from` is NULL. Returns where they start. */
uint32_t tj_bytes_append(Arena *arena, Bytes *to, const void *from, size_t size_bytes);
uint32_t tj_bytes_string(Arena *arena, Bytes *to, const char *text);
void tj_bytes_number(Arena *arena, Bytes *to, uint64_t number, size_t size_bytes);
void tj_bytes_uleb(Arena *arena, Bytes *to, uint64_t number);
void tj_bytes_sleb(Arena *arena, Bytes *to, int64_t number);
/* Fills the four bytes at `at` with the length of what follows them. */
void tj_bytes_close_length(Bytes *bytes, uint32_t at);

#define TJ_BYTES(arena, to, ...)                                                                   \
    tj_bytes_append(arena, to, (const uint8_t[]){__VA_ARGS__},                                     \
                    sizeof((const uint8_t[]){__VA_ARGS__}))

#endif
