// C's main gets the input's name as argv[0], in the place of a flag that the report still needs.
// The fault is in another thread, and standard output has not been flushed.
// RUN: c-to-mlir --target=%target %s -o %t.mlir
// RUN: ended-by mlir-tjit %t.mlir --disable=immediates,fused-forms | FileCheck %s
// CHECK: started
// CHECK-NEXT: .mlir:{{[0-9:]+}} error: bad memory access at 0x20 in '@work'
// CHECK-NEXT: llvm.store volatile
// CHECK: ended by SIGSEGV
#include <pthread.h>
#include <stdio.h>

static void *work(void *cells)
{
    ((volatile long *)cells)[4] = 1;
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    printf("%s started\n", argv[argc - 1]);
    return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
}
