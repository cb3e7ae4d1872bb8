// Identities, tried on the values around each of their edges.
// RUN: %compare-c -O0 %s
// RUN: c-to-mlir --target=%target %s | mlir-tjit -O1 --compile-only --dump=ir \
// RUN:   | after-pass simplify | FileCheck %s
#include <stdio.h>

// CHECK-LABEL: func @rotate
// CHECK: rotr %{{[0-9]+}}, 27
// CHECK: rotr
long rotate(unsigned x, unsigned n)
{
    n = n % 31 + 1;
    return (x << 5 | x >> 27) ^ (x >> n | x << (32 - n));
}

// CHECK-LABEL: func @ranges
// CHECK: icmp ule %{{[0-9]+}}, 9
// CHECK: icmp ugt %{{[0-9]+}}, 254
long ranges(int c, unsigned u)
{
    return ((c >= '0') & (c <= '9')) + 2 * ((c < -127) | (c > 127)) + 4 * ((u > 2) & (u < 256)) +
           8 * ((c > 5) & (c < 5)) + 16 * ((c > 5) | (c > 100));
}

// CHECK-LABEL: func @narrow
// CHECK: i8 = add
long narrow(unsigned char a, signed char b)
{
    a += 200;
    b ^= a;
    return (a > 127) + 2 * (b < -3) + 4 * (a == 300) + 8 * ((unsigned)b > 100U) + 16 * (b & 255);
}

// CHECK-LABEL: func @parity
// CHECK: and %{{[0-9]+}}, 7
long parity(int x, unsigned u)
{
    return (x % 8 == 0) + 2 * ((x & 1023) / 10) + (long)(u << 3 >> 3) + (x >> 20 >> 20);
}

int main(void)
{
    static const int edges[] = {-2147483647 - 1,
                                -129,
                                -128,
                                -127,
                                -8,
                                -4,
                                -3,
                                -1,
                                0,
                                2,
                                3,
                                5,
                                6,
                                47,
                                48,
                                55,
                                56,
                                57,
                                58,
                                100,
                                127,
                                128,
                                255,
                                256,
                                2147483647};
    for (unsigned i = 0; i < sizeof edges / sizeof *edges; i++) {
        int x = edges[i];
        printf("%ld %ld %ld %ld\n", rotate(x, i), ranges(x, x), narrow(x, x >> 1), parity(x, x));
    }
}
