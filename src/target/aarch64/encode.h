/* Writes one instruction of glue, and returns its end. */
#ifndef TJ_TARGET_AARCH64_ENCODE_H
#define TJ_TARGET_AARCH64_ENCODE_H

#include "target/glue.h"

#include <string.h>

static inline uint8_t *put(uint8_t *at, uint32_t instruction)
{
    memcpy(at, &instruction, sizeof instruction);
    return at + sizeof instruction;
}

static inline uint8_t *put_with(uint8_t *at, uint32_t instruction, Register d, Register n,
                                Register m)
{
    return put(at, instruction | (d & 31U) | (n & 31U) << 5 | (m & 31U) << 16);
}

#endif
