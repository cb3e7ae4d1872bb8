// Assembly with no result or with memory operands, and operands that must be constants.
// RUN: %compare-forms %s -O0
// RUN: %compare-forms %s -O2
#include <stdio.h>

#ifdef __x86_64__
#include <emmintrin.h>

static void run(int *cell, long *sum)
{
    __asm__ volatile("pause");
    __asm__ volatile("addl %1, %0" : "+m"(*cell) : "r"(5));
    __asm__ volatile("shll %1, %0" : "+m"(*cell) : "I"(2));
    __asm__("addq %1, %%rax" : "+a"(*sum) : "i"(-70000L));
    __asm__("addq %1, %%rax" : "+a"(*sum) : "i"(9L));
    __m128 halves = _mm_cvtepi32_ps(_mm_set1_epi32(*cell));
    *sum += _mm_movemask_ps(_mm_cmplt_ss(halves, _mm_set1_ps(100)));
    *sum += __builtin_cpu_supports("sse2") != 0;
}
#elif defined(__riscv)
static void run(int *cell, long *sum)
{
    __asm__ volatile("fence r, w");
    __asm__ volatile("amoadd.w zero, %1, %0" : "+A"(*cell) : "r"(5));
    __asm__("addi %0, %0, %1" : "+r"(*sum) : "I"(700));
    __asm__("addi %0, %0, %1" : "+r"(*sum) : "I"(-9));
}
#else
static void run(int *cell, long *sum)
{
    __asm__ volatile("yield");
    __asm__ volatile("str %w1, %0" : "=Q"(*cell) : "r"(*cell + 5));
    __asm__("add %0, %0, %1" : "+r"(*sum) : "I"(700));
    __asm__("add %0, %0, %1" : "+r"(*sum) : "I"(9));
    __builtin_arm_dmb(11);
}
#endif

int main(void)
{
    int cell = 1;
    long sum = 3;
    run(&cell, &sum);
    run(&cell, &sum);
    printf("%d %ld\n", cell, sum);
}
