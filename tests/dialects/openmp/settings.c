// Each task starts with the settings of the one that made it, and changes only its own.
// RUN: c-to-mlir --target=%target -fopenmp %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --entry-point-result=exit | FileCheck %s
#include "Inputs/openmp.h"

int never; /* a condition that Clang cannot fold */

static void show_settings(const char *label)
{
    unsigned kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    printf("%s: threads %d, levels %d, schedule %u %d, final %d\n", label, omp_get_max_threads(),
           omp_get_max_active_levels(), kind, chunk, omp_in_final());
}

static void show_place(const char *label)
{
    printf("%s: parallel %d, level %d, active %d,", label, omp_in_parallel(), omp_get_level(),
           omp_get_active_level());
    for (int level = 0; level <= omp_get_level() + 1; level++)
        printf(" %d/%d", omp_get_ancestor_thread_num(level), omp_get_team_size(level));
    printf("\n");
}

static void change_settings(void)
{
    omp_set_num_threads(2);
    omp_set_max_active_levels(4);
    omp_set_schedule(2, 9);
}

static void test_scopes(void)
{
    omp_set_num_threads(3);
    omp_set_max_active_levels(1);
    omp_set_schedule(3, 5);
    // CHECK: worker: [[SET:threads 3, levels 1, schedule 3 5]], final 0
    // CHECK-NEXT: worker: [[SET]], final 0
    for (int i = 0; i < 2; i++) {
#pragma omp parallel
        {
            if (omp_get_thread_num() == 2)
                show_settings("worker");
            change_settings();
        }
    }
#pragma omp parallel if (never) num_threads(7)
    change_settings();
#pragma omp task
    change_settings();
#pragma omp task if (never)
    change_settings();
#pragma omp taskwait
    // CHECK-NEXT: after: [[SET]], final 0
    show_settings("after");
    // CHECK-NEXT: inner task: threads 2, levels 4, schedule 2 9, final 1
#pragma omp task final(1)
    {
        change_settings();
#pragma omp task
        show_settings("inner task");
    }
#pragma omp taskwait
    // A num_threads clause is for one region, even one that is not parallel.
    // CHECK-NEXT: next: parallel 1, level 1, active 1, 0/1 0/3 -1/-1
#pragma omp parallel
#pragma omp master
    show_place("next");
}

static void nest(void)
{
#pragma omp parallel num_threads(3)
#pragma omp masked filter(2)
#pragma omp parallel if (never)
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == omp_get_num_threads() - 1)
#pragma omp parallel num_threads(4)
        show_place("nested");
}

int main(void)
{
    test_scopes();
    // CHECK-NEXT: nested: parallel 1, level 4, active 1, 0/1 2/3 0/1 0/1 0/1 -1/-1
    nest();
    // CHECK-NEXT: nested: parallel 1, level 4, active 2, 0/1 2/3 0/1 1/2 0/1 -1/-1
    omp_set_max_active_levels(2);
    nest();
    // CHECK-NEXT: outside: parallel 0, level 0, active 0, 0/1 -1/-1
    show_place("outside");
    // CHECK-NEXT: large team 300
#pragma omp parallel num_threads(300)
#pragma omp single
    printf("large team %d\n", omp_get_num_threads());
}
