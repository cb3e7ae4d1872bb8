/* Patches the fields of AArch64 instructions (Arm ARM, chapter C4; ELF for the Arm 64-bit
 * Architecture, section 5.7). */
#include "target/aarch64/holes.h"

#include <elf.h>
#include <string.h>

/* Replaces `width` bits from bit `low` up. */
static inline bool put(uint8_t *at, unsigned low, unsigned width, uint64_t field)
{
    uint32_t word;
    uint32_t mask = ((1U << width) - 1) << low;
    memcpy(&word, at, sizeof word);
    word = (word & ~mask) | ((uint32_t)field << low & mask);
    memcpy(at, &word, sizeof word);
    return true;
}

static inline bool fits_signed(int64_t value, unsigned width)
{
    int64_t limit = INT64_C(1) << (width - 1);
    return value >= -limit && value < limit;
}

/* The `sf` bit of a data-processing instruction selects 64-bit registers. */
static inline unsigned register_bits(const uint8_t *at)
{
    return at[3] & 0x80 ? 64 : 32;
}

static inline bool put_branch(uint8_t *at, int64_t value, uint64_t place, unsigned low,
                              unsigned width)
{
    int64_t delta = (int64_t)((uint64_t)value - place);
    return !(delta & 3) && fits_signed(delta >> 2, width) &&
           put(at, low, width, (uint64_t)delta >> 2);
}

static bool put_page(uint8_t *at, int64_t value, uint64_t place)
{
    int64_t pages = (value >> 12) - ((int64_t)place >> 12);
    return fits_signed(pages, 21) && put(at, 29, 2, (uint64_t)pages) &&
           put(at, 5, 19, (uint64_t)pages >> 2);
}

static inline bool put_scaled(uint8_t *at, int64_t value, unsigned scale_log2)
{
    return !((uint64_t)value & ~(UINT64_C(0xfff) << scale_log2)) &&
           put(at, 10, 12, (uint64_t)value >> scale_log2);
}

static inline uint64_t rotate_right(uint64_t bits, unsigned count)
{
    return bits >> (count & 63) | bits << (-count & 63);
}

/* A logical immediate is a run of ones, rotated within an element that repeats to fill the word. */
static bool put_bit_mask(uint8_t *at, uint64_t bits)
{
    if (bits == 0 || bits == UINT64_MAX)
        return false;
    uint64_t without_low_ones = bits & (bits + 1);
    unsigned rotation = without_low_ones ? (unsigned)__builtin_ctzll(without_low_ones) : 0;
    uint64_t run = rotate_right(bits, rotation);
    unsigned ones = (unsigned)__builtin_ctzll(~run);
    unsigned size = (unsigned)__builtin_clzll(run) + ones;
    if (rotate_right(bits, size) != bits)
        return false;
    unsigned immr = -rotation & (size - 1);
    unsigned imms = (-(size << 1) | (ones - 1)) & 63;
    return put(at, 10, 13, (size >> 6) << 12 | immr << 6 | imms);
}

static bool put_bit_mask32(uint8_t *at, int64_t value)
{
    return register_bits(at) == 32 && value >= INT32_MIN && value <= UINT32_MAX &&
           put_bit_mask(at, (uint32_t)value * UINT64_C(0x100000001));
}

/* lsl #n is ubfm #(-n mod size), #(size - 1 - n). */
static bool put_shift_left(uint8_t *at, uint64_t count)
{
    unsigned last = register_bits(at) - 1;
    return count <= last && put(at, 10, 12, (-count & last) << 6 | (last - count));
}

static bool put_tested_bit(uint8_t *at, uint64_t mask)
{
    if (mask == 0 || (mask & (mask - 1)))
        return false;
    unsigned bit = (unsigned)__builtin_ctzll(mask);
    return put(at, 19, 5, bit) && put(at, 31, 1, bit >> 5);
}

#define PATCH(name, expression)                                                                    \
    static bool name(uint8_t *at, int64_t value, uint64_t place)                                   \
    {                                                                                              \
        (void)place;                                                                               \
        return expression;                                                                         \
    }

PATCH(branch26, put_branch(at, value, place, 0, 26))
PATCH(branch19, put_branch(at, value, place, 5, 19))
PATCH(branch14, put_branch(at, value, place, 5, 14))
PATCH(low12, put_scaled(at, value & 0xfff, 0))
PATCH(low12_x2, put_scaled(at, value & 0xfff, 1))
PATCH(low12_x4, put_scaled(at, value & 0xfff, 2))
PATCH(low12_x8, put_scaled(at, value & 0xfff, 3))
PATCH(low12_x16, put_scaled(at, value & 0xfff, 4))
PATCH(bit_mask32, put_bit_mask32(at, value))
PATCH(bit_mask64, register_bits(at) == 64 && put_bit_mask(at, (uint64_t)value))
PATCH(unsigned12, put_scaled(at, value, 0))
PATCH(unsigned12_x2, put_scaled(at, value, 1))
PATCH(unsigned12_x4, put_scaled(at, value, 2))
PATCH(unsigned12_x8, put_scaled(at, value, 3))
PATCH(unsigned12_x16, put_scaled(at, value, 4))
PATCH(signed9, fits_signed(value, 9) && put(at, 12, 9, (uint64_t)value))
PATCH(shift_left, put_shift_left(at, (uint64_t)value))
PATCH(shift_right, (uint64_t)value < register_bits(at) && put(at, 16, 6, (uint64_t)value))
PATCH(rotate, (uint64_t)value < register_bits(at) && put(at, 10, 6, (uint64_t)value))
PATCH(tested_bit, put_tested_bit(at, (uint64_t)value))

/* "Advanced SIMD shift by immediate": the field's highest bit that is set gives the lanes' width.
 */
static bool lane_shift(uint8_t *at, int64_t value, uint64_t place)
{
    (void)place;
    uint32_t word;
    memcpy(&word, at, sizeof word);
    uint32_t field = word >> 16 & 127;
    if ((word & 0x9f800400) != 0x0f000400 || field < 8)
        return false;
    int64_t lane_bits = INT64_C(1) << (31 - __builtin_clz(field));
    if (!value || value <= -lane_bits || value >= lane_bits)
        return false;
    word ^= ((field ^ (uint32_t)value) & (uint32_t)(lane_bits - 1)) << 16;
    memcpy(at, &word, sizeof word);
    return true;
}

const HoleKind tj_aarch64_hole_kinds[A64_NUM_HOLE_KINDS] = {
    [A64_JUMP26] = {"jump26", branch26, R_AARCH64_JUMP26, 0, 27},
    [A64_CALL26] = {"call26", branch26, R_AARCH64_CALL26, 0, 27},
    [A64_BRANCH19] = {"branch19", branch19, R_AARCH64_CONDBR19, 0, 20},
    [A64_BRANCH14] = {"branch14", branch14, R_AARCH64_TSTBR14, 0, 15},
    [A64_PAGE21] = {"page21", put_page, R_AARCH64_ADR_PREL_PG_HI21, R_AARCH64_ADR_GOT_PAGE, 0},
    [A64_ADD_LOW12] = {"add_low12", low12, R_AARCH64_ADD_ABS_LO12_NC, 0, 0},
    [A64_LOAD8_LOW12] = {"load8_low12", low12, R_AARCH64_LDST8_ABS_LO12_NC, 0, 0},
    [A64_LOAD16_LOW12] = {"load16_low12", low12_x2, R_AARCH64_LDST16_ABS_LO12_NC, 0, 0},
    [A64_LOAD32_LOW12] = {"load32_low12", low12_x4, R_AARCH64_LDST32_ABS_LO12_NC, 0, 0},
    [A64_LOAD64_LOW12] = {"load64_low12", low12_x8, R_AARCH64_LDST64_ABS_LO12_NC,
                          R_AARCH64_LD64_GOT_LO12_NC, 0},
    [A64_LOAD128_LOW12] = {"load128_low12", low12_x16, R_AARCH64_LDST128_ABS_LO12_NC, 0, 0},
    [A64_BIT_MASK32] = {"bit_mask32", bit_mask32, 0, 0, 0},
    [A64_BIT_MASK64] = {"bit_mask64", bit_mask64, 0, 0, 0},
    [A64_ROTATE] = {"rotate", rotate, 0, 0, 0},
    [A64_UNSIGNED12] = {"unsigned12", unsigned12, 0, 0, 0},
    [A64_UNSIGNED12_X2] = {"unsigned12_x2", unsigned12_x2, 0, 0, 0},
    [A64_UNSIGNED12_X4] = {"unsigned12_x4", unsigned12_x4, 0, 0, 0},
    [A64_UNSIGNED12_X8] = {"unsigned12_x8", unsigned12_x8, 0, 0, 0},
    [A64_UNSIGNED12_X16] = {"unsigned12_x16", unsigned12_x16, 0, 0, 0},
    [A64_SIGNED9] = {"signed9", signed9, 0, 0, 0},
    [A64_SHIFT_LEFT] = {"shift_left", shift_left, 0, 0, 0},
    [A64_SHIFT_RIGHT] = {"shift_right", shift_right, 0, 0, 0},
    [A64_TESTED_BIT] = {"tested_bit", tested_bit, 0, 0, 0},
    [A64_LANE_SHIFT] = {"lane_shift", lane_shift, 0, 0, 0},
};
