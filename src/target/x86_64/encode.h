/* The parts of an instruction that follow its opcode (Intel's manual, volume 2, 2.1.5). */
#ifndef TJ_TARGET_X86_64_ENCODE_H
#define TJ_TARGET_X86_64_ENCODE_H

#include "target/glue.h"
#include "target/x86_64/abi.h"
#include "target/x86_64/holes.h"

#include <string.h>

static inline uint8_t *put(uint8_t *at, const void *bytes, size_t size_bytes)
{
    memcpy(at, bytes, size_bytes);
    return at + size_bytes;
}

#define PUT(at, ...) put(at, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static inline uint8_t *put32(uint8_t *at, int32_t value)
{
    return put(at, &value, sizeof value);
}

static inline uint8_t *put_registers(uint8_t *at, Register reg, Register rm)
{
    *at++ = (uint8_t)(0xc0 | (reg & 7) << 3 | (rm & 7));
    return at;
}

static inline uint8_t *put_address(uint8_t *at, Register reg, Register base, int32_t offset,
                                   bool may_be_short)
{
    bool is_short = may_be_short && offset == (int8_t)offset;
    *at++ = (uint8_t)((is_short ? 0x40 : 0x80) | (reg & 7) << 3 | (base & 7));
    if ((base & 7) == RSP)
        *at++ = 0x24;
    put32(at, offset);
    return at + (is_short ? 1 : 4);
}

static inline uint8_t *put_relative(uint8_t *at, GlueHoles *holes)
{
    *holes = (GlueHoles){1, {{at, X86_REL32, -4}}};
    return put32(at, 0);
}

static inline uint8_t *put_symbol(uint8_t *at, Register reg, GlueHoles *holes)
{
    *at++ = (uint8_t)((reg & 7) << 3 | 5);
    return put_relative(at, holes);
}

#endif
