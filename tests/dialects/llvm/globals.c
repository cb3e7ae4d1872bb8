// Initializers of every shape, aliases, weak symbols, constructors and destructors.
// RUN: %compare-c -O0 %s
// RUN: %compare-c -O2 %s
#include <stdint.h>
#include <stdio.h>

#ifdef __riscv
#define _Float16 float /* the native build would find no helpers for it */
#endif

struct Node {
    const char *name;
    struct Node *next;
    union {
        double real;
        short halves[3];
    };
};

extern struct Node last;
struct Node first = {"first", &last, .halves = {1, -2}};
struct Node last = {&"at last"[3], &first, .real = -0.5};
struct __attribute__((packed)) {
    char tag;
    int *address;
    unsigned low : 3, high : 20;
} packed = {7, &(int){42}, 5, 99999};
int sparse[1000] = {[2] = 3, [999] = 4};
intptr_t inside = (intptr_t)&sparse[999];
float matrix[2][3] = {{1, 2, 3}, {4, 5.5F}};
_Alignas(256) char aligned[3] = "ab";
char zeros[1 << 24];
__int128 wide = -((__int128)3 << 64);
long double extended[] = {0.1L, -1e4000L, 3e-4940L};
_Float16 half = 1.5;
int (*print)(const char *) = puts;

extern int absent __attribute__((weak));
extern void missing(void) __attribute__((weak));
extern float same_matrix[2][3] __attribute__((alias("matrix")));
int twice(int x) __attribute__((alias("double_it")));

int double_it(int x)
{
    return 2 * x;
}

__attribute__((constructor(300))) static void second_constructor(void)
{
    puts("second constructor");
}

__attribute__((constructor(200))) static void first_constructor(void)
{
    puts("first constructor");
}

__attribute__((destructor(200))) static void second_destructor(void)
{
    puts("second destructor");
}

__attribute__((destructor(300))) static void first_destructor(void)
{
    puts("first destructor");
}

/* At -O2 this is a table of distances between symbols. */
__attribute__((noinline)) const char *number_name(int n)
{
    switch (n) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    default: return "many";
    }
}

int main(void)
{
    printf("%s %d %g\n", first.next->name, last.next->halves[1], last.real);
    printf("%d %d %d %d\n", packed.tag, *packed.address, packed.low, packed.high);
    printf("%d %d %d %g\n", sparse[1], sparse[2], *(int *)inside, same_matrix[1][1]);
    const char *volatile address = aligned;
    printf("%d %s %d\n", (int)((uintptr_t)address % 256), address, zeros[sizeof zeros - 1]);
    printf("%ld %.20Lg %Lg %g\n", (long)(wide >> 64), extended[0], extended[1], (double)half);
    printf("%La %La\n", extended[2], extended[0] * 1.7L);
    printf("%d %d %d\n", !&absent, !missing, twice(21));
    for (int n = 0; n < 5; n++)
        print(number_name(n));
    return 0;
}
