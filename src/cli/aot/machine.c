/* The relocations that the library's objects use, from the System V AMD64 ABI, section 4.4, and ELF
 * for the Arm 64-bit Architecture, section 5.7. A stub jumps to the address in a slot. */
#include "cli/aot/machine.h"

#include <elf.h>
#include <string.h>

static bool fits(int64_t value, unsigned bits)
{
    return value >= -(INT64_C(1) << (bits - 1)) && value < INT64_C(1) << (bits - 1);
}

static bool put_field(char *at, unsigned low, unsigned width, uint64_t field)
{
    uint32_t word;
    uint32_t mask = UINT32_MAX >> (32 - width) << low;
    memcpy(&word, at, sizeof word);
    word = (word & ~mask) | ((uint32_t)field << low & mask);
    memcpy(at, &word, sizeof word);
    return true;
}

static bool put_signed(char *at, unsigned low, unsigned width, int64_t field)
{
    return fits(field, width) && put_field(at, low, width, (uint64_t)field);
}

static bool x86_needs_slot(uint32_t relocation)
{
    return relocation == R_X86_64_GOTPCREL;
}

static bool x86_relocate(char *at, uint32_t relocation, uint64_t value, uint64_t place)
{
    return (relocation == R_X86_64_PC32 || relocation == R_X86_64_PLT32 ||
            relocation == R_X86_64_GOTPCREL) &&
           put_signed(at, 0, 32, (int64_t)(value - place));
}

static bool x86_write_stub(char *at, uint64_t slot, uint64_t place)
{
    static const uint8_t jump_and_trap[] = {0xff, 0x25, 0, 0, 0, 0, 0x0f, 0x0b};
    memcpy(at, jump_and_trap, sizeof jump_and_trap);
    return x86_relocate(at + 2, R_X86_64_PC32, slot, place + 6);
}

static bool arm_needs_slot(uint32_t relocation)
{
    return relocation == R_AARCH64_ADR_GOT_PAGE || relocation == R_AARCH64_LD64_GOT_LO12_NC;
}

static bool arm_relocate(char *at, uint32_t relocation, uint64_t value, uint64_t place)
{
    int64_t distance = (int64_t)(value - place);
    int64_t pages = ((int64_t)value >> 12) - ((int64_t)place >> 12);
    uint64_t low = value & 0xfff;
    switch (relocation) {
    case R_AARCH64_PREL32: return put_signed(at, 0, 32, distance);
    case R_AARCH64_JUMP26:
    case R_AARCH64_CALL26: return put_signed(at, 0, 26, distance >> 2);
    case R_AARCH64_CONDBR19: return put_signed(at, 5, 19, distance >> 2);
    case R_AARCH64_TSTBR14: return put_signed(at, 5, 14, distance >> 2);
    case R_AARCH64_ADR_GOT_PAGE:
    case R_AARCH64_ADR_PREL_PG_HI21:
        return put_signed(at, 5, 19, pages >> 2) && put_field(at, 29, 2, (uint64_t)pages);
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC: return put_field(at, 10, 12, low);
    case R_AARCH64_LDST16_ABS_LO12_NC: return low % 2 == 0 && put_field(at, 10, 12, low / 2);
    case R_AARCH64_LDST32_ABS_LO12_NC: return low % 4 == 0 && put_field(at, 10, 12, low / 4);
    case R_AARCH64_LD64_GOT_LO12_NC:
    case R_AARCH64_LDST64_ABS_LO12_NC: return low % 8 == 0 && put_field(at, 10, 12, low / 8);
    case R_AARCH64_LDST128_ABS_LO12_NC: return low % 16 == 0 && put_field(at, 10, 12, low / 16);
    default: return false;
    }
}

static bool arm_write_stub(char *at, uint64_t slot, uint64_t place)
{
    /* adrp x16, slot; ldr x16, [x16, slot]; br x16 */
    static const uint32_t jump[] = {0x90000010, 0xf9400210, 0xd61f0200};
    memcpy(at, jump, sizeof jump);
    return arm_relocate(at, R_AARCH64_ADR_GOT_PAGE, slot, place) &&
           arm_relocate(at + 4, R_AARCH64_LD64_GOT_LO12_NC, slot, place + 4);
}

const Machine *machine_named(const char *name)
{
    static const Machine machines[] = {
        {"x86_64", "amd64", "/lib64/ld-linux-x86-64.so.2", 4096, R_X86_64_64, x86_needs_slot,
         x86_relocate, x86_write_stub},
        {"aarch64", "arm64", "/lib/ld-linux-aarch64.so.1", 65536, R_AARCH64_ABS64, arm_needs_slot,
         arm_relocate, arm_write_stub},
    };
    return &machines[strcmp(name, machines[0].name) != 0];
}
