// What each loop pass does, and the loops where it must hold back.
// RUN: %compare-c -O0 %s
// RUN: c-to-mlir --target=%target %s -o %t.mlir
// RUN: mlir-tjit %t.mlir -O1 --compile-only --dump=ir > %t
// RUN: after-pass rotate < %t | FileCheck %s --check-prefix=ROTATE
// RUN: after-pass unroll < %t | FileCheck %s --check-prefix=UNROLL
// RUN: after-pass hoist < %t | FileCheck %s --check-prefix=HOIST
// RUN: %if !riscv64 %{ after-pass reduce < %t | FileCheck %s --check-prefix=REDUCE %}
// RUN: %if vectors %{ mlir-tjit %t.mlir -O2 --compile-only --dump=ir \
// RUN:   | after-pass vectorize | FileCheck %s --check-prefix=VECTOR %}
#include <stdio.h>

// ROTATE-LABEL: func @count_up
// ROTATE-COUNT-2: icmp slt
int count_up(int n)
{
    int i = 0;
    while (i * i < n)
        i++;
    return i;
}

// UNROLL-LABEL: func @four_trips
// UNROLL-COUNT-4: load
// UNROLL-NOT: branch
// UNROLL: return
int four_trips(const int *p)
{
    int sum = 0;
    for (unsigned char i = 0; i < 4; i++)
        sum = sum * 10 + p[i];
    return sum;
}

// HOIST-LABEL: func @invariant
// HOIST: load
// HOIST: sdiv
// HOIST: jump
// HOIST: xor
int invariant(const int *p, int divisor, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += i ^ (*p / divisor);
    return sum;
}

// Neither the load nor the division may run before it is reached.
int conditional(const int *p, int divisor, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++) {
        if (i == 5)
            break;
        if (i > 10)
            sum += *p + n / divisor;
    }
    return sum;
}

// The sum is not loaded again, and the column's stride is a counter.
// REDUCE-LABEL: func @column
// REDUCE: add %{{[0-9]+}}, 56
// REDUCE-LABEL: func @recurrence
// REDUCE: load
// REDUCE: jump
// REDUCE-NOT: f64 = load
// REDUCE: {{^}}}
void column(double *sum, double (*rows)[7], int n)
{
    for (int i = 0; i < n; i++)
        *sum += rows[i][2];
}

// VECTOR-LABEL: func @recurrence
// VECTOR-NOT: simd
void recurrence(double *a, long n)
{
    for (long i = 1; i < n; i++)
        a[i] = a[i - 1] * 0.5;
}

// VECTOR-LABEL: func @scale
// VECTOR: simd.mulf.f64
void scale(double *to, const double *from, const double *factor, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = from[i] * *factor;
}

int main(void)
{
    int digits[] = {1, 2, 3, 4};
    double rows[5][7];
    double *all = rows[0];
    for (int i = 0; i < 35; i++)
        all[i] = i + 1;
    printf("%d %d %d\n", count_up(0), count_up(50), four_trips(digits));
    printf("%d %d %d\n", invariant(NULL, 0, 0), invariant(digits + 3, 2, 9),
           conditional(NULL, 0, 20));
    column(&rows[2][2], rows, 5);
    scale(all + 1, all, all + 1, 20);
    recurrence(all + 25, 10);
    for (int i = 0; i < 35; i++)
        printf("%g\n", all[i]);
}
