// Equal ops merge, and loads take what memory is known to hold, unless a store may alias.
// RUN: %compare-c -O0 %s
// RUN: c-to-mlir --target=%target %s | mlir-tjit -O1 --compile-only --dump=ir \
// RUN:   | after-pass simplify | FileCheck %s
// RUN: c-to-mlir --target=%target %s | mlir-tjit -O1 --compile-only --dump=ir | after-pass dead \
// RUN:   | FileCheck %s --check-prefix=DEAD
#include <stdio.h>

int first, second;
static const short squares[] = {0, 1, 4, 9};

// CHECK-LABEL: func @common
// CHECK: mul
// CHECK-NOT: mul
// CHECK: {{^}}}
int common(int a, int b)
{
    return (a * b) ^ (b * a + 1);
}

// CHECK-LABEL: func @forwarded
// CHECK-NOT: load
// CHECK: {{^}}}
int forwarded(int *p, int i, int x)
{
    first = x;
    second = 2;
    int sum = first;
    p[i] = x;
    p[i + 1] = 7;
    return sum + p[i] + squares[3];
}

int aliased(int *p, char *q)
{
    *p = 1;
    *q = 2;
    return *p;
}

// CHECK-LABEL: func @overwritten
// CHECK-NOT: store [%1], 1
// CHECK: store [%1], 2
void overwritten(int *p)
{
    *p = 1;
    *p = 2;
}

// CHECK-LABEL: func @decided
// CHECK: branch
// CHECK-NOT: branch
// CHECK: {{^}}}
void decided(int a, int b)
{
    if (a < b) {
        first++;
        if (a >= b)
            second++;
    }
}

// DEAD-LABEL: func @idle_counter
// DEAD-NOT: mul
// DEAD: {{^}}}
int idle_counter(int n)
{
    unsigned idle = 1;
    int sum = 0;
    for (int i = 0; i < n; i++) {
        idle *= 7;
        sum += i;
    }
    return sum;
}

int main(void)
{
    int cells[3] = {0};
    printf("%d %d\n", common(6, 7), forwarded(cells, 1, 30));
    printf("%d\n", aliased(cells, (char *)cells));
    overwritten(cells);
    decided(1, 2);
    printf("%d %d %d %d\n", cells[0], first, second, idle_counter(9));
}
