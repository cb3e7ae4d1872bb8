/* The relocations that the library's objects use (ELF for the Arm 64-bit Architecture, 5.7). */
#include "target/aarch64/abi.h"

#include <elf.h>

static bool needs_slot(uint32_t relocation)
{
    return relocation == R_AARCH64_ADR_GOT_PAGE || relocation == R_AARCH64_LD64_GOT_LO12_NC;
}

static bool relocate(char *at, uint32_t relocation, uint64_t value, uint64_t place)
{
    int64_t distance = (int64_t)(value - place);
    int64_t pages = ((int64_t)value >> 12) - ((int64_t)place >> 12);
    uint64_t low = value & 0xfff;
    switch (relocation) {
    case R_AARCH64_PREL32: return tj_put_signed(at, 0, 32, distance);
    case R_AARCH64_JUMP26:
    case R_AARCH64_CALL26: return tj_put_signed(at, 0, 26, distance >> 2);
    case R_AARCH64_CONDBR19: return tj_put_signed(at, 5, 19, distance >> 2);
    case R_AARCH64_TSTBR14: return tj_put_signed(at, 5, 14, distance >> 2);
    case R_AARCH64_ADR_GOT_PAGE:
    case R_AARCH64_ADR_PREL_PG_HI21:
        return tj_put_signed(at, 5, 19, pages >> 2) && tj_put_field(at, 29, 2, (uint64_t)pages);
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC: return tj_put_field(at, 10, 12, low);
    case R_AARCH64_LDST16_ABS_LO12_NC: return low % 2 == 0 && tj_put_field(at, 10, 12, low / 2);
    case R_AARCH64_LDST32_ABS_LO12_NC: return low % 4 == 0 && tj_put_field(at, 10, 12, low / 4);
    case R_AARCH64_LD64_GOT_LO12_NC:
    case R_AARCH64_LDST64_ABS_LO12_NC: return low % 8 == 0 && tj_put_field(at, 10, 12, low / 8);
    case R_AARCH64_LDST128_ABS_LO12_NC: return low % 16 == 0 && tj_put_field(at, 10, 12, low / 16);
    default: return false;
    }
}

static bool write_stub(char *at, uint64_t slot, uint64_t place)
{
    /* adrp x16, slot; ldr x16, [x16, slot]; br x16 */
    static const uint32_t jump[] = {0x90000010, 0xf9400210, 0xd61f0200};
    memcpy(at, jump, sizeof jump);
    return relocate(at, R_AARCH64_ADR_GOT_PAGE, slot, place) &&
           relocate(at + 4, R_AARCH64_LD64_GOT_LO12_NC, slot, place + 4);
}

const Linking tj_aarch64_linking = {
    .debian_name = "arm64",
    .interpreter = "/lib/ld-linux-aarch64.so.1",
    .page_bytes = 65536,
    .needs_slot = needs_slot,
    .relocate = relocate,
    .write_stub = write_stub,
};
