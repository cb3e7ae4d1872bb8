// The joins of && and || disappear, and so do branches around a little arithmetic.
// RUN: %compare-c -O0 %s
// RUN: c-to-mlir --target=%target %s | mlir-tjit -O1 --compile-only --dump=ir > %t
// RUN: after-pass thread < %t | FileCheck %s --check-prefix=THREAD
// RUN: after-pass select < %t | FileCheck %s --check-prefix=SELECT
#include <stdio.h>

// THREAD-LABEL: func @length
// THREAD-NOT: (false)
// THREAD: {{^}}}
int length(const char *text, int limit)
{
    int count = 0;
    while (count < limit && text[count])
        count++;
    return count;
}

static const int *find(const int *items, int wanted)
{
    if (items[0] != wanted)
        return NULL;
    return items + 1;
}

// The found pointer is used after the test, so only the edge that passes NULL can skip it.
int look_up(const int *items, int wanted)
{
    const int *found = find(items, wanted);
    if (!found)
        return -1;
    return *found;
}

// SELECT-LABEL: func @clamp
// SELECT-NOT: branch
// SELECT: select
int clamp(int x, int limit)
{
    if (x > limit)
        x = limit - 1;
    return x;
}

// SELECT-NOT: func @guarded
int guarded(const int *p, int divisor)
{
    int x = p ? *p : 0;
    return divisor ? x / divisor : x;
}

int main(void)
{
    int items[] = {4, 50};
    printf("%d %d %d %d\n", length("abc", 2), length("abc", 9), look_up(items, 4),
           look_up(items, 5));
    printf("%d %d %d %d\n", clamp(9, 5), clamp(2, 5), guarded(NULL, 0), guarded(items, 2));
}
