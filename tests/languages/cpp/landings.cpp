// What a frame holds is intact where an exception lands.
// RUN: %compare-forms %s -O0 -std=c++14
// RUN: %compare-forms %s -O2 -std=c++14
#include <alloca.h>
#include <cstdio>
#include <cstring>
#include <exception>
#include <initializer_list>

#define APART __attribute__((noinline))

APART long maybe_throw(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                       long j)
{
    if (j % 3 == 0)
        throw a + b + c + d + e + f + g + h + i + j;
    return i - j;
}

// Arguments are on the stack at the throw, which must not pile up.
APART void keep_many(long n)
{
    long a = n + 1, b = n * 3, c = n ^ 5, d = n - 9, e = n * n, f = n | 64, g = n << 3;
    double x = static_cast<double>(n) / 2, y = x * x;
    for (long i = 0; i < n; i++) {
        try {
            a += maybe_throw(a, b, c, d, e, f, g, n, 1, i) & 7;
            b ^= maybe_throw(g, f, e, d, c, b, a, n, 2, i + 1);
            x += 0.25;
        } catch (long thrown) {
            c += thrown & 15;
            y -= x;
        }
        d += c & 3, e ^= d, f += e & 1, g ^= f;
    }
    printf("%ld %ld %ld %ld %ld %ld %ld %.2f %.2f\n", a, b, c, d, e, f, g, x, y);
}

APART void with_odd_frame(size_t size_bytes)
{
    alignas(128) char aligned[16] = "aligned";
    char *grown = static_cast<char *>(alloca(size_bytes));
    snprintf(grown, size_bytes, "grown by %zu", size_bytes);
    try {
        maybe_throw(0, 0, 0, 0, 0, 0, 0, 0, static_cast<long>(strlen(aligned)), 3);
    } catch (long thrown) {
        printf("%s, %s, %ld\n", aligned, grown, thrown);
    }
}

struct Step {
    int number;
    ~Step()
    {
        try {
            maybe_throw(0, 0, 0, 0, 0, 0, 0, 0, 0, number);
        } catch (...) {
            printf("caught while unwinding, ");
        }
        printf("step %d %d\n", number, std::uncaught_exception());
    }
};

APART void clean_up(long n)
{
    const Step first = {2};
    const Step second = {3};
    maybe_throw(0, 0, 0, 0, 0, 0, 0, 0, 0, n);
}

APART void allow_long(long n) throw(char, long)
{
    clean_up(n);
}

APART void allow_char(long n) throw(char)
{
    clean_up(n);
}

APART void replace_exception()
{
    throw 'x';
}

int main()
{
    std::set_unexpected(replace_exception);
    for (void (*filter)(long) : {allow_long, allow_char}) {
        try {
            keep_many(3000);
            with_odd_frame(100);
            filter(6);
        } catch (char thrown) {
            printf("char %c\n", thrown);
        } catch (long thrown) {
            printf("long %ld\n", thrown);
        }
    }
}
