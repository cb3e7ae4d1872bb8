// Short vectors and half floats go to and from clang's code as the C convention says.
// RUN: clang-22 --target=%target-linux-gnu -O1 -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: clang-22 --target=%target-linux-gnu -O1 %s %t.so -o %t.native
// RUN: %run %t.native > %t.expected
// RUN: c-to-mlir --target=%target %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --shared-libs=%t.so --entry-point-result=exit | diff %t.expected -
// RUN: c-to-mlir --target=%target -O2 %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --shared-libs=%t.so --entry-point-result=exit | diff %t.expected -
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#include <stdio.h>

#ifdef __riscv
typedef float Half; /* the native build would find no helpers for a real one */
#else
typedef _Float16 Half;
#endif

// clang-format off
#define KINDS(X)                                                                                   \
    X(char, 2) X(char, 4) X(char, 8) X(short, 2) X(short, 4) X(int, 1) X(int, 2) X(long, 1)        \
    X(float, 1) X(float, 2) X(double, 1) X(Half, 2) X(Half, 4)
// clang-format on
/* Enough to use up the registers, so that what follows lies on the stack. */
#define FILLERS double a, double b, double c, double d, double e, double f, double g
#define FILLED 1, 2, 3, 4, 5, 6, 7

#define DECLARE(T, n)                                                                              \
    typedef T T##n __attribute__((vector_size(n * sizeof(T))));                                    \
    typedef T##n Mix##T##n(FILLERS, T##n x, T##n y, T##n z);                                       \
    Mix##T##n theirs##T##n;                                                                        \
    T##n relay##T##n(Mix##T##n *mix, T##n x);
#define MIX(name, T, n)                                                                            \
    T##n name##T##n(FILLERS, T##n x, T##n y, T##n z)                                               \
    {                                                                                              \
        z[0] += x[n - 1] + y[n - 1] + (T)(a + b + c + d + e + f - g);                              \
        return z;                                                                                  \
    }
KINDS(DECLARE)

typedef struct Halves {
    Half a, b, c;
} Halves;
Halves rotate(FILLERS, Halves x, Halves y, Half z);

#ifdef LIBRARY
#define DEFINE(T, n)                                                                               \
    MIX(theirs, T, n)                                                                              \
    T##n relay##T##n(Mix##T##n *mix, T##n x)                                                       \
    {                                                                                              \
        return mix(FILLED, x, x + x, x + x + x);                                                   \
    }
KINDS(DEFINE)

Halves rotate(FILLERS, Halves x, Halves y, Half z)
{
    return (Halves){x.c, y.b, z + (Half)(a + b + c + d + e + f - g)};
}
#else
#define DEFINE(T, n) MIX(ours, T, n)
KINDS(DEFINE)

#define TRY(T, n)                                                                                  \
    {                                                                                              \
        T##n x;                                                                                    \
        for (int i = 0; i < n; i++)                                                                \
            x[i] = (T)(i + 1);                                                                     \
        T##n y = theirs##T##n(FILLED, x, x + x, x + x + x), z = relay##T##n(ours##T##n, x);        \
        for (int i = 0; i < n; i++)                                                                \
            printf(#T " %d: %g %g\n", n, (double)y[i], (double)z[i]);                              \
    }

int main(void)
{
    KINDS(TRY)
    Halves h = rotate(FILLED, (Halves){1, 2, 3}, (Halves){4, 5, 6}, 7);
    printf("%g %g %g\n", (double)h.a, (double)h.b, (double)h.c);
}
#endif
// NOLINTEND(bugprone-macro-parentheses)
