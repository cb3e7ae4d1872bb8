// A pointer made from integers may point into any object whose address went into them.
// RUN: %compare-forms %s -O0
// RUN: %compare-forms %s -O2
#include <stdint.h>
#include <stdio.h>

static int first, second;
static volatile uintptr_t distance;

static int by_distance(void)
{
    distance = (uintptr_t)&second - (uintptr_t)&first;
    second = 1;
    *(int *)((uintptr_t)&first + distance) = 2;
    return second;
}

static int between_locals(void)
{
    int here[2] = {0, 0}, there[2] = {0, 0};
    distance = (uintptr_t)&there[1] - (uintptr_t)here;
    for (int i = 0; i < 5; i++) {
        there[1] += 10;
        *(int *)((uintptr_t)here + distance) += i;
    }
    return there[1] + here[0];
}

static int by_exclusive_or(void)
{
    int local = 3;
    distance = (uintptr_t)&local ^ (uintptr_t)&first;
    *(int *)((uintptr_t)&first ^ distance) = 4;
    return local;
}

int main(void)
{
    printf("%d %d %d\n", by_distance(), between_locals(), by_exclusive_or());
}
