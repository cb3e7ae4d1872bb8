/* The FEATURE_ bits of x86-64. Templates store these numbers. */
#ifndef TJ_TARGET_X86_64_FEATURES_H
#define TJ_TARGET_X86_64_FEATURES_H

#include <elf.h>

#ifndef GNU_PROPERTY_X86_ISA_1_V3 /* before glibc 2.33 */
#undef GNU_PROPERTY_X86_ISA_1_NEEDED
#define GNU_PROPERTY_X86_ISA_1_NEEDED 0xc0008002
#define GNU_PROPERTY_X86_ISA_1_V3 (1U << 2)
#define GNU_PROPERTY_X86_ISA_1_V4 (1U << 3)
#endif

enum {
    FEATURE_AVX512 = 1 << 0,
    FEATURE_AVX512_VNNI = 1 << 1,
    FEATURE_AVX512_BF16 = 1 << 2,
    FEATURE_AVX512_FP16 = 1 << 3,
    FEATURE_AVX512_VBMI = 1 << 4,
    FEATURE_AVX512_VBMI2 = 1 << 5,
    FEATURE_AVX512_IFMA = 1 << 6,
    FEATURE_AVX512_INTERSECT = 1 << 7,
    FEATURE_AVX_VNNI = 1 << 8,
    FEATURE_AVX_VNNI_INT8 = 1 << 9,
    FEATURE_AVX_CONVERT = 1 << 10,
    FEATURE_AES = 1 << 11,
    FEATURE_PCLMUL = 1 << 12,
    FEATURE_SHA = 1 << 13,
    FEATURE_GFNI = 1 << 14,
};

#endif
