// AVX2 from C: intrinsics, a function with features of its own, and assembly with ymm registers.
// REQUIRES: avx2
// RUN: %compare-forms %s -O0 -march=x86-64-v3
// RUN: %compare-forms %s -O2 -march=x86-64-v3
#include <immintrin.h>
#include <stdio.h>

static volatile int seed = 3;

static void show(const char *name, __m256i v)
{
    int lanes[8];
    _mm256_storeu_si256((__m256i *)lanes, v);
    printf("%s %d %d %d %d\n", name, lanes[0], lanes[1], lanes[4], lanes[7]);
}

__attribute__((target("aes"), noinline)) static int encrypted(__m128i block)
{
    return _mm_cvtsi128_si32(_mm_aesenc_si128(block, block));
}

int main(void)
{
    static const int table[32] = {[0] = 5, [3] = 6, [12] = 7, [21] = 8};
    __m256i x =
        _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(seed));
    __m256 floats = _mm256_cvtepi32_ps(x);
    show("madd", _mm256_madd_epi16(x, x));
    show("permute", _mm256_permutevar8x32_epi32(x, x));
    show("gather", _mm256_i32gather_epi32(table, x, 4));
    show("dot", _mm256_cvtps_epi32(_mm256_dp_ps(floats, floats, 0xf3)));
    printf("halves %x\n", _mm_extract_epi32(_mm256_cvtps_ph(floats, 0), 3));
    printf("aes %x\n", encrypted(_mm256_castsi256_si128(x)));

    __m256i square = _mm256_mullo_epi32(x, x);
    __m256i sum;
    __m256i difference;
    __asm__("vpaddd %2, %3, %0\n vpsubd %2, %3, %1"
            : "=&x"(sum), "=x"(difference)
            : "x"(x), "x"(square));
    __asm__ volatile("vpcmpeqd %%ymm0, %%ymm0, %%ymm0\n vpaddd %%ymm0, %%ymm0, %%ymm9\n"
                     "vpaddd %%ymm9, %0, %0"
                     : "+x"(sum)
                     :
                     : "ymm0", "ymm9");
    // No instruction shows these clobbers, so it becomes a call, with two wide results.
    __asm__ volatile("vpxor %0, %1, %1" : "+x"(sum), "+x"(difference) : : "ymm1", "ymm12");
    _mm256_zeroupper();
    show("sum", _mm256_add_epi32(sum, square));
    show("difference", difference);
}
