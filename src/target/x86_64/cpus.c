/* The levels of x86-64 (System V AMD64 ABI, 3.1.1), and the features that may be added to them. */
#include "target/cpu.h"
#include "target/x86_64/features.h"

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
        /* None implies a later one, so the first that lets an op compile is the one to name. */
        .features = "sse3 ssse3 sse4.1 sse4.2 crc32 popcnt cx16 sahf xsave bmi bmi2 lzcnt movbe "
                    "avx f16c fma avx2",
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
        .num_registers = {16, 32, 8},
        .tile_rows = 6,
        .tile_vectors = 4,
        .elf_property = GNU_PROPERTY_X86_ISA_1_NEEDED,
        .elf_property_value = GNU_PROPERTY_X86_ISA_1_V4,
    },
};

enum { BASELINE, V3, V4 };

/* The C library numbers the leaves of CPUID in its own way. For each it keeps the four registers as
 * the CPU gave them, and then again with only what is usable. */
enum { LEAF_1 = 0, LEAF_7 = 1, LEAF_7_1 = 6 };
enum { RAW_EDX = 96, EAX = 128, EBX = 160, ECX = 192, EDX = 224 };

#define ROW(feature) [__builtin_ctz(FEATURE_##feature)]

// clang-format off
static const Feature features[] = {
    ROW(AVX512) = {"avx512f", V4, LEAF_7, EBX + 16, 0, "avx512bw avx512cd avx512dq avx512vl", NULL},
    ROW(AVX512_VNNI) = {"avx512vnni", V4, LEAF_7, ECX + 11, .implies = FEATURE_AVX512},
    ROW(AVX512_BF16) = {"avx512bf16", V4, LEAF_7_1, EAX + 5, .implies = FEATURE_AVX512},
    ROW(AVX512_FP16) = {"avx512fp16", V4, LEAF_7, EDX + 23, .implies = FEATURE_AVX512},
    ROW(AVX512_VBMI) = {"avx512vbmi", V4, LEAF_7, ECX + 1, .implies = FEATURE_AVX512},
    ROW(AVX512_VBMI2) = {"avx512vbmi2", V4, LEAF_7, ECX + 6, .implies = FEATURE_AVX512},
    ROW(AVX512_IFMA) = {"avx512ifma", V4, LEAF_7, EBX + 21, .implies = FEATURE_AVX512},
    ROW(AVX512_INTERSECT) = {"avx512vp2intersect", V4, LEAF_7, EDX + 8, .implies = FEATURE_AVX512},
    ROW(AVX_VNNI) = {"avxvnni", V3, LEAF_7_1, .bit = EAX + 4},
    /* glibc 2.36 never calls these two usable. They need no more of Linux than their level does. */
    ROW(AVX_VNNI_INT8) = {"avxvnniint8", V3, LEAF_7_1, .bit = RAW_EDX + 4},
    ROW(AVX_CONVERT) = {"avxneconvert", V3, LEAF_7_1, .bit = RAW_EDX + 5},
    ROW(AES) = {"aes", BASELINE, LEAF_1, .bit = ECX + 25},
    ROW(PCLMUL) = {"pclmul", BASELINE, LEAF_1, .bit = ECX + 1},
    ROW(SHA) = {"sha", BASELINE, LEAF_7, .bit = EBX + 29},
    ROW(GFNI) = {"gfni", BASELINE, LEAF_7, .bit = ECX + 8},
};
// clang-format on

#ifdef __x86_64__
_Static_assert((int)LEAF_1 == CPUID_INDEX_1 && (int)LEAF_7 == CPUID_INDEX_7 &&
                   (int)LEAF_7_1 == CPUID_INDEX_7_ECX_1 &&
                   offsetof(struct cpuid_feature, active_array) == EAX / 8,
               "the C library's layout");

static bool has(const Feature *feature)
{
    const uint8_t *bits = (const uint8_t *)__x86_get_cpuid_feature_leaf(feature->entry);
    return bits[feature->bit / 8] >> feature->bit % 8 & 1;
}
#endif

const CpuFamily tj_x86_64_cpus = {
    .levels = levels,
    .num_levels = sizeof levels / sizeof *levels,
    .all_features = (1 << sizeof features / sizeof *features) - 1,
    .slow_float_dots = FEATURE_AVX512_FP16, /* Sapphire Rapids: half the rate of its FMAs */
    .features = features,
    .query = "__x86_get_cpuid_feature_leaf",
    .query_gives_address = true,
#ifdef __x86_64__
    .has = has,
#endif
    .dialect = "x86vector.",
    .intrinsics = "llvm.x86.",
    .feature_example = "+aes",
};
