// A `restrict` argument is apart from the others; a plain one, or one derived from it, is not.
// RUN: %compare-c -O0 %s
// RUN: c-to-mlir --target=%target %s -o %t.mlir
// RUN: mlir-tjit %t.mlir -O1 --compile-only --dump=ir | after-pass simplify | FileCheck %s
#include <stdio.h>

// CHECK-LABEL: func @apart
// CHECK-NOT: load
// CHECK: return
int apart(int *restrict a, int *b)
{
    *a = 1;
    *b = 2;
    return *a;
}

int together(int *a, int *b)
{
    *a = 1;
    *b = 2;
    return *a;
}

int derived(int *restrict a, long i, int *b)
{
    int *either = i ? b : a;
    *a = 1;
    a[i] = 2;
    int first = *a;
    *either = 3;
    return first * 10 + *a;
}

int main(void)
{
    int cells[2];
    int (*volatile pair[])(int *, int *) = {apart, together};
    int (*volatile third)(int *, long, int *) = derived;
    printf("%d\n", pair[0](cells, cells + 1));
    printf("%d\n", pair[1](cells, cells));
    printf("%d\n", third(cells, 0, cells + 1));
    return 0;
}
