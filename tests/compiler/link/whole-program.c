// Data of every kind, and the order of start-up and exit, in memory and through an object file.
// RUN: c-to-mlir --target=%target %s -o %t.mlir && rm -f %t.mlir.o
// RUN: mlir-tjit %t.mlir --dump-object-file | FileCheck %s
// RUN: mlir-tjit %t.mlir -- exit | FileCheck %s
// RUN: %cc %t.mlir.o -o %t -lm -Wl,--fatal-warnings && %run %t | FileCheck %s
// RUN: %cc -shared %t.mlir.o -o %t.so -lm -Wl,--fatal-warnings,-z,text
// RUN: %cc %t.so -o %t && %run %t | FileCheck %s
// CHECK:      first
// CHECK-NEXT: second
// CHECK-NEXT: two 7 5 aligned absent same
// CHECK-NEXT: 3 0.5
// CHECK-NEXT: handler
// CHECK-NEXT: third
// CHECK-NEXT: fourth
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

extern int absent(void) __attribute__((weak));

static const char *const names[] = {"one", "two"};
int numbers[] = {5, 6, 7};
int *last = &numbers[2];
extern int other_name[3] __attribute__((alias("numbers")));
int (*print)(const char *) = puts;
_Alignas(65536) char aligned[3];
int large[16 << 20];

__attribute__((constructor(102))) static void second(void)
{
    print("second");
}

__attribute__((constructor(101))) static void first(void)
{
    print("first");
}

__attribute__((destructor(101))) static void fourth(void)
{
    print("fourth");
}

__attribute__((destructor(102))) static void third(void)
{
    print("third");
}

static void handler(void)
{
    print("handler");
}

int main(int argc, char **argv)
{
    char *volatile address = aligned;
    atexit(handler);
    large[(16 << 20) - 1] = 3;
    fprintf(stdout, "%s %d %d %s %s %s\n", names[argv != NULL], *last, other_name[0],
            (uintptr_t)address % 65536 ? "askew" : "aligned", absent ? "present" : "absent",
            print == puts ? "same" : "different");
    printf("%d %g\n", large[(16 << 20) - 1], cos(acos(numbers[0] / 10.0)));
    if (argc > 1)
        exit(0);
    return 0;
}
