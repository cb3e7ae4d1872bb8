/* The bytes of a file in the making. Running out of memory ends the command. */
#ifndef TJ_CLI_AOT_BUFFER_H
#define TJ_CLI_AOT_BUFFER_H

#include <stddef.h>
#include <stdint.h>

typedef struct Buffer {
    char *at;
    size_t count, capacity;
} Buffer;

/* These return where the new bytes start. They are zeros if `bytes` is NULL. */
size_t put_bytes(Buffer *buffer, const void *bytes, size_t size_bytes);
size_t put_string(Buffer *buffer, const char *text);

static inline uint64_t align_up(uint64_t number, uint64_t power_of_two)
{
    return (number + power_of_two - 1) & ~(power_of_two - 1);
}

#endif
