/* What the generator must be told about RISC-V. */
#include "target/gen/arch.h"

#include "target/riscv64/abi.h"
#include "target/riscv64/holes.h"

#include <ctype.h>
#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

#define BIT(n) (UINT64_C(1) << (n))
#define F(n) (FT0 + (n))

// clang-format off
static const RegisterName names[NUM_REGISTERS] = {
    {"zero"}, {"ra"}, {"sp"}, {"gp"}, {"tp"}, {"t0"}, {"t1"}, {"t2"},
    {"s0"}, {"s1"}, {"a0"}, {"a1"}, {"a2"}, {"a3"}, {"a4"}, {"a5"},
    {"a6"}, {"a7"}, {"s2"}, {"s3"}, {"s4"}, {"s5"}, {"s6"}, {"s7"},
    {"s8"}, {"s9"}, {"s10"}, {"s11"}, {"t3"}, {"t4"}, {"t5"}, {"t6"},
    {"ft0"}, {"ft1"}, {"ft2"}, {"ft3"}, {"ft4"}, {"ft5"}, {"ft6"}, {"ft7"},
    {"fs0"}, {"fs1"}, {"fa0"}, {"fa1"}, {"fa2"}, {"fa3"}, {"fa4"}, {"fa5"},
    {"fa6"}, {"fa7"}, {"fs2"}, {"fs3"}, {"fs4"}, {"fs5"}, {"fs6"}, {"fs7"},
    {"fs8"}, {"fs9"}, {"fs10"}, {"fs11"}, {"ft8"}, {"ft9"}, {"ft10"}, {"ft11"},
};
// clang-format on

/* LLVM's own are x10 and f10_d. Assembly may use the psABI's. Zero holds nothing. */
static Register register_named(const char *name)
{
    if (strchr("xfv", name[0]) && isdigit((unsigned char)name[1])) {
        unsigned number = (unsigned)strtoul(name + 1, NULL, 10);
        if (name[0] == 'v' || strstr(name, "_x"))
            return UNSUPPORTED_REGISTER;
        return (Register)(name[0] == 'f' ? F(number) : number ? number : NO_REGISTER);
    }
    for (unsigned reg = RA; reg < NUM_REGISTERS; reg++)
        if (strcmp(names[reg].text, name) == 0)
            return (Register)reg;
    return strcmp(name, "fp") == 0 ? S0 : NO_REGISTER;
}

static RegisterName register_name(Register reg, Type type)
{
    (void)type;
    return names[reg];
}

static bool is_move(const char *opcode_name, const uint8_t *bytes)
{
    bool adds_zero = strcmp(opcode_name, "ADDI") == 0 && bytes[2] < 16 && !bytes[3];
    return adds_zero || strncmp(opcode_name, "FSGNJ_", strlen("FSGNJ_")) == 0;
}

static void initialize_llvm(void)
{
    TJ_INITIALIZE_LLVM(RISCV);
}

// clang-format off
enum { ARITHMETIC = BIT(RISCV_SIGNED12) | BIT(RISCV_SHIFT_BACK) | BIT(RISCV_SHIFT) };

static const Band bands[] = {
    {HOLE_IMMEDIATE, 0, false, ARITHMETIC, 0, 2047, {0x56b, 0x296, SMALL_SAMPLES}},
    {HOLE_IMMEDIATE, 0, false, ARITHMETIC, -2048, -1, {-0x56b, -0x296, -107, -86, -59}},
    {HOLE_DISPLACEMENT, 0, false, BIT(RISCV_SIGNED12) | BIT(RISCV_STORE_SIGNED12), -2048, 2047,
     {0x56b, -0x296, 0x53}},
};

const Arch tj_riscv64_arch = {
    .target = &tj_riscv64_target,
    .initialize_llvm = initialize_llvm,
    .triple = "riscv64-unknown-linux-gnu",
    /* A compressed instruction has room for few registers. Relaxing would leave each branch to a
     * linker. Linux lets a program load and store at any address. */
    .features = "+m,+a,+f,+d,+zicsr,+zifencei,-c,-relax,+unaligned-scalar-mem",
    .capstone_arch = NO_CAPSTONE,
    .spelling_features = "+m,+a,+f,+d,+c,+zifencei,+zba,+zbb,+zbs",
    .other_features = "v zbc zbkb zbkc zbkx zfa zfh zicbom zicboz zicond zknd zkne zknh zksed zksh",
    .instruction_align = 4,
    .stack_pointer = SP, .frame_pointer = S0,
    .reserved = BIT(ZERO) | BIT(RA) | BIT(SP) | BIT(GP) | BIT(TP) | BIT(T2) | BIT(S0) | BIT(T3) |
                BIT(FT11),
    .pins = {{10, 11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 22},
             {F(10), F(11), F(12), F(13), F(14), F(15), F(16), F(17), F(0), F(1), F(2), F(3)}},
    .num_pins = {12, 12},
    .base_pin = NO_REGISTER, .slow_base_pin = NO_REGISTER,
    .jump = "j", .is_move = is_move,
    .bands = bands, .num_bands = sizeof bands / sizeof *bands,
    .register_named = register_named, .register_name = register_name,
};
// clang-format on
