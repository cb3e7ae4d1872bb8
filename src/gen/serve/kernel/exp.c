/* A vector expf that gives the C library's bits, by Ziv's method.
 *
 * The library rounds a double that is within 0.002 ulp of the truth. So does this, and the two can
 * round apart only if they are that near the midpoint of two floats. Then, as for NaNs and for
 * results that are not normal, the library is called after all: for one vector of eight in 25. */
#include "gen/serve/kernel/nest.h"

#include <inttypes.h>
#include <math.h>

enum {
    DEGREE = 9, /* of the Taylor series of 2^r for |r| <= 1/2, which errs by 0.0002 ulp */
    MANTISSA_BITS = 52,
    DROPPED_BITS = 29, /* in rounding a double to a float */
    MARGIN = 5 << 18,  /* 0.0024 ulp */
};

typedef struct Types {
    Writer *w;
    bool has_fma;
    const char *floats, *doubles, *longs, *ints, *flags;
} Types;

static Name real(const Types *t, double number, const char *type)
{
    return tj_write(t->w, "llvm.mlir.constant(dense<%.17e> : %s) : %s", number, type, type);
}

static Name with_integer(const Types *t, const char *verb, Name a, int64_t b, const char *type)
{
    Name constant =
        tj_write(t->w, "llvm.mlir.constant(dense<%" PRId64 "> : %s) : %s", b, type, type);
    return tj_binary(t->w, verb, a, constant, type);
}

static Name cast(const Types *t, const char *verb, Name value, const char *from, const char *to)
{
    return tj_write(t->w, "llvm.%s %%%d : %s to %s", verb, value, from, to);
}

static Name multiply_add(const Types *t, Name a, Name b, Name c)
{
    const char *type = t->doubles;
    if (!t->has_fma)
        return tj_binary(t->w, "fadd", tj_binary(t->w, "fmul", a, b, type), c, type);
    return tj_write(t->w, "math.fma %%%d, %%%d, %%%d : %s", a, b, c, type);
}

/* The bits of e^x as a double: 2^k * 2^r, with k the integer nearest to x / ln 2. */
static Name approximate(const Types *t, Name x)
{
    Writer *w = t->w;
    Name wide = cast(t, "fpext", x, t->floats, t->doubles);
    Name z = tj_binary(w, "fmul", wide, real(t, M_LOG2E, t->doubles), t->doubles);
    /* Adding this rounds to an integer, which is left in the low bits. */
    Name shift = real(t, 0x1.8p52, t->doubles);
    Name k = tj_binary(w, "fadd", z, shift, t->doubles);
    Name r = tj_binary(w, "fsub", z, tj_binary(w, "fsub", k, shift, t->doubles), t->doubles);
    double terms[DEGREE + 1] = {1};
    for (int i = 1; i <= DEGREE; i++)
        terms[i] = terms[i - 1] * M_LN2 / i;
    /* Even and odd terms are two chains, which halves the latency. */
    Name square = tj_binary(w, "fmul", r, r, t->doubles);
    Name sums[2] = {0};
    for (int i = DEGREE; i >= 0; i--) {
        Name term = real(t, terms[i], t->doubles);
        sums[i % 2] = sums[i % 2] ? multiply_add(t, sums[i % 2], square, term) : term;
    }
    Name power = cast(t, "bitcast", multiply_add(t, sums[1], r, sums[0]), t->doubles, t->longs);
    Name exponent = cast(t, "bitcast", k, t->doubles, t->longs);
    return tj_binary(w, "add", power, with_integer(t, "shl", exponent, MANTISSA_BITS, t->longs),
                     t->longs);
}

static Name compare(const Types *t, const char *predicate, Name x, double bound)
{
    return tj_write(t->w, "llvm.fcmp \"%s\" %%%d, %%%d : %s", predicate, x,
                    real(t, bound, t->floats), t->floats);
}

static Name is_clear_of_midpoint(const Types *t, Name bits)
{
    Name low = cast(t, "trunc", bits, t->longs, t->ints);
    low = with_integer(t, "add", low, MARGIN - (1 << (DROPPED_BITS - 1)), t->ints);
    low = with_integer(t, "and", low, (1 << DROPPED_BITS) - 1, t->ints);
    Name limit =
        tj_write(t->w, "llvm.mlir.constant(dense<%d> : %s) : %s", 2 * MARGIN, t->ints, t->ints);
    return tj_write(t->w, "llvm.icmp \"sgt\" %%%d, %%%d : %s", low, limit, t->ints);
}

Name tj_write_exp(const Nest *nest, Name x, int lanes)
{
    Writer *w = nest->w;
    const Types t = {.w = w,
                     .has_fma = nest->cpu->has_fma,
                     .floats = tj_vector_type(w, "f32", lanes),
                     .doubles = tj_vector_type(w, "f64", lanes),
                     .longs = tj_vector_type(w, "i64", lanes),
                     .ints = tj_vector_type(w, "i32", lanes),
                     .flags = tj_vector_type(w, "i1", lanes)};
    Name bits = approximate(&t, x);
    Name y =
        cast(&t, "fptrunc", cast(&t, "bitcast", bits, t.longs, t.doubles), t.doubles, t.floats);
    Name is_normal = compare(&t, "olt", tj_write(w, "math.absf %%%d : %s", x, t.floats), 87);
    /* Masked softmaxes are full of these. */
    Name is_zero = compare(&t, "olt", x, -105);
    Name is_sure = tj_binary(w, "and", is_normal, is_clear_of_midpoint(&t, bits), t.flags);
    Name all_are_sure = tj_write(w, "vector.reduction <and>, %%%d : %s into i1",
                                 tj_binary(w, "or", is_sure, is_zero, t.flags), t.flags);
    Variable result = tj_variable(w, t.floats,
                                  tj_write(w, "llvm.select %%%d, %%%d, %%%d : %s, %s", is_zero,
                                           real(&t, 0, t.floats), y, t.flags, t.floats));
    tj_if(w, tj_write(w, "llvm.intr.expect %%%d, %%%d : i1", all_are_sure,
                      tj_write(w, "llvm.mlir.constant(true) : i1")));
    tj_else(w);
    tj_set(w, result, tj_write(w, "math.exp %%%d : %s", x, t.floats));
    tj_end(w, 1);
    return tj_get(w, result);
}
