/* A C program's arguments, status, constructors, exit handlers, threads and addresses in data. */
// RUN: c-to-mlir --target=%target %s -o %t.mlir
// RUN: %cc -funwind-tables %s -o %t.native && not %run %t.native --input -- x > %t.expected
// RUN: mlir-tjit %t.mlir -o %t && not %run %t --input -- x | diff - %t.expected
// RUN: sh -c '%run %t a b > /dev/null; test $? = 3'
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

extern int absent(void) __attribute__((weak));

static const char *const words[] = {"one", "two"};
int (*print)(const char *) = puts;
static char zeros[1 << 24];
static _Thread_local int mine = 4;

__attribute__((constructor)) static void first(void)
{
    print("constructor");
}

__attribute__((destructor)) static void last(void)
{
    print("destructor");
}

static void at_end(void)
{
    print("handler");
}

static void *work(void *unused)
{
    mine++;
    return unused;
}

int main(int argc, char **argv)
{
    void *frames[8];
    pthread_t thread;
    atexit(at_end);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    for (int i = 1; i < argc; i++)
        fprintf(stdout, "%s %s %d\n", argv[i], words[i % 2], zeros[i << 20]++);
    printf("%d %d, unwinds: %d\n", mine, absent != NULL, backtrace(frames, 8) > 2);
    return argc;
}
