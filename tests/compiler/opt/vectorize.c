// The forms that loops in C take in vectors, and some that must stay scalar.
// REQUIRES: vectors
// RUN: %compare-c -O0 %s
// RUN: c-to-mlir --target=%target %s -o %t.mlir
// RUN: mlir-tjit %t.mlir -O2 %if x86_64 %{--cpu=x86-64-v3%} --compile-only --dump=ir \
// RUN:   | after-pass vectorize > %t
// RUN: FileCheck %s --check-prefixes=CHECK%if x86_64 %{,X86%} < %t
#include <stdint.h>
#include <stdio.h>

enum { COUNT = 203 };

// CHECK-LABEL: func @average
// CHECK: simd.average.i8
void average(uint8_t *to, const uint8_t *a, const uint8_t *b, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = (uint8_t)((a[i] + b[i] + 1) >> 1);
}

// CHECK-LABEL: func @dot
// X86: simd.madd.i16
int dot(const int8_t *a, const uint8_t *b, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

// CHECK-LABEL: func @least_odd
// CHECK: simd.smin.i32
int least_odd(const int *a, unsigned n)
{
    int least = INT32_MAX;
    for (unsigned i = 0; i < n; i++)
        if (a[i] & 1 && a[i] < least)
            least = a[i];
    return least;
}

// CHECK-LABEL: func @has_multiple
// CHECK-NOT: simd.mul
// CHECK: simd.eq.i32
_Bool has_multiple(const int *a, int n)
{
    _Bool found = 0;
    for (int i = 0; i < n; i++)
        found |= a[i] == i * 3;
    return found;
}

// CHECK-LABEL: func @ramp
// CHECK: simd.sitofp.i32
void ramp(float *to, long first, long n)
{
    for (long i = 0; i < n; i++)
        to[i] = (float)(first + i);
}

// CHECK-LABEL: func @both_sides
// CHECK-NOT: masked
// CHECK: simd.select.i32
// CHECK-NOT: masked
void both_sides(int *to, const int *a, int n)
{
    for (int i = 0; i < n; i++) {
        if (a[i] > 0)
            to[i] = a[i] * 5 + 1;
        else
            to[i] = 7 - (a[i] >> 2);
    }
}

// CHECK-LABEL: func @sixteen
// CHECK: simd.add.i32
void sixteen(int *restrict to, const int *restrict a)
{
    for (int i = 0; i < 16; i++)
        to[i] += a[i];
}

// X86-LABEL: func @one_side
// X86: simd.masked_load.i32
// X86: simd.masked_store.i32
void one_side(int *to, const int *a, const int *b, int n)
{
    for (int i = 0; i < n; i++)
        if (a[i] > 0)
            to[i] = b[i];
}

// CHECK-LABEL: func @sum_in_memory
// CHECK: simd.add.i32
void sum_in_memory(int *restrict sum, const int *restrict a, int n)
{
    for (int i = 0; i < n; i++)
        *sum += a[i];
}

// CHECK-LABEL: func @meets_pivot
// CHECK: simd.xor
void meets_pivot(int *a, long pivot, int n)
{
    for (int i = 0; i < n; i++)
        a[i] ^= a[pivot] + 1;
}

// CHECK-LABEL: func @in_order
// CHECK-NOT: simd
// CHECK: {{^}}}
float in_order(const float *a, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i];
    return sum;
}

int main(void)
{
    static uint8_t bytes[2 * COUNT];
    static int a[COUNT];
    static int b[COUNT];
    static float reals[COUNT];
    for (int i = 0; i < 2 * COUNT; i++) {
        bytes[i] = (uint8_t)(i * 89);
        a[i / 2] = (i * 7919) % 1001 - 500;
    }
    for (int n = 0; n <= COUNT; n += 29) {
        average(bytes + n % 2, bytes, bytes + COUNT, n);
        ramp(reals, n % 2 ? INT32_MAX - 100 : -5, n);
        both_sides(b, a, n);
        b[70] = 210;
        printf("%d ", has_multiple(b, n));
        sixteen(b, a);
        one_side(a, b, a, n);
        for (long pivot = 0; pivot < COUNT; pivot++)
            meets_pivot(a, pivot, n);
        sum_in_memory(&b[n / 2], a, n);
        printf("%d %d %a %d\n", dot((int8_t *)bytes, bytes + COUNT, n), least_odd(b, (unsigned)n),
               in_order(reals, n), b[n / 2]);
    }
}
