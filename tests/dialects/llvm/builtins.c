// Intrinsics and unusual types, as C's builtins reach them.
// RUN: %compare-c -O0 %s -fno-math-errno
// RUN: %compare-c -O2 %s -fno-math-errno
#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __riscv
#define _Float16 float /* the native build would find no helpers for it */
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

volatile int64_t integers[] = {0, 1, -1, 77, -128, 40000, INT32_MIN, INT64_MAX, -0x123456789abcdef};
volatile double reals[] = {0, -0.0, 0.5, -2.5, 3.5, 1e-310, 123456.789, -1e9, INFINITY};

#define PRINT_OVERFLOWS(Type, a, b)                                                                \
    do {                                                                                           \
        Type x = (Type)(a), y = (Type)(b), sum, difference, product;                               \
        int wrapped = __builtin_add_overflow(x, y, &sum) * 100 +                                   \
                      __builtin_sub_overflow(x, y, &difference) * 10 +                             \
                      __builtin_mul_overflow(x, y, &product);                                      \
        printf("%d %lx %lx %lx, ", wrapped, (long)(sum ^ difference ^ product),                    \
               (long)__builtin_elementwise_add_sat(x, y),                                          \
               (long)__builtin_elementwise_sub_sat(x, y));                                         \
    } while (0)

static void print_pair(int64_t a, int64_t b)
{
    PRINT_OVERFLOWS(int8_t, a, b);
    PRINT_OVERFLOWS(uint16_t, a, b);
    PRINT_OVERFLOWS(int32_t, a, b);
    PRINT_OVERFLOWS(uint64_t, a, b);
    PRINT_OVERFLOWS(_BitInt(37), a, b);
    PRINT_OVERFLOWS(unsigned __int128, a, b);
    _BitInt(100) wide = (_BitInt(100))a * 1000003;
    printf("%lx %x %d %ld\n", __builtin_rotateleft64(a, b), __builtin_rotateright8(a, b),
           (a > b) - (a < b), b ? (long)(wide / b >> 7) : 0);
}

static void print_integer(uint64_t a)
{
    printf("%d %d %d %lx %x %x\n", __builtin_popcountl(a), __builtin_clzg((uint16_t)a, 16),
           __builtin_ctzg(a, 64), __builtin_bswap64(a), __builtin_bswap16(a),
           __builtin_bitreverse32(a));
}

static void print_real(double x)
{
    int exponent;
    double whole;
    double fraction = modf(x, &whole);
    double mantissa = frexp(x, &exponent);
    printf("%d %d %a %a %a %d ", __builtin_fpclassify(0, 1, 2, 3, 4, x), !!signbit(x), whole,
           fraction, mantissa, isinf(x) ? 0 : exponent);
    printf("%a %a %a %a %a %a\n", floor(x), round(x), rint(x), fmin(x, 1), ldexp(x, 3),
           fma(x, 0.1, 1));
    if (!isinf(x))
        printf("%ld %ld %.18Lg %a %a\n", lround(x), lrint(x), (long double)x / 3,
               (double)((_Float16)x * (_Float16)0.3), cimag((x + I) * (2 - x * I) / (3 + I)));
}

static void print_transfers(int fill)
{
    char text[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    memmove(text + 1, text, 15);
    memmove(text + 18, text + 21, 11);
    memset(text + 3, fill, 7);
    __builtin_memcpy_inline(text + 30, text, 3);
    __builtin_prefetch(text);
    char *hidden = text;
    __asm__ volatile("" : "+r"(hidden), "+r"(fill) : : "memory");
    printf("%s %c\n", hidden, fill);
}

int main(void)
{
    for (size_t i = 0; i < COUNT(integers); i++) {
        print_integer((uint64_t)integers[i]);
        for (size_t k = 0; k < COUNT(integers); k++)
            print_pair(integers[i], integers[k]);
    }
    for (size_t i = 0; i < COUNT(reals); i++)
        print_real(reals[i]);
    print_transfers((int)integers[3]);
    return 0;
}
