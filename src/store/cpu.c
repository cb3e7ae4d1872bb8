/* Lists the CPU levels, and finds which of them this machine runs. */
#include "store/cpu.h"

#include <string.h>
#include <sys/auxv.h>

#ifdef __x86_64__
#include <sys/platform/x86.h>
#endif

/* The features are the psABI's, section 3.1.1. The C library has read them already, and counts AVX
 * only if the kernel saves its state; CPUID would cost tens of microseconds under a hypervisor. */
static bool runs_x86_64_v3(void)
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

const Cpu tj_cpus[] = {
    {"x86_64", "x86-64-v3", CPU_X86_64_V3, runs_x86_64_v3},
    {"x86_64", "x86-64", CPU_X86_64, NULL},
    {"aarch64", "generic", CPU_AARCH64, NULL},
    {0},
};

static bool is_first_word(const char *word, const char *text)
{
    size_t length = strcspn(text, "+");
    return strlen(word) == length && memcmp(word, text, length) == 0;
}

const Cpu *tj_cpu(const char *target, const char *name)
{
    for (const Cpu *cpu = tj_cpus; cpu->target; cpu++)
        if (strcmp(cpu->target, target) == 0 &&
            (name ? is_first_word(cpu->name, name) : !cpu->runs_here || cpu->runs_here()))
            return cpu;
    return NULL;
}

/* In the order of their bits. The capabilities are those of Linux's arch/arm64/.../asm/hwcap.h. */
static const struct {
    char name[11];
    uint8_t entry, bit;
    uint16_t implies;
} features_of_aarch64[NUM_FEATURES] = {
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

const char *tj_feature_name(unsigned features)
{
    return features_of_aarch64[__builtin_ctz(features)].name;
}

void tj_spell_features(char *text, unsigned features)
{
    for (*text = 0; features; features &= features - 1)
        text = stpcpy(stpcpy(text, "+"), tj_feature_name(features));
}

static unsigned default_features(void)
{
#ifdef __aarch64__
    unsigned features = 0;
    for (unsigned i = 0; i < NUM_FEATURES; i++)
        features |= (getauxval(features_of_aarch64[i].entry) >> features_of_aarch64[i].bit & 1)
                    << i;
    return features;
#else
    return ALL_FEATURES;
#endif
}

unsigned tj_missing_features(unsigned features)
{
    return features & ~default_features();
}

bool tj_cpu_features(const char *target, const char *name, unsigned *features)
{
    bool has_any = strcmp(target, "aarch64") == 0;
    *features = has_any && !name ? default_features() : 0;
    while (name && (name = strchr(name, '+'))) {
        name++;
        unsigned i = 0;
        while (i < NUM_FEATURES && !is_first_word(features_of_aarch64[i].name, name))
            i++;
        if (i == NUM_FEATURES || !has_any)
            return false;
        *features |= 1U << i | features_of_aarch64[i].implies;
    }
    return true;
}
