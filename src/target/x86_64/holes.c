/* Patches the fields of x86-64 instructions. They are little-endian and not aligned. */
#include "target/x86_64/holes.h"

#include <elf.h>
#include <string.h>

static inline bool put_signed(uint8_t *at, int64_t value, unsigned size_bytes)
{
    int64_t limit = INT64_C(1) << (8 * size_bytes - 1);
    if (value < -limit || value >= limit)
        return false;
    memcpy(at, &value, size_bytes);
    return true;
}

static bool patch_rel32(uint8_t *at, int64_t value, uint64_t place)
{
    return put_signed(at, (int64_t)((uint64_t)value - place), 4);
}

#define NUMBER_PATCH(name, size_bytes)                                                             \
    static bool name(uint8_t *at, int64_t value, uint64_t place)                                   \
    {                                                                                              \
        (void)place;                                                                               \
        return put_signed(at, value, size_bytes);                                                  \
    }

NUMBER_PATCH(patch_int8, 1)
NUMBER_PATCH(patch_int16, 2)
NUMBER_PATCH(patch_int32, 4)

const HoleKind tj_x86_64_hole_kinds[X86_NUM_HOLE_KINDS] = {
    [X86_REL32] = {"rel32", patch_rel32, R_X86_64_PC32, R_X86_64_GOTPCREL, 31},
    [X86_INT8] = {"int8", patch_int8, 0, 0, 0},
    [X86_INT16] = {"int16", patch_int16, 0, 0, 0},
    [X86_INT32] = {"int32", patch_int32, 0, 0, 0},
};
