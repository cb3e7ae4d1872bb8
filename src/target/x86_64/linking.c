/* The relocations that the library's objects use (System V AMD64 ABI, 4.4). */
#include "target/x86_64/abi.h"

#include <elf.h>

static bool needs_slot(uint32_t relocation)
{
    return relocation == R_X86_64_GOTPCREL;
}

static bool relocate(char *at, uint32_t relocation, uint64_t value, uint64_t place)
{
    return (relocation == R_X86_64_PC32 || relocation == R_X86_64_PLT32 ||
            relocation == R_X86_64_GOTPCREL) &&
           tj_put_signed(at, 0, 32, (int64_t)(value - place));
}

static bool write_stub(char *at, uint64_t slot, uint64_t place)
{
    static const uint8_t jump_and_trap[] = {0xff, 0x25, 0, 0, 0, 0, 0x0f, 0x0b};
    memcpy(at, jump_and_trap, sizeof jump_and_trap);
    return relocate(at + 2, R_X86_64_PC32, slot, place + 6);
}

const Linking tj_x86_64_linking = {
    .debian_name = "amd64",
    .interpreter = "/lib64/ld-linux-x86-64.so.2",
    .page_bytes = 4096,
    .needs_slot = needs_slot,
    .relocate = relocate,
    .write_stub = write_stub,
};
