// Computed gotos, by address and by distance, and arrays whose length is a variable.
// RUN: %compare-c -O0 %s
// RUN: %compare-c -O2 %s
#include <stdint.h>
#include <stdio.h>

__attribute__((noinline)) static long interpret(const unsigned char *code, long count)
{
    static const void *const handlers[] = {&&add, &&shift, &&repeat, &&stop};
    const unsigned char *at = code;
    long value = 1;
    goto *handlers[*at++];
add:
    value += count;
    goto *handlers[*at++];
shift:
    value <<= 1;
    goto *handlers[*at++];
repeat:
    at = --count ? code : at;
    goto *handlers[*at++];
stop:
    return value;
}

__attribute__((noinline)) static int by_distance(int choice)
{
    static const int distances[] = {&&one - &&one, &&two - &&one, &&three - &&one};
    goto *(&&one + distances[choice]);
one:
    choice += 100;
two:
    choice += 20;
three:
    return choice;
}

/* The stack would overflow if an iteration's array outlived it. */
__attribute__((noinline)) static long scoped_arrays(int length)
{
    long sum = 0;
    for (int round = 0; round < 2000; round++) {
        volatile long array[length + round];
        char *volatile aligned = __builtin_alloca_with_align(round + 1, 128 * 8);
        array[0] = round;
        array[length + round - 1] = (long)((uintptr_t)aligned % 128);
        sum += array[0] + array[length + round - 1];
    }
    return sum;
}

int main(void)
{
    printf("%ld\n", interpret((const unsigned char[]){0, 1, 0, 2, 1, 3}, 9));
    for (int choice = 0; choice < 3; choice++)
        printf("%d\n", by_distance(choice));
    printf("%ld\n", scoped_arrays(10000));
    return 0;
}
