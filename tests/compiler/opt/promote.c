// Locals become values: structs field by field, and unions and copies through shifts.
// RUN: %compare-c -O0 %s
// RUN: c-to-mlir --target=%target %s | mlir-tjit -O1 --compile-only --dump=ir \
// RUN:   | after-pass promote | FileCheck %s
#include <setjmp.h>
#include <stdio.h>

struct point {
    int x, y;
    float weight;
    char tag[3];
};

// CHECK-LABEL: func @fields
// CHECK-NOT: slot
// CHECK: {{^}}}
int fields(int n)
{
    struct point a = {0}, b;
    for (int i = 0; i < n; i++) {
        a.x += i;
        a.weight += 0.5F;
        a.tag[1] = (char)i;
        b = a;
        a.y = b.x - b.tag[1] + (int)b.weight;
    }
    return a.x * 100 + a.y;
}

// CHECK-LABEL: func @pun
// CHECK-NOT: slot
// CHECK: {{^}}}
unsigned long pun(double number, unsigned char byte)
{
    union {
        double real;
        unsigned long bits;
        unsigned char bytes[8];
    } u = {number};
    u.bytes[3] = byte;
    u.real *= 2;
    return u.bits + u.bytes[7];
}

// CHECK-LABEL: func @stays
// CHECK: store volatile [slot
// CHECK: load volatile [slot
int stays(int index)
{
    volatile int watched = index;
    int table[2] = {3, 4};
    int escaping = 5;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    sscanf("17", "%d", &escaping);
    return watched + table[index] + escaping;
}

static jmp_buf buffer;

// CHECK-NOT: func @returns_twice
int returns_twice(int n)
{
    int unchanged = n * 3;
    volatile int changed = 1;
    if (setjmp(buffer))
        return unchanged + changed;
    changed = 20;
    longjmp(buffer, 1);
}

int main(void)
{
    printf("%d %d %lx %d %d\n", fields(0), fields(7), pun(1.5, 0xab), stays(1), returns_twice(4));
}
