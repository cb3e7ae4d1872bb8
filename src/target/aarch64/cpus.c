/* AArch64's one level, and the features that may be added to it. */
#include "target/cpu.h"

#include <elf.h>

static const Cpu levels[] = {
    {
        .target = "aarch64",
        .name = "generic",
        .library = "aarch64",
        .pack_level = 2,
        .features = "",
        .has_fma = true,
        .vector_bytes = 16,
        .num_registers = {32, 32, 16},
        /* LLVM schedules many products at once, and would spill a larger tile. */
        .tile_rows = 4,
        .tile_vectors = 4,
    },
};

/* The capabilities are those of Linux's arch/arm64/include/uapi/asm/hwcap.h. */
static const Feature features[NUM_FEATURES] = {
    {"sve", AT_HWCAP, 22, 0},
    {"sve2", AT_HWCAP2, 1, FEATURE_SVE},
    {"i8mm", AT_HWCAP2, 13, 0},
    {"bf16", AT_HWCAP2, 14, 0},
    {"f32mm", AT_HWCAP2, 10, FEATURE_SVE},
    {"f64mm", AT_HWCAP2, 11, FEATURE_SVE},
    {"sme", AT_HWCAP2, 23, 0},
    {"sme2", AT_HWCAP2, 37, FEATURE_SME},
    {"sme-f64f64", AT_HWCAP2, 25, FEATURE_SME},
    {"sme-i16i64", AT_HWCAP2, 24, FEATURE_SME},
};

const CpuFamily tj_aarch64_cpus = {
    .levels = levels,
    .num_levels = sizeof levels / sizeof *levels,
    .all_features = ALL_FEATURES,
    .features = features,
    .feature_example = "+sve+sme",
};
