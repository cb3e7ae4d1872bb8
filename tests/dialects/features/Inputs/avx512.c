// AVX-512 from C: intrinsics, and assembly with wide and mask operands and clobbers.
#include <immintrin.h>
#include <stdio.h>

static volatile int seed = 3;

static void show(const char *name, __m512i v)
{
    int lanes[16];
    _mm512_storeu_si512(lanes, v);
    printf("%s %d %d %d %d\n", name, lanes[0], lanes[1], lanes[8], lanes[15]);
}

#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13)
#define MAKE(n)                                                                                    \
    __m512i a##n = _mm512_add_epi32(x, _mm512_set1_epi32(n));                                      \
    __m512i b##n = _mm512_mullo_epi32(a##n, a##n);
#define SUM(n) sum = _mm512_add_epi32(sum, _mm512_xor_si512(a##n, b##n));

// So many values are live that every register that the assembly clobbers would hold one.
static __m512i under_pressure(__m512i x)
{
    EACH(MAKE)
    __v16si odd = ((__v16si)x & 1) != 0;
    __m512i sum;
    __asm__ volatile(
        "vpternlogd $255, %%zmm16, %%zmm16, %%zmm16\n vmovdqa64 %%zmm16, %%zmm31\n"
        "vmovdqa64 %%zmm31, %%zmm2\n kxnorw %%k1, %%k1, %%k1\n kxorw %%k7, %%k7, %%k7\n"
        "vpaddd %%zmm2, %1, %0 %{%%k1%}"
        : "=v"(sum)
        : "v"(x)
        : "zmm2", "zmm16", "zmm31", "k1", "k7");
    __asm__ volatile("vpxord %%xmm17, %%xmm17, %%xmm17\n kxorw %%k2, %%k2, %%k2" ::: "xmm17", "k2");
    __asm__ volatile("vzeroall" ::
                         : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
                           "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
    EACH(SUM)
    return (__m512i)((__v16si)sum + (odd & 100));
}

int main(void)
{
    __m512i x =
        _mm512_mullo_epi32(_mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0),
                           _mm512_set1_epi32(seed));
    __mmask16 large = _mm512_cmpgt_epi32_mask(x, _mm512_set1_epi32(20));
    show("compress", _mm512_maskz_compress_epi32(large, x));
    show("permute", _mm512_permutexvar_epi32(x, x));
    show("ternary", _mm512_ternarylogic_epi32(x, _mm512_set1_epi32(5), x, 0x3c));
    show("rotate", _mm512_rolv_epi32(x, _mm512_srli_epi32(x, 3)));
    __m128i four = _mm_maskz_compress_epi32((__mmask8)(large >> 6), _mm512_castsi512_si128(x));
    printf("four %d\n", _mm_cvtsi128_si32(four));

    __mmask16 mask;
    __m512i doubled;
    __asm__("vptestmd %1, %1, %0" : "=k"(mask) : "v"(x));
    __asm__("vpaddd %1, %1, %0 %{%2%}%{z%}" : "=v"(doubled) : "v"(x), "Yk"(large));
    printf("mask %x\n", mask);
    show("doubled", doubled);
    show("pressure", under_pressure(x));
}

// CHECK:      compress 21 24 45 0
// CHECK-NEXT: permute 0 9 24 39
// CHECK-NEXT: ternary 5 6 29 40
// CHECK-NEXT: rotate 0 3 192 1440
// CHECK-NEXT: four 3
// CHECK-NEXT: mask fffe
// CHECK-NEXT: doubled 0 0 48 90
// CHECK-NEXT: pressure 855 1664 13551 37538
