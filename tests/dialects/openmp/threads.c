// A thread number means the same thread from one region to the next.
// RUN: c-to-mlir --target=%target -fopenmp %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --entry-point-result=exit | FileCheck %s
// RUN: mlir-tjit %t.mlir --entry-point-result=exit -o %t && %run %t | FileCheck %s
// The same through the runtime's own copies, as MLIR's omp.threadprivate asks for them.
// RUN: c-to-mlir --target=%target -fopenmp -fnoopenmp-use-tls %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --entry-point-result=exit | FileCheck %s
#include "Inputs/openmp.h"

#include <pthread.h>

static int mine = 7;
#pragma omp threadprivate(mine)

static void add_numbers(int size, const char *label)
{
    int seen[8];
#pragma omp parallel num_threads(size)
    seen[omp_get_thread_num()] = mine += omp_get_thread_num() + 1;
    printf("%s", label);
    for (int i = 0; i < size; i++)
        printf(" %d", seen[i]);
    printf("\n");
}

static pthread_key_t key;
static _Atomic int num_ended;

static void count_end(void *unused)
{
    (void)unused;
    num_ended++;
}

static void *lead(void *unused)
{
    (void)unused;
    add_numbers(3, "other");
#pragma omp parallel num_threads(3)
    pthread_setspecific(key, &key);
    return NULL;
}

int main(void)
{
    // CHECK:      first 8 9 10 11
    // CHECK-NEXT: fewer 9 11
    // CHECK-NEXT: more 10 13 13 15 12
    add_numbers(4, "first");
    add_numbers(2, "fewer");
    add_numbers(5, "more");

    // Another thread has workers of its own, which start afresh and end with it.
    // CHECK-NEXT: other 8 9 10
    // CHECK-NEXT: other 8 9 10
    // CHECK-NEXT: ended 6
    pthread_key_create(&key, count_end);
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, lead, NULL);
        pthread_join(thread, NULL);
    }
    printf("ended %d\n", num_ended);

    // CHECK-NEXT: after nesting 11 15 16 19
    omp_set_max_active_levels(2);
    _Atomic int num_inner = 0;
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(3)
    num_inner++;
    add_numbers(4, "after nesting");

    // CHECK-NEXT: copied 12 13 14
#pragma omp parallel num_threads(3) copyin(mine)
    num_inner++;
    add_numbers(3, "copied");
    return num_inner != 9;
}
