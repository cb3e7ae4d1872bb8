/* The descriptors of the CPU levels. */
#include "gen/arch.h"

#include "target/aarch64/holes.h"
#include "target/x86_64/holes.h"

#include <capstone/capstone.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BIT(n) (UINT64_C(1) << (n))
#define P(n) (FIRST_MASK + (n))
#define V(n) (FIRST_VECTOR_REGISTER + (n))
/* None is a power of two or, among the first three, a product that needs no multiply. */
#define SMALL_SAMPLES 107, 86, 59, 29, 22, 13, 11, 6, 7, 5

static bool is_numbered(const char *name, const char *prefix, unsigned *number)
{
    size_t length = strlen(prefix);
    if (strncmp(name, prefix, length) != 0 || !isdigit((unsigned char)name[length]))
        return false;
    *number = (unsigned)strtoul(name + length, NULL, 10);
    return true;
}

/* Never operands, but a proof must notice if one appears. */
enum { SEGMENT_FS = NUM_WIDE_REGISTERS, SEGMENT_GS };

static const char x86_names[8][5][4] = {
    {"rax", "eax", "ax", "al", "ah"}, {"rcx", "ecx", "cx", "cl", "ch"},
    {"rdx", "edx", "dx", "dl", "dh"}, {"rbx", "ebx", "bx", "bl", "bh"},
    {"rsp", "esp", "sp", "spl", "-"}, {"rbp", "ebp", "bp", "bpl", "-"},
    {"rsi", "esi", "si", "sil", "-"}, {"rdi", "edi", "di", "dil", "-"},
};

static Register x86_register_named(const char *name)
{
    unsigned number;
    if (is_numbered(name, "r", &number))
        return number < 16 ? (Register)number : UNSUPPORTED_REGISTER;
    if (is_numbered(name, "xmm", &number))
        return number < 16 ? (Register)V(number) : UNSUPPORTED_REGISTER;
    /* Code that uses a whole ymm register must end in vzeroupper, as a kernel does. */
    if (is_numbered(name, "ymm", &number) || is_numbered(name, "zmm", &number))
        return UNSUPPORTED_REGISTER;
    if (strcmp(name, "fs") == 0 || strcmp(name, "gs") == 0)
        return name[0] == 'f' ? SEGMENT_FS : SEGMENT_GS;
    for (Register reg = 0; reg < 8; reg++)
        for (unsigned view = 0; view < 5; view++)
            if (strcmp(name, x86_names[reg][view]) == 0)
                return reg;
    return NO_REGISTER;
}

/* LLVM narrows the register to suit the operand's type. */
static void x86_print_register(Buffer *out, Register reg, Type type)
{
    (void)type;
    if (reg < 8)
        tj_buffer_print(out, "%s", x86_names[reg][0]);
    else
        tj_buffer_print(out, reg < FIRST_VECTOR_REGISTER ? "r%u" : "xmm%u", reg & 31U);
}

static Register a64_register_named(const char *name)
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

static void a64_print_register(Buffer *out, Register reg, Type type)
{
    static const char letters[NUM_TYPES + 1] = "?wwwwxsdqzp";
    tj_buffer_print(out, "%c%u", letters[type], reg & (type == TY_MASK ? 15U : 31U));
}

enum { X86_NUMBERS = BIT(X86_INT8) | BIT(X86_INT16) | BIT(X86_INT32) };

// clang-format off
/* An immediate's sign is a band of its own: LLVM does `and` of a positive number in 32 bits. */
static const Band x86_bands[] = {
    {HOLE_IMMEDIATE, 0, false, X86_NUMBERS, 0, 127, {SMALL_SAMPLES}},
    {HOLE_IMMEDIATE, 0, false, X86_NUMBERS, -128, -1, {-107, -86, -59}},
    {HOLE_IMMEDIATE, 0, false, X86_NUMBERS, 0, INT32_MAX,
     {0x6dcba986, 0x12345679, 0x35a5b, 0x6dca, 0x1235, 0x35b}},
    {HOLE_IMMEDIATE, 0, false, X86_NUMBERS, INT32_MIN, -1,
     {-0x6dcba986, -0x12345679, -0x35a5b, -0x6dca, -0x1235, -0x35b}},
    {HOLE_DISPLACEMENT, 0, false, X86_NUMBERS, -128, 127, {0x68, -0x4b, 0x17}},
    {HOLE_DISPLACEMENT, 0, false, X86_NUMBERS, INT32_MIN, INT32_MAX,
     {0x5a3c1e68, -0x4b2d0f17, 0x1a5}},
};

enum {
    A64_ARITHMETIC = BIT(A64_UNSIGNED12) | BIT(A64_SHIFT_LEFT) | BIT(A64_SHIFT_RIGHT) | BIT(A64_ROTATE),
    A64_SCALED = BIT(A64_UNSIGNED12) | BIT(A64_UNSIGNED12_X2) | BIT(A64_UNSIGNED12_X4) |
                 BIT(A64_UNSIGNED12_X8) | BIT(A64_UNSIGNED12_X16),
};

static const Band a64_bands[] = {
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

/* r8 to r15 and xmm8 to xmm15 force a REX or long VEX prefix. As a base, r12 forces a SIB byte
 * and r13 a displacement. The features spare LLVM's special cases for one number or register. */
#define X86_ARCH(level_features)                                                                   \
    {                                                                                              \
        .triple = "x86_64-unknown-linux-gnu",                                                      \
        .features = "-slow-3ops-lea,+slow-incdec,-idivq-to-divl" level_features,                   \
        .capstone_arch = CS_ARCH_X86, .capstone_mode = CS_MODE_64,                                 \
        .hole_kinds = tj_x86_64_hole_kinds, .num_hole_kinds = X86_NUM_HOLE_KINDS,                  \
        .instruction_align = 1, .registers_per_class = 16,                                         \
        .stack_pointer = 4, .frame_pointer = 5,                                                    \
        .reserved = BIT(4) | BIT(5) | BIT(11) | BIT(V(15)),                                        \
        .pins = {{8, 9, 10, 14, 15, 13, 12, 11},                                                   \
                 {V(8), V(9), V(10), V(11), V(12), V(13), V(14), V(15)}},                          \
        .num_pins = {8, 8},                                                                        \
        .kept = 0xef | UINT64_C(0xff) << V(0),                                                     \
        .base_pin = 12, .slow_base_pin = 13,                                                       \
        .jump = "jmp", .far_skip_bytes = 128,                                                      \
        .bands = x86_bands, .num_bands = COUNT_OF(x86_bands),                                      \
        .register_named = x86_register_named, .print_register = x86_print_register,                \
    }

static const Arch archs[NUM_CPU_LEVELS] = {
    [CPU_X86_64] = X86_ARCH(""),
    [CPU_X86_64_V3] = X86_ARCH(",+avx2,+bmi,+bmi2,+fma,+f16c,+lzcnt,+movbe,"
                               "+crc32,+popcnt,+cx16,+sahf"),
    [CPU_AARCH64] = {
        .triple = "aarch64-unknown-linux-gnu",
        .features = "+neon,+reserve-x18",
        .streaming_features = "-neon,+fp-armv8",
        .capstone_arch = CS_ARCH_ARM64, .capstone_mode = CS_MODE_ARM,
        .hole_kinds = tj_aarch64_hole_kinds, .num_hole_kinds = A64_NUM_HOLE_KINDS,
        .instruction_align = 4, .registers_per_class = 32,
        .stack_pointer = 31, .frame_pointer = 29,
        .reserved = BIT(16) | BIT(17) | BIT(18) | BIT(29) | BIT(30) | BIT(31) | BIT(V(31)),
        .pins = {{0, 1, 2, 3, 4, 5, 6, 7, 8},
                 {V(0), V(1), V(2), V(3), V(4), V(5), V(6), V(7), V(8), V(9), V(10), V(11), V(12)},
                 {P(0), P(1), P(2), P(3), P(4), P(5)}},
        .num_pins = {9, 13, 6},
        .base_pin = NO_REGISTER, .slow_base_pin = NO_REGISTER,
        .jump = "b",
        .bands = a64_bands, .num_bands = COUNT_OF(a64_bands),
        .register_named = a64_register_named, .print_register = a64_print_register,
    },
};
// clang-format on

const Arch *tj_gen_arch(CpuLevel level)
{
    return &archs[level];
}
