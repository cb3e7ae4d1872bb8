/* Patches the fields of RISC-V instructions (the psABI, "Relocations"). */
#include "target/riscv64/holes.h"

#include "target/riscv64/encode.h"

#include <elf.h>

static bool put_i(uint8_t *at, int64_t number)
{
    return replace_bits(at, i_type(-1), i_type(number));
}

static bool put_s(uint8_t *at, int64_t number)
{
    return replace_bits(at, s_type(-1), s_type(number));
}

static bool put_high(uint8_t *at, int64_t distance)
{
    return fits_pair(distance) && replace_bits(at, 0xfffff000, u_type(distance));
}

static bool reaches(int64_t distance, unsigned width)
{
    return !(distance & 1) && fits_signed(distance, width);
}

/* A shift, a rotate or an op on one bit. The forms for 32 bits have a narrower field. */
static bool put_shift(uint8_t *at, int64_t count, bool is_back)
{
    enum { OP_IMM = 0x13, OP_IMM_32 = 0x1b };
    unsigned opcode = at[0] & 0x7f;
    int64_t last = opcode == OP_IMM ? 63 : 31;
    count = is_back && count > 0 ? last + 1 - count : is_back ? -1 : count;
    return (opcode == OP_IMM || opcode == OP_IMM_32) && (at[1] & 0x30) == 0x10 && count >= 0 &&
           count <= last && replace_bits(at, i_type(last), i_type(count));
}

#define PATCH(name, expression)                                                                    \
    static bool name(uint8_t *at, int64_t value, uint64_t place)                                   \
    {                                                                                              \
        int64_t distance = (int64_t)((uint64_t)value - place);                                     \
        (void)distance;                                                                            \
        return expression;                                                                         \
    }

PATCH(branch, reaches(distance, 13) && replace_bits(at, b_type(-1), b_type(distance)))
PATCH(jump, reaches(distance, 21) && replace_bits(at, j_type(-1), j_type(distance)))
PATCH(call, put_high(at, distance) && put_i(at + 4, distance))
PATCH(high20, put_high(at, distance))
PATCH(low12, put_i(at, distance))
PATCH(store_low12, put_s(at, distance))
PATCH(signed12, fits_signed(value, 12) && put_i(at, value))
PATCH(store_signed12, fits_signed(value, 12) && put_s(at, value))
PATCH(shift_back, put_shift(at, value, true))
PATCH(shift, put_shift(at, value, false))

const HoleKind tj_riscv64_hole_kinds[RISCV_NUM_HOLE_KINDS] = {
    [RISCV_BRANCH] = {"branch", branch, R_RISCV_BRANCH, 0, 12},
    [RISCV_JUMP] = {"jump", jump, R_RISCV_JAL, 0, 20},
    [RISCV_CALL] = {"call", call, R_RISCV_CALL_PLT, 0, 30},
    [RISCV_HIGH20] = {"high20", high20, R_RISCV_PCREL_HI20, R_RISCV_GOT_HI20, 0},
    [RISCV_LOW12] = {"low12", low12, R_RISCV_PCREL_LO12_I, R_RISCV_PCREL_LO12_I, 0},
    [RISCV_STORE_LOW12] = {"store_low12", store_low12, R_RISCV_PCREL_LO12_S, 0, 0},
    [RISCV_SIGNED12] = {"signed12", signed12, 0, 0, 0},
    [RISCV_STORE_SIGNED12] = {"store_signed12", store_signed12, 0, 0, 0},
    [RISCV_SHIFT_BACK] = {"shift_back", shift_back, 0, 0, 0},
    [RISCV_SHIFT] = {"shift", shift, 0, 0, 0},
};
