/* Where each format of instruction has its number (the unprivileged ISA manual, "Base Instruction
 * Formats" and "Immediate Encoding Variants"). Each gives those bits alone. */
#ifndef TJ_TARGET_RISCV64_ENCODE_H
#define TJ_TARGET_RISCV64_ENCODE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool fits_signed(int64_t value, unsigned width)
{
    int64_t limit = INT64_C(1) << (width - 1);
    return value >= -limit && value < limit;
}

static inline uint32_t i_type(int64_t number)
{
    return (uint32_t)number << 20;
}

static inline uint32_t s_type(int64_t number)
{
    return (uint32_t)number >> 5 << 25 | ((uint32_t)number & 31) << 7;
}

static inline uint32_t b_type(int64_t distance)
{
    uint32_t bits = (uint32_t)distance;
    return bits >> 12 << 31 | (bits & 0x7e0) << 20 | (bits & 0x1e) << 7 | (bits & 0x800) >> 4;
}

static inline uint32_t j_type(int64_t distance)
{
    uint32_t bits = (uint32_t)distance;
    return bits >> 20 << 31 | (bits & 0x7fe) << 20 | (bits & 0x800) << 9 | (bits & 0xff000);
}

/* Rounded, since the instruction that adds the low 12 bits takes them as signed. */
static inline uint32_t u_type(int64_t number)
{
    return ((uint32_t)number + 0x800) & 0xfffff000;
}

static inline bool fits_pair(int64_t number)
{
    return number >= (int64_t)INT32_MIN - 0x800 && number <= INT32_MAX - 0x800;
}

/* Always true. */
static inline bool replace_bits(uint8_t *at, uint32_t mask, uint32_t bits)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    word = (word & ~mask) | bits;
    memcpy(at, &word, sizeof word);
    return true;
}

#endif
