/* Counts survive threads, longjmp, a jump into a loop, and exit from within one. */
// RUN: c-to-mlir --target=%target %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --profile=%t.csv && FileCheck %s < %t.csv
// CHECK-DAG: function,step,step,{{[0-9]+,[0-9]+}},0,40012,0,
// CHECK-DAG: loop,loop,work,{{[0-9]+,[0-9]+}},1,4,40000,
// CHECK-DAG: function,escape,escape,{{[0-9]+,[0-9]+}},0,1,0,
// CHECK-DAG: loop,loop,finish,{{[0-9]+,[0-9]+}},1,1,6,
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

static jmp_buf back;

static int step(int i)
{
    return i + 1;
}

static void *work(void *unused)
{
    for (int i = 0; i < 10000;)
        i = step(i);
    return unused;
}

static void escape(void)
{
    longjmp(back, 1);
}

static void tangle(int i)
{
    if (i)
        goto inside;
    while (i < 7) {
        i++;
    inside:
        i = step(i) - 1;
    }
}

static void exit_at_seven(int i)
{
    if (i == 7)
        exit(0);
}

static void finish(void)
{
    for (int i = 0;;)
        exit_at_seven(i = step(i));
}

int main(int argc, char **argv)
{
    pthread_t threads[4];
    (void)argv;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    if (!setjmp(back))
        escape();
    tangle(argc + 2);
    finish();
    return 1;
}
