/* The C side of calling-convention.mlir, for clang. */
#include <arm_sme.h>
#include <stdio.h>
#include <string.h>

#define MANY                                                                                       \
    svint32_t a, double x, svint32x2_t pair, svbool_t p, svint32_t b, svint32_t c, svbool_t q,     \
        svint32_t d, svint32x2_t copied_pair, svint32_t e, svint32_t copied, svbool_t r,           \
        svbool_t s, svbool_t copied_mask, int number

typedef svint32x2_t Many(MANY);

static void print(const char *what, svint32_t vector) __arm_streaming_compatible
{
    int first = svlasta(svpfalse(), vector);
    int is_even = !svptest_any(svptrue_b32(), svcmpne(svptrue_b32(), vector, first));
    printf("%s %d%s\n", what, first, is_even ? "" : " and others");
}

/* Every argument has a decimal digit of its own in a result. */
svint32x2_t c_many(MANY)
{
    svbool_t all = svptrue_b32();
    svint32_t sum = a;
#define DIGIT(vector) sum = svmla_x(all, vector, sum, 10)
    DIGIT(svget2(pair, 0)), DIGIT(svget2(pair, 1)), DIGIT(b), DIGIT(c), DIGIT(d);
    DIGIT(svget2(copied_pair, 0)), DIGIT(svget2(copied_pair, 1)), DIGIT(e);
    svint32_t first = sum;
    sum = copied;
    DIGIT(svdup_s32((int)x)), DIGIT(svdup_s32(number)), DIGIT(svdup_s32_z(p, 1));
    DIGIT(svdup_s32_z(q, 1)), DIGIT(svdup_s32_z(r, 1)), DIGIT(svdup_s32_z(s, 1));
    DIGIT(svdup_s32_z(copied_mask, 1));
    return svcreate2(first, sum);
}

void c_prints(svint32x2_t result)
{
    print("vectors", svget2(result, 0));
    print("others", svget2(result, 1));
}

void c_calls_many(Many *many)
{
    svbool_t yes = svptrue_b8();
    svbool_t no = svpfalse();
#define V(n) svdup_s32(n)
    svint32x2_t result = many(V(1), 2, svcreate2(V(2), V(3)), yes, V(4), V(5), no, V(6),
                              svcreate2(V(7), V(8)), V(9), V(1), no, yes, yes, 3);
    c_prints(result);
}

#define VECTORS(X)                                                                                 \
    X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23)
#define MASKS(X) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)

/* In assembly, since C cannot say that a value is to stay in a register. */
void c_checks_registers(svbool_t (*function)(svbool_t))
{
    unsigned char before[32][256] = {0};
    unsigned char after[32][256] = {0};
#define SET_VECTOR(n) "index z" #n ".b, #-3, #" #n "-8\n str z" #n ", [%0, #" #n ", mul vl]\n"
#define SET_MASK(n) "cmpgt p" #n ".b, p0/z, z9.b, #" #n "\n str p" #n ", [%0, #" #n ", mul vl]\n"
#define GET_VECTOR(n) "str z" #n ", [%1, #" #n ", mul vl]\n"
#define GET_MASK(n) "str p" #n ", [%1, #" #n ", mul vl]\n"
#define VECTOR_NAME(n) "z" #n,
#define MASK_NAME(n) "p" #n,
    __asm__ volatile("ptrue p0.b\n" VECTORS(SET_VECTOR)
                         MASKS(SET_MASK) "blr %2\n" VECTORS(GET_VECTOR) MASKS(GET_MASK)
                     :
                     : "r"(before), "r"(after), "r"(function)
                     : VECTORS(VECTOR_NAME) MASKS(MASK_NAME) "x0", "x1", "x2", "x3", "x4", "x5",
                       "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",
                       "x17", "x18", "x30", "memory", "cc");
    puts(memcmp(before, after, sizeof before) != 0 ? "registers lost" : "registers kept");
}

void c_clobbers_registers(void)
{
    __asm__ volatile("dup z16.b, #1\n dup z23.b, #1\n pfalse p4.b\n pfalse p15.b" ::
                         : "z16", "z23", "p4", "p15");
}

long c_streaming_bytes(void) __arm_streaming
{
    return (long)svcntb();
}

void c_calls_streaming(long (*bytes)(void) __arm_streaming)
{
    printf("streaming %s\n", bytes() == (long)svcntsb() ? "entered" : "not entered");
}

static void fill_za(int value) __arm_streaming __arm_out("za")
{
    for (unsigned row = 0; row < svcntw(); row++)
        svwrite_hor_za32_m(0, row, svptrue_b32(), svdup_s32(value));
}

__arm_new("za") __arm_locally_streaming void c_uses_za(void)
{
    fill_za(-1);
}

__arm_new("za") __arm_locally_streaming void c_lends_za(
    void (*private_za)(void), void (*shared_za)(void) __arm_streaming __arm_inout("za"))
{
    fill_za(40);
    private_za();
    shared_za();
    print("za", svread_hor_za32_m(svdup_s32(0), svptrue_b32(), 0, (unsigned)svcntw() - 1));
}
