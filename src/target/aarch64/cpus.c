/* AArch64's one level, and the features that may be added to it. */
#include "target/cpu.h"

#include <elf.h>
#include <sys/auxv.h>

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
static const Feature features[] = {
    {.name = "sve", .entry = AT_HWCAP, .bit = 22},
    {.name = "sve2", .entry = AT_HWCAP2, .bit = 1, .implies = FEATURE_SVE},
    {.name = "i8mm", .entry = AT_HWCAP2, .bit = 13},
    {.name = "bf16", .entry = AT_HWCAP2, .bit = 14},
    {.name = "f32mm", .entry = AT_HWCAP2, .bit = 10, .implies = FEATURE_SVE},
    {.name = "f64mm", .entry = AT_HWCAP2, .bit = 11, .implies = FEATURE_SVE},
    {.name = "sme", .entry = AT_HWCAP2, .bit = 23},
    {.name = "sme2", .entry = AT_HWCAP2, .bit = 37, .implies = FEATURE_SME},
    {.name = "sme-f64f64", .entry = AT_HWCAP2, .bit = 25, .implies = FEATURE_SME},
    {.name = "sme-i16i64", .entry = AT_HWCAP2, .bit = 24, .implies = FEATURE_SME},
    {.name = "dotprod", .entry = AT_HWCAP, .bit = 20},
    {.name = "fullfp16", .entry = AT_HWCAP, .bit = 10, .alias = "fp16"},
    {.name = "aes", .entry = AT_HWCAP, .bit = 4}, /* PMULL, which LLVM counts as a part of it */
    {.name = "sha2", .entry = AT_HWCAP, .bit = 6},
    {.name = "crc", .entry = AT_HWCAP, .bit = 7},
};

enum { FEATURES = (1 << sizeof features / sizeof *features) - 1 };

static bool has(const Feature *feature)
{
    return getauxval(feature->entry) >> feature->bit & 1;
}

const CpuFamily tj_aarch64_cpus = {
    .levels = levels,
    .num_levels = sizeof levels / sizeof *levels,
    .all_features = FEATURES,
    .scalable_features = FEATURE_SVE | FEATURE_SVE2 | FEATURE_F32MM | FEATURE_F64MM | FEATURE_SME |
                         FEATURE_SME2 | FEATURE_SME_F64F64 | FEATURE_SME_I16I64,
    .assumed_features = FEATURES,
    .features = features,
    .query = "getauxval",
    .has = has,
    .dialect = "arm_neon.",
    .intrinsics = "llvm.aarch64.",
    .feature_example = "+sve+sme",
};
