/* The functions of mlir_c_runner_utils that print scalars, tell the time, allocate, copy and
 * sort. Their output is the same, byte for byte. */
#include "runtime/descriptor.h"
#include "runtime/support.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void print_i64(int64_t value)
{
    printf("%" PRId64, value);
}

static void print_u64(uint64_t value)
{
    printf("%" PRIu64, value);
}

static void print_f64(double value)
{
    printf("%g", value);
}

/* Some CPUs drop a NaN's sign when they widen it. */
static void print_f32(float value)
{
    print_f64(isnan(value) && signbit(value) ? -(double)NAN : value);
}

static void print_f16(uint16_t bits)
{
    print_f32(tj_support_from_f16(bits));
}

static void print_bf16(uint16_t bits)
{
    print_f32(tj_support_from_bf16(bits));
}

static void print_string(const char *text)
{
    fputs(text, stdout);
}

static void print_open(void)
{
    print_string("( ");
}

static void print_close(void)
{
    print_string(" )");
}

static void print_comma(void)
{
    print_string(", ");
}

static void print_newline(void)
{
    putchar('\n');
}

static void print_flops(double flops)
{
    fprintf(stderr, "%f GFLOPS\n", flops / 1e9);
}

static int64_t nanoseconds_since_epoch(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static double seconds_since_epoch(void)
{
    return (double)nanoseconds_since_epoch() * 1e-9;
}

typedef struct Copy {
    Unranked from, to;
    int64_t element_bytes;
    int64_t outer_rank; /* the dimensions after these are contiguous on both sides */
    size_t run_bytes;
} Copy;

static void copy_dimension(const Copy *copy, int64_t dimension, const char *from, char *to)
{
    if (dimension == copy->outer_rank) {
        memmove(to, from, copy->run_bytes);
        return;
    }
    int64_t from_step = tj_memref_stride(copy->from, dimension) * copy->element_bytes;
    int64_t to_step = tj_memref_stride(copy->to, dimension) * copy->element_bytes;
    for (int64_t i = 0; i < tj_memref_size(copy->from, dimension); i++)
        copy_dimension(copy, dimension + 1, from + i * from_step, to + i * to_step);
}

static void copy_memref(int64_t element_bytes, const Unranked *from, const Unranked *to)
{
    int64_t outer_rank = from->rank;
    int64_t run = 1;
    while (outer_rank && tj_memref_stride(*from, outer_rank - 1) == run &&
           tj_memref_stride(*to, outer_rank - 1) == run)
        run *= tj_memref_size(*from, --outer_rank);
    if (!run)
        return;
    Copy copy = {*from, *to, element_bytes, outer_rank, (size_t)(run * element_bytes)};
    copy_dimension(&copy, 0, from->descriptor->data + from->descriptor->offset * element_bytes,
                   to->descriptor->data + to->descriptor->offset * element_bytes);
}

#define DEFINE_SORT(Type)                                                                          \
    static int compare_##Type(const void *left, const void *right)                                 \
    {                                                                                              \
        Type a = *(const Type *)left;                                                              \
        Type b = *(const Type *)right;                                                             \
        return (a > b) - (a < b);                                                                  \
    }                                                                                              \
    static void sort_##Type(uint64_t count, const Descriptor *memref)                              \
    {                                                                                              \
        qsort(memref->data + memref->offset * sizeof(Type), count, sizeof(Type), compare_##Type);  \
    }
DEFINE_SORT(int64_t)
DEFINE_SORT(float)
DEFINE_SORT(double)

const SupportSymbol tj_support_runner[] = {
    TJ_SUPPORT("printI64", print_i64),
    TJ_SUPPORT("printU64", print_u64),
    TJ_SUPPORT("printF16", print_f16),
    TJ_SUPPORT("printBF16", print_bf16),
    TJ_SUPPORT("printF32", print_f32),
    TJ_SUPPORT("printF64", print_f64),
    TJ_SUPPORT("printString", print_string),
    TJ_SUPPORT("printOpen", print_open),
    TJ_SUPPORT("printClose", print_close),
    TJ_SUPPORT("printComma", print_comma),
    TJ_SUPPORT("printNewline", print_newline),
    TJ_SUPPORT("printFlops", print_flops),
    TJ_SUPPORT("rtclock", seconds_since_epoch),
    TJ_SUPPORT("_mlir_ciface_nanoTime", nanoseconds_since_epoch),
    TJ_SUPPORT("memrefCopy", copy_memref),
    TJ_SUPPORT("mlirAlloc", malloc),
    TJ_SUPPORT("mlirAlignedAlloc", aligned_alloc),
    TJ_SUPPORT("mlirFree", free),
    TJ_SUPPORT("mlirAlignedFree", free),
    TJ_SUPPORT("_mlir_ciface_stdSortI64", sort_int64_t),
    TJ_SUPPORT("_mlir_ciface_stdSortF32", sort_float),
    TJ_SUPPORT("_mlir_ciface_stdSortF64", sort_double),
    {0},
};
