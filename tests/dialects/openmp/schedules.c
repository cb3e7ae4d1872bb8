// Each schedule gives the iterations to the threads that its name says.
// RUN: c-to-mlir --target=%target -fopenmp %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --entry-point-result=exit | FileCheck %s
#include "Inputs/openmp.h"

#include <sched.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

/* Prints the thread of each iteration, and the value that the last one left. */
#define SHOW(Index, count, ...)                                                                    \
    do {                                                                                           \
        char owners[32] = "";                                                                      \
        int last = -1;                                                                             \
        PRAGMA(omp parallel for num_threads(3) lastprivate(last) __VA_ARGS__)                      \
        for (Index i = 0; i < count; i++)                                                          \
            owners[last = i] += '0' + omp_get_thread_num();                                        \
        printf("%s: %s %d\n", #__VA_ARGS__, owners, last);                                         \
    } while (0)

/* The thread that gets the first chunk stays in it until the other has done all the rest. */
#define SHOW_FIRST_CHUNK(size, ...)                                                                \
    do {                                                                                           \
        _Atomic int num_done = 0;                                                                  \
        int counts[2] = {0};                                                                       \
        int slow = 0;                                                                              \
        PRAGMA(omp parallel for num_threads(2) __VA_ARGS__)                                        \
        for (int i = 0; i < 100; i++) {                                                            \
            while (i == 0 && num_done < 100 - size)                                                \
                sched_yield();                                                                     \
            if (i == 0)                                                                            \
                slow = omp_get_thread_num();                                                       \
            counts[omp_get_thread_num()]++;                                                        \
            num_done++;                                                                            \
        }                                                                                          \
        printf("%s: %d and %d\n", #__VA_ARGS__, counts[slow], counts[!slow]);                      \
    } while (0)

/* Not every iteration has an ordered region. */
#define SHOW_ORDER(...)                                                                            \
    do {                                                                                           \
        int expected = 999, num_wrong = 0;                                                         \
        PRAGMA(omp parallel for num_threads(4) ordered __VA_ARGS__)                                \
        for (long i = 999; i >= 0; i--)                                                            \
            if (i % 3 == 0) {                                                                      \
                PRAGMA(omp ordered)                                                                \
                num_wrong += i != expected, expected -= 3;                                         \
            }                                                                                      \
        printf("in order: %d wrong, to %d\n", num_wrong, expected);                                \
    } while (0)

/* One thread does a hundred loops before the other starts on the first. */
static void run_ahead(void)
{
    _Atomic int is_ahead = 0;
    int counts[2] = {0};
#pragma omp parallel num_threads(2)
    {
        while (omp_get_thread_num() == 0 && !is_ahead)
            sched_yield();
        for (int loop = 0; loop < 100; loop++)
#pragma omp for schedule(dynamic) nowait
            for (int i = 0; i < loop; i++)
                counts[omp_get_thread_num()]++;
        is_ahead = 1;
    }
    printf("ahead: %d and %d\n", counts[0], counts[1]);
}

int main(void)
{
    // CHECK:      schedule(static): 00011122 7
    // CHECK-NEXT: schedule(static) ordered: 00011122 7
    // CHECK-NEXT: schedule(static): 01 1
    SHOW(int, 8, schedule(static));
    SHOW(int, 8, schedule(static) ordered);
    SHOW(unsigned, 2, schedule(static));
    // CHECK-NEXT: schedule(static, 2): 001122001 8
    // CHECK-NEXT: schedule(static, 2) ordered: 001122001 8
    // CHECK-NEXT: schedule(static, 2000000000): 00000 4
    SHOW(long, 9, schedule(static, 2));
    SHOW(unsigned long, 9, schedule(static, 2) ordered);
    SHOW(int, 5, schedule(static, 2000000000));
    // CHECK-NEXT: schedule(runtime): 00011122 7
    // CHECK-NEXT: schedule(runtime): 01201201 7
    omp_set_schedule(1, 0);
    SHOW(int, 8, schedule(runtime));
    omp_set_schedule(1, 1);
    SHOW(int, 8, schedule(runtime));

    // CHECK-NEXT: schedule(dynamic): 1 and 99
    // CHECK-NEXT: schedule(monotonic : dynamic, 7): 7 and 93
    // CHECK-NEXT: schedule(guided): 50 and 50
    // CHECK-NEXT: schedule(guided, 60): 60 and 40
    // CHECK-NEXT: schedule(runtime): 4 and 96
    SHOW_FIRST_CHUNK(1, schedule(dynamic));
    SHOW_FIRST_CHUNK(7, schedule(monotonic : dynamic, 7));
    SHOW_FIRST_CHUNK(50, schedule(guided));
    SHOW_FIRST_CHUNK(60, schedule(guided, 60));
    omp_set_schedule(2, 4);
    SHOW_FIRST_CHUNK(4, schedule(runtime));

    // CHECK-COUNT-5: in order: 0 wrong, to -3
    SHOW_ORDER(schedule(static));
    SHOW_ORDER(schedule(static, 5));
    SHOW_ORDER(schedule(dynamic));
    SHOW_ORDER(schedule(guided, 2));
    SHOW_ORDER(schedule(auto));

    // CHECK-NEXT: ahead: 0 and 4950
    run_ahead();
}
