// Tasks, locks, `single` and reductions, as Clang calls for them.
// RUN: c-to-mlir --target=%target -fopenmp %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --entry-point-result=exit | FileCheck %s
#include "Inputs/openmp.h"

int never; /* a condition that Clang cannot fold */

static void test_tasks(void)
{
    _Atomic int sum = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
    for (int round = 0; round < 2; round++) {
#pragma omp task untied if (round || never) shared(sum)
        for (int i = 1; i <= 100000; i++) {
#pragma omp task shared(sum)
            sum += i % 7;
        }
    }
    // CHECK: untied 600000
    printf("untied %d\n", sum);
}

static void test_locks(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
    int counts[2] = {0};
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 20000; i++) {
        omp_set_lock(&lock);
        counts[0]++;
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nest);
        counts[1] += omp_test_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
    }
    // CHECK-NEXT: locked 20000 40000
    printf("locked %d %d\n", counts[0], counts[1]);

    // A lock belongs to a task, so another one on the same thread does not get it.
    // CHECK-NEXT: taken 0 0
    omp_set_lock(&lock);
    omp_set_nest_lock(&nest);
#pragma omp task if (0) shared(lock, nest)
    printf("taken %d %d\n", omp_test_lock(&lock), omp_test_nest_lock(&nest));
    omp_unset_lock(&lock);
    omp_unset_nest_lock(&nest);
    omp_destroy_lock(&lock);
    omp_destroy_nest_lock(&nest);
}

static void test_single(void)
{
    _Atomic int num_run = 0;
    int total = 0;
#pragma omp parallel num_threads(4) reduction(+ : total)
    for (int i = 0; i < 100; i++) {
        int value = 0;
#pragma omp single nowait
        num_run++;
#pragma omp single copyprivate(value)
        value = i;
        total += value;
    }
    // CHECK-NEXT: single 100 19800
    printf("single %d %d\n", num_run, total);
}

#define EIGHT(each, p)                                                                             \
    each(p##0) each(p##1) each(p##2) each(p##3) each(p##4) each(p##5) each(p##6) each(p##7)
#define FORTY(each) EIGHT(each, a) EIGHT(each, b) EIGHT(each, c) EIGHT(each, d) EIGHT(each, e)
#define DECLARE(name) int(name) = ++count;
#define ADD(name) sum += (name);

static void test_many_shared(void)
{
    int count = 0;
    int sum = 0;
    FORTY(DECLARE)
#pragma omp parallel num_threads(2) reduction(+ : sum)
        {FORTY(ADD)} // CHECK-NEXT: shared 1640
    printf("shared %d\n", sum);
}

int main(void)
{
    test_tasks();
    test_locks();
    test_single();
    test_many_shared();
}
