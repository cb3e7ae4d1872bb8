/* The hole kinds put the right bits in the right place, and refuse what does not fit. */
#include "target/aarch64/holes.h"
#include "target/riscv64/holes.h"
#include "target/x86_64/holes.h"

#include <inttypes.h>
#include <stdio.h>

enum { PLACE = 0x10000ffc, REFUSED = 0 };

typedef struct Example {
    const HoleKind *kind;
    uint32_t before;
    int64_t value;
    uint32_t after; /* as llvm-mc encodes it, or REFUSED */
} Example;

#define A64(name) &tj_aarch64_hole_kinds[A64_##name]
#define RV(name) &tj_riscv64_hole_kinds[RISCV_##name]
#define X86(name) &tj_x86_64_hole_kinds[X86_##name]

static const Example examples[] = {
    {X86(INT8), 0x11223344, -128, 0x11223380},
    {X86(INT8), 0x11223344, 128, REFUSED},
    {X86(INT16), 0x11223344, -32769, REFUSED},
    {X86(INT32), 0x11223344, INT64_C(1) << 31, REFUSED},
    {X86(REL32), 0x11223344, PLACE + (int64_t)INT32_MIN, 0x80000000},
    {X86(REL32), 0x11223344, PLACE + (INT64_C(1) << 31), REFUSED},
    {A64(JUMP26), 0x14000001, PLACE - (1 << 27), 0x16000000},
    {A64(JUMP26), 0x14000001, PLACE + (1 << 27), REFUSED},
    {A64(BRANCH19), 0x54000021, PLACE - 4, 0x54ffffe1},
    {A64(BRANCH19), 0x54000021, PLACE + 2, REFUSED},
    {A64(BRANCH14), 0x36080020, PLACE + 32764, 0x360bffe0},
    {A64(BRANCH14), 0x36080020, PLACE + 32768, REFUSED},
    {A64(PAGE21), 0x90000001, PLACE + 4, 0xb0000001},
    {A64(PAGE21), 0x90000001, PLACE + (INT64_C(1) << 32), REFUSED},
    {A64(LOAD64_LOW12), 0xf9400020, 0x12345ff8, 0xf947fc20},
    {A64(LOAD64_LOW12), 0xf9400020, 0x12345ffc, REFUSED},
    {A64(UNSIGNED12), 0x91000020, 4096, REFUSED},
    {A64(UNSIGNED12_X8), 0xf9400020, -8, REFUSED},
    {A64(SIGNED9), 0xf8400020, -256, 0xf8500020},
    {A64(SHIFT_LEFT), 0x531f7820, 31, 0x53010020},
    {A64(SHIFT_LEFT), 0x531f7820, 32, REFUSED},
    {A64(SHIFT_RIGHT), 0xd341fc20, 63, 0xd37ffc20},
    {A64(TESTED_BIT), 0x36000000, INT64_MIN, 0xb6f80000},
    {A64(TESTED_BIT), 0x36000000, 3, REFUSED},
    {A64(BIT_MASK32), 0x12000020, -1, REFUSED},
    {A64(BIT_MASK32), 0x12000020, 5, REFUSED},
    {A64(BIT_MASK32), 0x12000020, INT64_C(1) << 32, REFUSED},
    {A64(BIT_MASK64), 0x92400020, 0, REFUSED},
    {A64(BIT_MASK64), 0x92400020, 0x0f0f0f0f, REFUSED},
    {RV(BRANCH), 0x00b50063, PLACE - 4096, 0x80b50063},
    {RV(BRANCH), 0x00b50063, PLACE + 4094, 0x7eb50fe3},
    {RV(BRANCH), 0x00b50063, PLACE + 4096, REFUSED},
    {RV(JUMP), 0x0000006f, PLACE - 4, 0xffdff06f},
    {RV(JUMP), 0x0000006f, PLACE + (1 << 20), REFUSED},
    {RV(HIGH20), 0x00000517, PLACE + 0x800, 0x00001517},
    {RV(HIGH20), 0x00000517, PLACE + (int64_t)0x7ffff800, REFUSED},
    {RV(CALL), 0x00000097, PLACE + (int64_t)INT32_MIN - 0x801, REFUSED},
    {RV(LOW12), 0x00050513, PLACE + 0x1800, 0x80050513},
    {RV(STORE_LOW12), 0x00b53023, PLACE - 8, 0xfeb53c23},
    {RV(SIGNED12), 0x00050513, 2048, REFUSED},
    {RV(STORE_SIGNED12), 0x00b53023, -2049, REFUSED},
    {RV(SHIFT), 0x40155513, 63, 0x43f55513},
    {RV(SHIFT), 0x4015551b, 32, REFUSED},
};

static bool holds(const Example *e)
{
    uint32_t words[2] = {e->before, 0};
    bool fits = e->kind->patch((uint8_t *)words, e->value, PLACE);
    if (fits == (e->after != REFUSED) && words[0] == (fits ? e->after : e->before) && !words[1])
        return true;
    printf("%s of %" PRId64 " gave %08x\n", e->kind->name, e->value, words[0]);
    return false;
}

/* Every logical immediate, built as the manual's DecodeBitMasks does. */
static bool masks_hold(unsigned size)
{
    bool ok = true;
    for (unsigned ones = 1; ones < size; ones++) {
        for (unsigned rotation = 0; rotation < size; rotation++) {
            uint64_t mask = 0;
            for (unsigned bit = 0; bit < 64; bit++)
                mask |= (uint64_t)((bit + rotation) % size < ones) << bit;
            uint32_t field =
                (size / 64) << 22 | rotation << 16 | ((-2 * size & 63) | (ones - 1)) << 10;
            ok &= holds(&(Example){A64(BIT_MASK64), 0x92400020, (int64_t)mask, 0x92000020 | field});
            if (size < 64)
                ok &= holds(
                    &(Example){A64(BIT_MASK32), 0x12000020, (int32_t)mask, 0x12000020 | field});
        }
    }
    return ok;
}

int main(void)
{
    bool ok = true;
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++)
        ok &= holds(&examples[i]);
    for (unsigned size = 2; size <= 64; size *= 2)
        ok &= masks_hold(size);
    return !ok;
}
