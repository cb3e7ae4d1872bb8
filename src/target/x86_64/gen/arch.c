/* What the generator must be told about x86-64. */
#include "target/gen/arch.h"

#include "target/x86_64/features.h"
#include "target/x86_64/holes.h"

#include <capstone/capstone.h>
#include <ctype.h>
#include <elf.h>
#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BIT(n) (UINT64_C(1) << (n))
#define V(n) (FIRST_VECTOR_REGISTER + (n))
#define K(n) (FIRST_MASK + (n))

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

static const char names[8][5][4] = {
    {"rax", "eax", "ax", "al", "ah"}, {"rcx", "ecx", "cx", "cl", "ch"},
    {"rdx", "edx", "dx", "dl", "dh"}, {"rbx", "ebx", "bx", "bl", "bh"},
    {"rsp", "esp", "sp", "spl", "-"}, {"rbp", "ebp", "bp", "bpl", "-"},
    {"rsi", "esi", "si", "sil", "-"}, {"rdi", "edi", "di", "dil", "-"},
};

static Register register_named(const char *name)
{
    unsigned number;
    if (is_numbered(name, "r", &number))
        return number < 16 ? (Register)number : UNSUPPORTED_REGISTER;
    if (is_numbered(name, "xmm", &number) || is_numbered(name, "ymm", &number) ||
        is_numbered(name, "zmm", &number))
        return (Register)V(number);
    if (is_numbered(name, "k", &number))
        return strchr(name, '_') ? UNSUPPORTED_REGISTER : (Register)K(number);
    if (strcmp(name, "fs") == 0 || strcmp(name, "gs") == 0)
        return name[0] == 'f' ? SEGMENT_FS : SEGMENT_GS;
    for (Register reg = 0; reg < 8; reg++)
        for (unsigned view = 0; view < 5; view++)
            if (strcmp(name, names[reg][view]) == 0)
                return reg;
    return NO_REGISTER;
}

static bool is_wide(const char *name)
{
    return strncmp(name, "ymm", 3) == 0 || strncmp(name, "zmm", 3) == 0;
}

/* LLVM narrows a general register to suit the operand's type. */
static RegisterName register_name(Register reg, Type type)
{
    const char *prefix = reg < FIRST_VECTOR_REGISTER ? "r"
                         : reg >= FIRST_MASK         ? "k"
                         : type == TY_V512           ? "zmm"
                         : type == TY_V256           ? "ymm"
                                                     : "xmm";
    RegisterName name;
    if (reg < 8)
        (void)snprintf(name.text, sizeof name.text, "%s", names[reg][0]);
    else
        (void)snprintf(name.text, sizeof name.text, "%s%u", prefix, reg & 31U);
    return name;
}

/* Only segments and the address size can be given before the prefix. */
static const uint8_t *evex_prefix(const uint8_t *bytes)
{
    while (*bytes && strchr("\x26\x2e\x36\x3e\x64\x65\x67", *bytes))
        bytes++;
    return *bytes == 0x62 ? bytes : NULL;
}

static bool capstone_misreads(unsigned instruction_id, const uint8_t *bytes)
{
    (void)instruction_id;
    return evex_prefix(bytes) != NULL;
}

/* By how an opcode's name starts. The first row that matches counts. */
static const struct {
    char name[16];
    uint16_t with_evex, with_vex;
} extensions[] = {
    {"K", 0, FEATURE_AVX512},
    {"VPDPBUS", FEATURE_AVX512_VNNI, FEATURE_AVX_VNNI},
    {"VPDPWSS", FEATURE_AVX512_VNNI, FEATURE_AVX_VNNI},
    {"VPDPB", 0, FEATURE_AVX_VNNI_INT8},
    {"VDPBF16PS", FEATURE_AVX512_BF16, 0},
    {"VCVTNE2PS2BF16", FEATURE_AVX512_BF16, 0},
    {"VCVTNE", FEATURE_AVX512_BF16, FEATURE_AVX_CONVERT},
    {"VBCSTNE", 0, FEATURE_AVX_CONVERT},
    {"VPERMB", FEATURE_AVX512_VBMI, 0},
    {"VPERMI2B", FEATURE_AVX512_VBMI, 0},
    {"VPERMT2B", FEATURE_AVX512_VBMI, 0},
    {"VPMULTISHIFT", FEATURE_AVX512_VBMI, 0},
    {"VPCOMPRESSB", FEATURE_AVX512_VBMI2, 0},
    {"VPCOMPRESSW", FEATURE_AVX512_VBMI2, 0},
    {"VPEXPANDB", FEATURE_AVX512_VBMI2, 0},
    {"VPEXPANDW", FEATURE_AVX512_VBMI2, 0},
    {"VPSHLD", FEATURE_AVX512_VBMI2, 0},
    {"VPSHRD", FEATURE_AVX512_VBMI2, 0},
    {"VPMADD52", FEATURE_AVX512_IFMA, 0},
    {"VP2INTERSECT", FEATURE_AVX512_INTERSECT, 0},
};

/* LLVM assembles any instruction for any CPU. Opcode maps 5 and 6 are those of f16 arithmetic. */
static unsigned features_of(const char *opcode_name, const uint8_t *bytes)
{
    const uint8_t *evex = evex_prefix(bytes);
    unsigned features = !evex ? 0 : FEATURE_AVX512 | ((evex[1] & 7) > 4 ? FEATURE_AVX512_FP16 : 0);
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (strncmp(opcode_name, extensions[i].name, strlen(extensions[i].name)) == 0)
            return features | (evex ? extensions[i].with_evex : extensions[i].with_vex);
    return features;
}

static uint32_t plain_relocation(uint32_t type)
{
    switch (type) {
    case R_X86_64_PLT32: return R_X86_64_PC32;
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: return R_X86_64_GOTPCREL;
    default: return type;
    }
}

/* APX takes two bits of the EVEX prefix for more registers. LLVM reads them as part of a vector
 * register's number too, but any other CPU faults on them. */
static bool is_reserved_bit(const uint8_t *instruction, unsigned bit)
{
    const uint8_t *evex = evex_prefix(instruction);
    unsigned first = evex ? 8 * (unsigned)(evex - instruction) : 0;
    return evex && (bit == first + 8 + 3 || bit == first + 16 + 2);
}

static void initialize_llvm(void)
{
    TJ_INITIALIZE_LLVM(X86);
}

enum { X86_NUMBERS = BIT(X86_INT8) | BIT(X86_INT16) | BIT(X86_INT32) };

// clang-format off
/* An immediate's sign is a band of its own: LLVM does `and` of a positive number in 32 bits. */
static const Band bands[] = {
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

/* r8 to r15 and xmm8 to xmm15 force a REX or long VEX prefix. As a base, r12 forces a SIB byte
 * and r13 a displacement. The features spare LLVM's special cases for one number or register. */
const Arch tj_x86_64_arch = {
    .target = &tj_x86_64_target,
    .initialize_llvm = initialize_llvm,
    .triple = "x86_64-unknown-linux-gnu",
    .features = "-slow-3ops-lea,+slow-incdec,-idivq-to-divl,+fast-variable-perlane-shuffle",
    .capstone_arch = CS_ARCH_X86, .capstone_mode = CS_MODE_64,
    .spelling_features = "", .spells_in_second_syntax = true,
    .capstone_misreads = capstone_misreads, .features_of = features_of,
    .other_features = "vaes vpclmulqdq avx512bitalg avx512vpopcntdq avxifma avxvnniint16 rdrnd "
                      "rdseed rdpid fsgsbase rtm pku clflushopt clwb waitpkg movdiri movdir64b "
                      "serialize fxsr xsaveopt xsavec xsaves sha512 sm3 sm4 sse4a fma4 xop tbm "
                      "amx-tile amx-int8 amx-bf16 amx-fp16 avx10.2",
    .plain_relocation = plain_relocation, .is_reserved_bit = is_reserved_bit,
    .instruction_align = 1,
    .stack_pointer = 4, .frame_pointer = 5,
    .mask_type = TY_BITS, .widest_features = FEATURE_AVX512,
    .reserved = BIT(4) | BIT(5) | BIT(11) | BIT(V(15)),
    .pins = {{8, 9, 10, 14, 15, 13, 12, 11},
             {V(8), V(9), V(10), V(11), V(12), V(13), V(14), V(15)},
             {K(1), K(2), K(3), K(4)}},
    .num_pins = {8, 8, 4},
    .kept = 0xef | UINT64_C(0xff) << V(0),
    .base_pin = 12, .slow_base_pin = 13,
    .jump = "jmp", .far_skip_bytes = 128,
    .bands = bands, .num_bands = sizeof bands / sizeof *bands,
    .register_named = register_named, .is_wide = is_wide, .register_name = register_name,
};
// clang-format on
