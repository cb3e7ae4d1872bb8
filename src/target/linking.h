/* What making an executable or a shared library needs to know of a target. */
#ifndef TJ_TARGET_LINKING_H
#define TJ_TARGET_LINKING_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct Linking {
    const char *debian_name;
    const char *interpreter;
    uint32_t page_bytes; /* the largest that a system may have */
    bool (*needs_slot)(uint32_t relocation);
    /* `place` is the address that `at` will have. Both are false if the value is out of reach. */
    bool (*relocate)(char *at, uint32_t relocation, uint64_t value, uint64_t place);
    /* At most STUB_BYTES, which jump to the address in a slot. */
    bool (*write_stub)(char *at, uint64_t slot, uint64_t place);
} Linking;

/* Replaces `width` bits of a 32-bit word, from bit `low` up. Always true. */
static inline bool tj_put_field(char *at, unsigned low, unsigned width, uint64_t field)
{
    uint32_t word;
    uint32_t mask = UINT32_MAX >> (32 - width) << low;
    memcpy(&word, at, sizeof word);
    word = (word & ~mask) | ((uint32_t)field << low & mask);
    memcpy(at, &word, sizeof word);
    return true;
}

static inline bool tj_put_signed(char *at, unsigned low, unsigned width, int64_t field)
{
    int64_t limit = INT64_C(1) << (width - 1);
    return field >= -limit && field < limit && tj_put_field(at, low, width, (uint64_t)field);
}

#endif
