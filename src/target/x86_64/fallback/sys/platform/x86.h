/* Stands in for the header that came with glibc 2.33, as far as cpus.c uses it. The build looks
 * here after the system's folders. The bits are those of Intel's manual, volume 2A, under CPUID. */
#ifndef TJ_TARGET_X86_64_FALLBACK_X86_H
#define TJ_TARGET_X86_64_FALLBACK_X86_H

#include <cpuid.h>
#include <pthread.h>
#include <stdbool.h>

struct cpuid_feature {
    unsigned cpuid_array[4], active_array[4]; /* eax, ebx, ecx and edx */
};

enum { CPUID_INDEX_1, CPUID_INDEX_7, CPUID_INDEX_80000001, CPUID_INDEX_7_ECX_1 = 6 };

enum {
    IN_1_ECX = CPUID_INDEX_1 * 128 + 64,
    IN_7_EBX = CPUID_INDEX_7 * 128 + 32,
    IN_80000001_ECX = CPUID_INDEX_80000001 * 128 + 64,
    x86_cpu_SSE3 = IN_1_ECX,
    x86_cpu_SSSE3 = IN_1_ECX + 9,
    x86_cpu_FMA = IN_1_ECX + 12,
    x86_cpu_CMPXCHG16B = IN_1_ECX + 13,
    x86_cpu_SSE4_1 = IN_1_ECX + 19,
    x86_cpu_SSE4_2 = IN_1_ECX + 20,
    x86_cpu_MOVBE = IN_1_ECX + 22,
    x86_cpu_POPCNT = IN_1_ECX + 23,
    x86_cpu_AVX = IN_1_ECX + 28,
    x86_cpu_F16C = IN_1_ECX + 29,
    x86_cpu_BMI1 = IN_7_EBX + 3,
    x86_cpu_AVX2 = IN_7_EBX + 5,
    x86_cpu_BMI2 = IN_7_EBX + 8,
    x86_cpu_AVX512F = IN_7_EBX + 16,
    x86_cpu_AVX512DQ = IN_7_EBX + 17,
    x86_cpu_AVX512CD = IN_7_EBX + 28,
    x86_cpu_AVX512BW = IN_7_EBX + 30,
    x86_cpu_AVX512VL = IN_7_EBX + 31,
    x86_cpu_LAHF64_SAHF64 = IN_80000001_ECX,
    x86_cpu_LZCNT = IN_80000001_ECX + 5,
};

static struct cpuid_feature cpuid_leaves[CPUID_INDEX_7_ECX_1 + 1];

static void read_cpuid_leaf(unsigned index, unsigned leaf, unsigned subleaf)
{
    unsigned *words = cpuid_leaves[index].cpuid_array;
    __get_cpuid_count(leaf, subleaf, words, words + 1, words + 2, words + 3);
    __builtin_memcpy(cpuid_leaves[index].active_array, words, 4 * sizeof *words);
}

/* Each feature that needs Linux to save wider registers comes with a level that needs AVX or
 * AVX512F, so it is enough to take those two away. */
static void read_cpuid_leaves(void)
{
    enum { YMM_STATE = 0x6, ZMM_STATE = 0xe6 };
    unsigned saved = 0;
    read_cpuid_leaf(CPUID_INDEX_1, 1, 0);
    read_cpuid_leaf(CPUID_INDEX_7, 7, 0);
    read_cpuid_leaf(CPUID_INDEX_80000001, 0x80000001, 0);
    if (cpuid_leaves[CPUID_INDEX_7].cpuid_array[0])
        read_cpuid_leaf(CPUID_INDEX_7_ECX_1, 7, 1);
    if (cpuid_leaves[CPUID_INDEX_1].cpuid_array[2] & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    if ((saved & YMM_STATE) != YMM_STATE)
        cpuid_leaves[CPUID_INDEX_1].active_array[2] &= ~(unsigned)bit_AVX;
    if ((saved & ZMM_STATE) != ZMM_STATE)
        cpuid_leaves[CPUID_INDEX_7].active_array[1] &= ~(unsigned)bit_AVX512F;
}

static const struct cpuid_feature *__x86_get_cpuid_feature_leaf(unsigned index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_cpuid_leaves);
    return &cpuid_leaves[index];
}

static bool x86_cpu_active(unsigned feature)
{
    const unsigned *words = __x86_get_cpuid_feature_leaf(feature / 128)->active_array;
    return words[feature % 128 / 32] >> feature % 32 & 1;
}

#endif
