/* What the generator must be told about AArch64. */
#include "target/gen/arch.h"

#include "target/aarch64/holes.h"

#include <capstone/capstone.h>
#include <ctype.h>
#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BIT(n) (UINT64_C(1) << (n))
#define V(n) (FIRST_VECTOR_REGISTER + (n))
#define P(n) (FIRST_MASK + (n))

static Register register_named(const char *name)
{
    /* A tuple of consecutive registers, or a mask used as a counter. */
    if (strchr(name, '_') || strncmp(name, "pn", 2) == 0)
        return UNSUPPORTED_REGISTER;
    if (isdigit((unsigned char)name[1])) {
        unsigned number = (unsigned)strtoul(name + 1, NULL, 10);
        if (strchr("wx", name[0]))
            return (Register)number;
        if (name[0] == 'p')
            return (Register)P(number);
        return strchr("bhsdqvz", name[0]) ? (Register)V(number) : UNSUPPORTED_REGISTER;
    }
    if (strcmp(name, "fp") == 0 || strcmp(name, "lr") == 0)
        return name[0] == 'f' ? 29 : 30;
    return strcmp(name, "sp") == 0 || strcmp(name, "wsp") == 0 ? 31 : NO_REGISTER;
}

static RegisterName register_name(Register reg, Type type)
{
    static const char letters[NUM_TYPES + 1] = "?wwwwxsdqzp";
    RegisterName name;
    (void)snprintf(name.text, sizeof name.text, "%c%u", letters[type],
                   reg & (type == TY_MASK ? 15U : 31U));
    return name;
}

/* It shows smstart and its like as writes to registers without names. */
static bool capstone_misreads(unsigned instruction_id, const uint8_t *bytes)
{
    (void)bytes;
    return instruction_id == ARM64_INS_MSR || instruction_id == ARM64_INS_MRS;
}

static void initialize_llvm(void)
{
    TJ_INITIALIZE_LLVM(AArch64);
}

// clang-format off
enum {
    A64_ARITHMETIC = BIT(A64_UNSIGNED12) | BIT(A64_SHIFT_LEFT) | BIT(A64_SHIFT_RIGHT) | BIT(A64_ROTATE) |
                     BIT(A64_LANE_SHIFT),
    A64_SCALED = BIT(A64_UNSIGNED12) | BIT(A64_UNSIGNED12_X2) | BIT(A64_UNSIGNED12_X4) |
                 BIT(A64_UNSIGNED12_X8) | BIT(A64_UNSIGNED12_X16),
};

static const Band bands[] = {
    {HOLE_IMMEDIATE, 0, false, A64_ARITHMETIC, 0, 4095, {0xd6b, 0x296, SMALL_SAMPLES}},
    {HOLE_IMMEDIATE, 0, false, A64_ARITHMETIC, -4095, -1, {-0xd6b, -0x296, -107, -86, -59}},
    {HOLE_IMMEDIATE, 32, true, BIT(A64_TESTED_BIT), 0, 0, {0x400, 0x40000000, 1}},
    {HOLE_IMMEDIATE, 64, true, BIT(A64_TESTED_BIT), 0, 0, {0x400, 0x10000000000, 1}},
    {HOLE_IMMEDIATE, 32, true, BIT(A64_BIT_MASK32), 0, 0, {0x3c, -0x7ff01, 0x33333333}},
    {HOLE_IMMEDIATE, 64, true, BIT(A64_BIT_MASK64), 0, 0, {0x3c, -0x7ff01, 0x3333333333333333}},
    {HOLE_DISPLACEMENT, 0, false, A64_SCALED, 0, 65520, {0xd60, 0x290, 0x50}},
    {HOLE_DISPLACEMENT, 0, false, BIT(A64_SIGNED9), -256, 255, {-0xd7, -0x4a, -0x18}},
    {HOLE_DISPLACEMENT, 0, false, 0, 0, 0, {0}},
};

const Arch tj_aarch64_arch = {
    .target = &tj_aarch64_target,
    .initialize_llvm = initialize_llvm,
    .triple = "aarch64-unknown-linux-gnu",
    .features = "+neon,+reserve-x18",
    .streaming_features = "-neon,+fp-armv8",
    .capstone_arch = CS_ARCH_ARM64, .capstone_mode = CS_MODE_ARM,
    .spelling_features = "+all", /* Capstone 4 knows neither SVE nor SME */
    .capstone_misreads = capstone_misreads,
    .other_features = "rdm lse rcpc jsconv complxnum fptoint fp16fml sha3 sm4 rand mte ls64 pauth "
                      "faminmax lut fp8 fp8fma fp8dot4 fp8dot2",
    .instruction_align = 4,
    .stack_pointer = 31, .frame_pointer = 29,
    .mask_type = TY_MASK,
    .reserved = BIT(16) | BIT(17) | BIT(18) | BIT(29) | BIT(30) | BIT(31) | BIT(V(31)),
    .pins = {{0, 1, 2, 3, 4, 5, 6, 7, 8},
             {V(0), V(1), V(2), V(3), V(4), V(5), V(6), V(7), V(8), V(9), V(10), V(11), V(12)},
             {P(0), P(1), P(2), P(3), P(4), P(5)}},
    .num_pins = {9, 13, 6},
    .base_pin = NO_REGISTER, .slow_base_pin = NO_REGISTER,
    .jump = "b",
    .bands = bands, .num_bands = sizeof bands / sizeof *bands,
    .register_named = register_named, .register_name = register_name,
};
// clang-format on
