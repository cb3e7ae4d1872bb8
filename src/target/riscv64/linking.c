/* The relocations that the library's objects use (the RISC-V psABI, "Relocations"). */
#include "target/riscv64/abi.h"
#include "target/targets.h"

#include <elf.h>

static bool needs_slot(uint32_t relocation)
{
    return relocation == R_RISCV_GOT_HI20;
}

static bool relocate(char *at, uint32_t relocation, uint64_t value, uint64_t place)
{
    if (relocation == R_RISCV_32_PCREL)
        return tj_put_signed(at, 0, 32, (int64_t)(value - place));
    const HoleKind *kind = tj_kind_of_relocation(&tj_riscv64_target, relocation);
    return kind && kind->patch((uint8_t *)at, (int64_t)value, place);
}

static bool write_stub(char *at, uint64_t slot, uint64_t place)
{
    /* auipc t3, slot; ld t3, slot(t3); jr t3 */
    static const uint32_t jump[] = {0x00000e17, 0x000e3e03, 0x000e0067};
    memcpy(at, jump, sizeof jump);
    return relocate(at, R_RISCV_CALL_PLT, slot, place);
}

const Linking tj_riscv64_linking = {
    .debian_name = "riscv64",
    .interpreter = "/lib/ld-linux-riscv64-lp64d.so.1",
    .page_bytes = 4096,
    .needs_slot = needs_slot,
    .relocate = relocate,
    .write_stub = write_stub,
};
