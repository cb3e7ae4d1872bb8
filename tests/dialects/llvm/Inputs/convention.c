/* One side of calls that use every rule of the C calling convention. It is compiled twice: by the
 * C compiler, and with -DPROGRAM for mlir-tjit. Each side then calls the other's functions. */
#include <complex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

// clang-format off
typedef struct { char a, b, c; } Bytes;
typedef struct { long a, b; } Longs;
typedef struct { int a; double b; } Mixed;
typedef struct { float a, b, c; } Floats;
typedef struct { double a, b, c, d; } Doubles;
typedef struct { long a[5]; char b; } Large;
typedef struct { __int128 a; long b; } Aligned;
typedef struct { long double a, b; } LongDoubles;
// clang-format on

static int narrow(signed char a, unsigned char b, short c, unsigned short d, bool e)
{
    return a * 3 + b * 5 + c * 7 + d * 11 + e;
}

static bool is_odd(int a)
{
    return a & 1;
}

static signed char narrow_result(int a)
{
    return (signed char)(a * 3);
}

static double many(long a, double b, int c, float d, char e, double f, short g, float h, long i,
                   double j, int k, float l, char m, double n, short o, float p, signed char q,
                   float r, long s, double t)
{
    return (double)(a + 2 * c + 3 * e + 4 * g + 5 * i + 6 * k + 7 * m + 8 * o + 9 * q + 10 * s) +
           b + 2 * d + 3 * f + 4 * h + 5 * j + 6 * l + 7 * n + 8 * p + 9 * r + 10 * t;
}

static Bytes bytes(Bytes x)
{
    return (Bytes){x.c, x.a, x.b};
}

/* One of the structs meets a single free register on each target. */
static Longs longs(long a, Longs x, Longs y, Longs z, Longs w, long b)
{
    return (Longs){a + 2 * x.a + 3 * y.a + 4 * z.a + 5 * w.a, b + x.b * y.b - z.b * w.b};
}

static Mixed mixed(Mixed x, Mixed y)
{
    return (Mixed){x.a - y.a, x.b / y.b};
}

static Floats floats(Floats x, Floats y, Floats z, float after)
{
    return (Floats){x.a + y.b + z.c, x.b - y.c - z.a, x.c + y.a - z.b + after};
}

static Doubles doubles(double before, Doubles x, Doubles y, double after)
{
    return (Doubles){x.a + y.d, x.b - y.c, x.c + y.b + before, x.d - y.a - after};
}

static Large large(int before, Large x, char between, Aligned y)
{
    x.a[4] += before + between + (long)(y.a >> 64) + y.b;
    x.b++;
    return x;
}

static __int128 wide(int a, __int128 x, __int128 y, __int128 z, int b, __int128 w)
{
    return x * a - y + (z ^ w) * b;
}

static long double extended(int a, long double x, double b, LongDoubles y)
{
    return x * a + y.a / y.b - b;
}

static double complex complexes(float complex x, double complex y, long double complex z)
{
    return (double complex)(x + y - z);
}

static double sum_list(const char *kinds, va_list list)
{
    double sum = 0;
    for (; *kinds; kinds++) {
        sum *= 2;
        switch (*kinds) {
        case 'i': sum += va_arg(list, int); break;
        case 'd': sum += va_arg(list, double); break;
        case 'e': sum += (double)va_arg(list, long double); break;
        case 'm': sum += va_arg(list, Mixed).b; break;
        case 'f': sum += va_arg(list, Floats).c; break;
        default: sum += (double)va_arg(list, Large).a[3]; break;
        }
    }
    return sum;
}

static double variadic(double (*other)(const char *, va_list), double first, const char *kinds, ...)
{
    va_list list;
    va_list copy;
    va_start(list, kinds);
    va_copy(copy, list);
    double sum = first + sum_list(kinds, list) + other(kinds, copy);
    va_end(copy);
    va_end(list);
    return sum;
}

static void leap(jmp_buf *to, int value)
{
    longjmp(*to, value);
}

// clang-format off
#define FUNCTIONS(X)                                                                               \
    X(narrow) X(is_odd) X(narrow_result) X(many) X(bytes) X(longs) X(mixed) X(floats) X(doubles)   \
    X(large) X(wide) X(extended) X(complexes) X(sum_list) X(variadic) X(leap)
// clang-format on
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define MEMBER(name) __typeof__(name) *name;
#define VALUE(name) name,

typedef struct {
    FUNCTIONS(MEMBER)
} Side;

static const Side this_side = {FUNCTIONS(VALUE)};

static void call_with_scalars(const Side *side)
{
    printf("%d %d\n", side->narrow(-3, 250, -300, 65000, true), side->narrow_result(50));
    printf("%g\n",
           side->many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, -15, 16, -17, 18, 19, 20));
    printf("%d %d\n", side->is_odd(6), side->is_odd(7));
    __int128 high = (__int128)1 << 70;
    __int128 product = side->wide(3, high + 1, 5 * high + 2, 7 * high + 3, -2, 9 * high + 4);
    printf("%ld %ld\n", (long)(product >> 64), (long)product);
    printf("%.18Lg\n", side->extended(3, 0.1L, 0.5, (LongDoubles){1, 3}));
    double complex z = side->complexes(1 + 2 * I, 30 + 40 * I, 500 + 600 * I);
    printf("%g %g\n", creal(z), cimag(z));
}

static void call_with_structs(const Side *side)
{
    Bytes b = side->bytes((Bytes){1, 2, 3});
    Longs l = side->longs(1, (Longs){2, 3}, (Longs){4, 5}, (Longs){6, 7}, (Longs){8, 9}, 10);
    Mixed m = side->mixed((Mixed){7, 1}, (Mixed){9, 8});
    printf("%d %d %d %ld %ld %d %g\n", b.a, b.b, b.c, l.a, l.b, m.a, m.b);
    Floats f = side->floats((Floats){1, 2, 3}, (Floats){10, 20, 30}, (Floats){100, 200, 300}, 0.5F);
    Doubles d = side->doubles(0.5, (Doubles){1, 2, 3, 4}, (Doubles){10, 20, 30, 40}, 0.25);
    printf("%g %g %g %g %g %g %g\n", f.a, f.b, f.c, d.a, d.b, d.c, d.d);
    Large kept = {{1, 2, 3, 4, 5}, 6};
    Large changed = side->large(10, kept, 20, (Aligned){(__int128)300 << 64, 4000});
    printf("%ld %d %ld %ld %d\n", kept.a[4], kept.b, changed.a[0], changed.a[4], changed.b);
    printf("%.17g\n", side->variadic(sum_list, 0.5, "idemfLidididididididm", 1, 2., 3.L, m, f, kept,
                                     4, 5., 6, 7., 8, 9., 10, 11., 12, 13., 14, 15., 16, 17., m));
}

/* `unchanged` must survive each longjmp, although other values could use its register or slot. */
static void jump_back(const Side *side, long seed)
{
    jmp_buf point;
    long unchanged = side->narrow_result((int)seed) * seed;
    volatile int count = 0;
    if (setjmp(point) > 3) {
        printf("%ld %d\n", unchanged, count);
        return;
    }
    // NOLINTBEGIN(bugprone-signed-char-misuse): the sign extension is what is tested
    long a = side->narrow_result(count);
    long b = side->narrow_result((int)a);
    long c = side->narrow_result((int)b);
    // NOLINTEND(bugprone-signed-char-misuse)
    printf("%ld %ld %ld\n", a, b, c);
    side->leap(&point, ++count);
    printf("%ld %ld %ld\n", a, b, c);
}

static void call_all(const Side *side)
{
    call_with_scalars(side);
    call_with_structs(side);
    jump_back(side, 11);
}

const Side *call_from_library(const Side *program);

#ifdef PROGRAM
int main(void)
{
    call_all(call_from_library(&this_side));
    return 0;
}
#else
const Side *call_from_library(const Side *program)
{
    call_all(program);
    return &this_side;
}
#endif
