// NEON's optional instructions from C.
// REQUIRES: every-arm-feature
// RUN: %compare-forms %s -O1 -march=armv8.2-a+dotprod+i8mm+bf16+fp16+crc+aes
#ifdef __aarch64__
#include <arm_acle.h>
#include <arm_neon.h>
#include <stdio.h>

static volatile int seed = 3;

static void show(const char *name, int32x4_t v)
{
    printf("%s %d %d %d %d\n", name, v[0], v[1], v[2], v[3]);
}

int main(void)
{
    int8x16_t a = (int8x16_t){1, -2, 3, 4, 5, 6, -7, 8, 9, 10, 11, -12, 13, 14, 15, 16} *
                  vdupq_n_s8((int8_t)seed);
    int32x4_t sums = {1, 2, 3, seed};
    show("sdot", vdotq_s32(sums, a, a));
    show("usdot", vusdotq_s32(sums, (uint8x16_t)a, a));
    show("smmla", vmmlaq_s32(sums, a, a));
    show("narrowed", vmovl_s16(vqrshrn_n_s32(sums, 1)));
    show("aes", (int32x4_t)vaeseq_u8((uint8x16_t)a, (uint8x16_t)sums));
    float32x4_t floats = vcvtq_f32_s32(sums);
    bfloat16x8_t brain = (bfloat16x8_t)floats;
    show("bfdot", vcvtq_s32_f32(vbfdotq_f32(floats, brain, brain)));
    float16x4_t halves = vcvt_f16_f32(floats);
    show("pairs", vcvtq_s32_f32(vcvt_f32_f16(vpadd_f16(halves, halves))));
    printf("crc %x\n", __crc32w(1, (uint32_t)seed));
    __asm__("udot %0.4s, %1.16b, %1.16b" : "+w"(sums) : "w"(a));
    show("udot", sums);
}
#endif
