/* Vectors of BYTES go to and from a LIBRARY's code: in registers, on the stack, among variadic
 * arguments, and beside a frame that has no fixed size. */
#include <alloca.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#ifndef BYTES
#define BYTES 16
#endif
enum { LANES = BYTES / sizeof(float) };
typedef float Floats __attribute__((vector_size(BYTES)));
typedef struct One {
    Floats v;
} One;
typedef struct Two {
    Floats a, b;
} Two;

#define EIGHT Floats a, Floats b, Floats c, Floats d, Floats e, Floats f, Floats g, Floats h
typedef struct Side {
    Floats (*many)(EIGHT, double between, Floats x, float after, Floats y);
    One (*structs)(One one, int n, Two two);
    Floats (*variadic)(int count, ...);
} Side;

static Floats many(EIGHT, double between, Floats x, float after, Floats y)
{
    return a - b + c * d - e + f * g - h + x * (float)between - y * after;
}

static One structs(One one, int n, Two two)
{
    volatile float misalignment = (float)((uintptr_t)&two % _Alignof(Two));
    return (One){one.v * (float)n + two.a - two.b * 2 + misalignment};
}

static Floats variadic(int count, ...)
{
    va_list args;
    va_start(args, count);
    Floats sum = {0};
    for (int i = 0; i < count; i++) {
        sum *= (float)va_arg(args, double);
        sum += va_arg(args, Floats);
    }
    va_end(args);
    return sum;
}

static void show(Floats v)
{
    for (int i = 0; i < LANES; i++)
        printf("%g%c", v[i], i + 1 < LANES ? ' ' : '\n');
}

static void call(const Side *side, int padding_bytes)
{
    volatile char *padding = alloca((size_t)padding_bytes);
    padding[0] = 3;
    Floats x;
    for (int i = 0; i < LANES; i++)
        x[i] = (float)(i + padding_bytes);
    Floats kept = x * x;
    show(side->many(x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7, 2, x + 8, 3, x + 9));
    show(side->structs((One){x}, 5, (Two){x + 1, kept}).v);
    show(side->variadic(3, 1.0, x, 2.0, kept, 0.5, x + 2));
    show(kept + (float)padding[0]);
}

static const Side this_side = {many, structs, variadic};
const Side *exchange(const Side *other, int padding_bytes);

#ifdef LIBRARY
const Side *exchange(const Side *other, int padding_bytes)
{
    call(other, padding_bytes);
    return &this_side;
}
#else
int main(void)
{
    for (int padding_bytes = 1; padding_bytes < 64; padding_bytes += 16)
        call(exchange(&this_side, padding_bytes), padding_bytes);
}
#endif
