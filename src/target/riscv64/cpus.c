/* The levels of RISC-V: RV64GC, and that with the B extension, which is Zba, Zbb and Zbs. */
#include "target/cpu.h"

#include <unistd.h>

/* Linux has riscv_hwprobe from 6.4, and reports these in it from 6.5 (its
 * Documentation/arch/riscv/hwprobe.rst). With no set of CPUs it gives what all of them have. */
static bool runs_b(void)
{
#ifdef __riscv
    enum { HWPROBE = 258, KEY_IMA_EXT_0 = 4, ZBA_ZBB_ZBS = 7 << 3 };
    int64_t pair[2] = {KEY_IMA_EXT_0, 0};
    return syscall(HWPROBE, pair, 1L, 0L, NULL, 0L) == 0 && (pair[1] & ZBA_ZBB_ZBS) == ZBA_ZBB_ZBS;
#else
    return false;
#endif
}

static const Cpu levels[] = {
    {
        .target = "riscv64",
        .name = "rv64gc",
        .library = "riscv64",
        .pack_level = 3,
        .features = "",
        .has_fma = true,
        .num_registers = {32, 32},
        .tile_rows = 4,
        .tile_vectors = 4,
    },
    {
        .target = "riscv64",
        .name = "rv64gcb",
        .library = "riscv64-b",
        .pack_level = 4,
        .features = "zba zbb zbs",
        .summary = "Zba, Zbb and Zbs",
        .runs_here = runs_b,
        .has_fma = true,
        .num_registers = {32, 32},
        .tile_rows = 4,
        .tile_vectors = 4,
    },
};

const CpuFamily tj_riscv64_cpus = {
    .levels = levels,
    .num_levels = sizeof levels / sizeof *levels,
    .dialect = "rvv.",
    .intrinsics = "llvm.riscv.",
};
