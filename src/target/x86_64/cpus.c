/* The levels of x86-64 (System V AMD64 ABI, 3.1.1). */
#include "target/cpu.h"

#include <elf.h>

#ifdef __x86_64__
#include <sys/platform/x86.h>
#endif

/* The C library has read the features already, and counts AVX only if Linux saves its state. CPUID
 * would cost tens of microseconds under a hypervisor. */
static bool runs_v3(void)
{
#ifdef __x86_64__
    static const unsigned features[] = {
        x86_cpu_CMPXCHG16B, x86_cpu_LAHF64_SAHF64, x86_cpu_POPCNT, x86_cpu_SSE3,  x86_cpu_SSE4_1,
        x86_cpu_SSE4_2,     x86_cpu_SSSE3,         x86_cpu_AVX,    x86_cpu_AVX2,  x86_cpu_BMI1,
        x86_cpu_BMI2,       x86_cpu_F16C,          x86_cpu_FMA,    x86_cpu_LZCNT, x86_cpu_MOVBE};
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (!x86_cpu_active(features[i]))
            return false;
    return true;
#else
    return false;
#endif
}

static bool runs_v4(void)
{
#ifdef __x86_64__
    return x86_cpu_active(x86_cpu_AVX512F) && x86_cpu_active(x86_cpu_AVX512BW) &&
           x86_cpu_active(x86_cpu_AVX512CD) && x86_cpu_active(x86_cpu_AVX512DQ) &&
           x86_cpu_active(x86_cpu_AVX512VL) && runs_v3();
#else
    return false;
#endif
}

static const Cpu levels[] = {
    {
        .target = "x86_64",
        .name = "x86-64",
        .library = "x86_64",
        .pack_level = 0,
        .features = "",
        .vector_bytes = 16,
        .num_registers = {16, 16, 8},
        .tile_rows = 4,
        .tile_vectors = 2,
    },
    {
        .target = "x86_64",
        .name = "x86-64-v3",
        .library = "x86_64-v3",
        .pack_level = 1,
        .features = "avx avx2 bmi bmi2 crc32 cx16 f16c fma lzcnt movbe popcnt sahf sse3 sse4.1 "
                    "sse4.2 ssse3 xsave",
        .summary = "AVX2, FMA and BMI2",
        .runs_here = runs_v3,
        .has_fma = true,
        .vector_bytes = 32,
        .num_registers = {16, 16, 8},
        .tile_rows = 6,
        .tile_vectors = 2,
        .elf_property = GNU_PROPERTY_X86_ISA_1_NEEDED,
        .elf_property_value = GNU_PROPERTY_X86_ISA_1_V3,
    },
    {
        .target = "x86_64",
        .name = "x86-64-v4",
        .base = &levels[1],
        .added_features = FEATURE_AVX512,
        .features = "avx512f avx512bw avx512cd avx512dq avx512vl",
        .summary = "AVX-512",
        .runs_here = runs_v4,
        .has_fma = true,
        .vector_bytes = 64,
        .elf_property = GNU_PROPERTY_X86_ISA_1_NEEDED,
        .elf_property_value = GNU_PROPERTY_X86_ISA_1_V4,
    },
};

static const Feature features[NUM_FEATURES] = {
    [__builtin_ctz(FEATURE_AVX512)] = {.name = "avx512f",
                                       .runs_here = runs_v4,
                                       .companions = "avx512bw avx512cd avx512dq avx512vl"},
};

const CpuFamily tj_x86_64_cpus = {
    .levels = levels,
    .num_levels = sizeof levels / sizeof *levels,
    .all_features = FEATURE_AVX512,
    .features = features,
};
