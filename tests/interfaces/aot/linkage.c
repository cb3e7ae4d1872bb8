// A host replaces the weak definitions of an object or a library, but not what is hidden in it.
// RUN: %cc -O2 -fcommon -c -DHOST %s -o %t.host.o
// RUN: c-to-mlir --target=%target -O2 -fPIC -fcommon %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --header= -o %t.o && %cc %t.host.o %t.o -o %t.static
// RUN: %run %t.static | FileCheck %s --check-prefixes=CHECK,OBJECT
// RUN: mlir-tjit %t.mlir --header= -o %t.so && %cc -rdynamic %t.host.o %t.so -o %t.dynamic
// RUN: %run %t.dynamic | FileCheck %s --check-prefixes=CHECK,LIBRARY
// RUN: llvm-nm -D %t.so | FileCheck %s --check-prefix=EXPORTS --implicit-check-not=secret
// CHECK: replaced 20 20 kept 2 limit 30 shared 5
// OBJECT: secret 40
// LIBRARY: secret 4{{$}}
// EXPORTS-DAG: W kept
// EXPORTS-DAG: T report
#include <stdio.h>

int shared;
void report(void);

#ifdef HOST
const int limit = 30;

int replaced(void)
{
    return 20;
}

int secret(void)
{
    return 40;
}

int main(void)
{
    shared = 5;
    report();
}
#else
__attribute__((weak)) const int limit = 3;

__attribute__((weak)) int replaced(void)
{
    return 1;
}

__attribute__((weak)) int kept(void)
{
    return 2;
}

__attribute__((weak, visibility("hidden"))) int secret(void)
{
    return 4;
}

static int (*volatile pointer)(void) = replaced;

void report(void)
{
    printf("replaced %d %d kept %d limit %d shared %d\n", replaced(), pointer(), kept(), limit,
           shared);
    printf("secret %d\n", secret());
}
#endif
