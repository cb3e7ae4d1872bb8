// Which calls are inlined, and that arguments and results survive it.
// RUN: %compare-c -O0 %s
// RUN: c-to-mlir --target=%target %s | mlir-tjit -O1 --compile-only --dump=ir \
// RUN:   | after-pass inline | FileCheck %s
#include <stdio.h>

struct triple {
    long a, b, c;
};

static long spoil(struct triple t)
{
    t.a += t.b;
    return t.a;
}

static int sign(int x)
{
    if (x < 0)
        return -1;
    return x > 0;
}

static int twice(int (*function)(int), int x)
{
    return function(function(x));
}

// CHECK-LABEL: func @by_value
// CHECK-NOT: call
// CHECK: return
long by_value(struct triple *t)
{
    long first = spoil(*t);
    return first + t->a;
}

// CHECK-LABEL: func @branching

// CHECK-NOT: call
// CHECK: {{^}}}
int branching(int x, int y)
{
    return sign(x) * 10 + sign(y);
}

// The second round finds the calls that the first made direct.
// CHECK-LABEL: func @through_pointer
// CHECK: func @through_pointer
// CHECK-NOT: call
// CHECK: {{^}}}
int through_pointer(int x)
{
    return twice(sign, x);
}

// CHECK-LABEL: func @fibonacci
// CHECK-COUNT-4: call @fibonacci
int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main(void)
{
    struct triple t = {1, 20, 300};
    printf("%ld %d %d %d\n", by_value(&t), branching(-5, 7), through_pointer(-9), fibonacci(15));
}
