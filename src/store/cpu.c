/* Lists the CPU levels, and finds which of them this machine runs. */
#include "store/cpu.h"

#include <string.h>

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

const Cpu *tj_cpu(const char *target, const char *name)
{
    for (const Cpu *cpu = tj_cpus; cpu->target; cpu++)
        if (strcmp(cpu->target, target) == 0 &&
            (name ? strcmp(cpu->name, name) == 0 : !cpu->runs_here || cpu->runs_here()))
            return cpu;
    return NULL;
}
