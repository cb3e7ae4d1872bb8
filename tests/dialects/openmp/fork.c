// The child of a fork has none of its parent's threads, and starts its own.
// QEMU cannot start a thread in the child of a process that has several.
// REQUIRES: native
// RUN: c-to-mlir --target=%target -fopenmp %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --entry-point-result=exit | FileCheck %s
// CHECK:      child 3
// CHECK-NEXT: parent 3 3
#include "Inputs/openmp.h"

#include <sys/wait.h>
#include <unistd.h>

static int count_threads(void)
{
    int count = 0;
#pragma omp parallel num_threads(3) reduction(+ : count)
    count++;
    return count;
}

int main(void)
{
    int before = count_threads();
    if (fork() == 0) {
        printf("child %d\n", count_threads());
        return 0;
    }
    int status;
    wait(&status);
    printf("parent %d %d\n", before, count_threads());
    return status;
}
