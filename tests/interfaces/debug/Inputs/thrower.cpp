// Throws through compiled frames, with values of its own in callee-saved registers.
#include <cstdio>

extern "C" long fail(long value)
{
    throw value; // NOLINT(misc-throw-by-value-catch-by-reference)
}

extern "C" void guard(long (*body)(long), long seed, double scale)
{
    long a = seed * 3;
    long b = seed * 5;
    long c = seed * 7;
    long d = seed * 11;
    __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    try {
        body(seed);
    } catch (long caught) {
        std::printf("caught %ld with %ld %ld %ld %ld %g\n", caught, a, b, c, d, scale);
    }
}
