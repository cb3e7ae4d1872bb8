/* The functions of mlir_runner_utils, which print and compare memrefs. Their output is the same,
 * byte for byte, and is flushed at the same points. */
#include "runtime/descriptor.h"
#include "runtime/support.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/* X(the name in MLIR's functions, size in bytes) */
// clang-format off
#define ELEMENTS(X)                                                                                \
    X(I8, 1) X(I16, 2) X(I32, 4) X(I64, 8) X(Ind, 8)                                               \
    X(F16, 2) X(BF16, 2) X(F32, 4) X(F64, 8) X(C32, 8) X(C64, 16)

/* X(element, rank) of the functions that take a ranked memref. */
#define RANKED(X)                                                                                  \
    X(F32, 0) X(F32, 1) X(F32, 2) X(F32, 3) X(F32, 4)                                              \
    X(I8, 1) X(I32, 1) X(I64, 1) X(Ind, 1) X(F64, 1) X(C32, 1) X(C64, 1)
// clang-format on

#define ENUMERATOR(name, size_bytes) ELEMENT_##name,
typedef enum Element { ELEMENTS(ENUMERATOR) ELEMENT_4X4_F32 } Element;

#define SIZE(name, size_bytes) size_bytes,
static const uint8_t element_bytes[] = {ELEMENTS(SIZE) 64};

enum { MAX_DIFFERENCES_SHOWN = 10 };

static const void *element_at(Unranked memref, Element element, int64_t offset)
{
    return memref.descriptor->data + offset * element_bytes[element];
}

static int64_t integer_at(Element element, const void *at)
{
    switch (element_bytes[element]) {
    case 1: return *(const int8_t *)at;
    case 2: return *(const int16_t *)at;
    case 4: return *(const int32_t *)at;
    default: return *(const int64_t *)at;
    }
}

/* `part` is 1 for the imaginary part of a complex number. */
static double real_at(Element element, const void *at, int part)
{
    switch (element) {
    case ELEMENT_F16: return tj_support_from_f16(*(const uint16_t *)at);
    case ELEMENT_BF16: return tj_support_from_bf16(*(const uint16_t *)at);
    case ELEMENT_F64:
    case ELEMENT_C64: return ((const double *)at)[part];
    default: return ((const float *)at)[part];
    }
}

static void print_4x4(FILE *out, const float *row)
{
    static const char before[4][5] = {"(", ",   ", ",   ", ",  "};
    for (int i = 0; i < 4; i++, row += 4)
        fprintf(out, "%s(%g, %g, %g, %g)", before[i], row[0], row[1], row[2], row[3]);
    fputc(')', out);
}

static void print_element(FILE *out, Element element, const void *at)
{
    switch (element) {
    case ELEMENT_I8: fputc(*(const unsigned char *)at, out); break;
    case ELEMENT_I16:
    case ELEMENT_I32:
    case ELEMENT_I64: fprintf(out, "%" PRId64, integer_at(element, at)); break;
    case ELEMENT_Ind: fprintf(out, "%" PRIu64, *(const uint64_t *)at); break;
    case ELEMENT_C32:
    case ELEMENT_C64:
        fprintf(out, "(%g,%g)", real_at(element, at, 0), real_at(element, at, 1));
        break;
    case ELEMENT_4X4_F32: print_4x4(out, at); break;
    default: fprintf(out, "%g", real_at(element, at, 0));
    }
}

static void print_list(FILE *out, const char *name, const int64_t *numbers, int64_t count)
{
    fprintf(out, " %s = [", name);
    for (int64_t i = 0; i < count; i++)
        fprintf(out, "%s%" PRId64, i ? ", " : "", numbers[i]);
    fputc(']', out);
}

static void print_descriptor(FILE *out, Unranked memref)
{
    const Descriptor *descriptor = memref.descriptor;
    fprintf(out, "base@ = %#" PRIxPTR " rank = %" PRId64 " offset = %" PRId64,
            (uintptr_t)descriptor->data, memref.rank, descriptor->offset);
    print_list(out, "sizes", descriptor->shape, memref.rank);
    print_list(out, "strides", descriptor->shape + memref.rank, memref.rank);
}

static void print_dimension(Unranked memref, Element element, int64_t dimension, int64_t offset)
{
    if (dimension == memref.rank) {
        print_element(stdout, element, element_at(memref, element, offset));
        return;
    }
    putchar('[');
    /* MLIR shows a first element even where the size is 0. */
    print_dimension(memref, element, dimension + 1, offset);
    for (int64_t i = 1; i < tj_memref_size(memref, dimension); i++) {
        printf(", %s%*s", dimension + 1 < memref.rank ? "\n" : "", (int)dimension + 1, "");
        print_dimension(memref, element, dimension + 1,
                        offset + i * tj_memref_stride(memref, dimension));
    }
    putchar(']');
}

static void print_memref(const char *title, Unranked memref, Element element)
{
    fputs(title, stdout);
    print_descriptor(stdout, memref);
    fputs(memref.rank ? " data = \n" : " data = \n[", stdout);
    print_dimension(memref, element, 0, memref.descriptor->offset);
    fputs(memref.rank ? "\n" : "]\n", stdout);
    fflush(stdout);
}

static void print_shape(const Unranked *memref)
{
    fputs("Unranked Memref ", stdout);
    print_descriptor(stdout, *memref);
    putchar('\n');
}

static void print_memref_of_4x4(const Descriptor *descriptor)
{
    print_memref("Memref ", (Unranked){2, descriptor}, ELEMENT_4X4_F32);
}

static bool elements_agree(Element element, const void *actual, const void *expected)
{
    if (element <= ELEMENT_Ind)
        return integer_at(element, actual) == integer_at(element, expected);
    double a = real_at(element, actual, 0);
    double b = real_at(element, expected, 0);
    switch (element) {
    case ELEMENT_F32:
        return isfinite(a) && isfinite(b) && fabsf((float)a - (float)b) <= 1e-6F * fabsf((float)b);
    case ELEMENT_F64: return isfinite(a) && isfinite(b) && fabs(a - b) <= 1e-12 * fabs(b);
    case ELEMENT_F16:
    case ELEMENT_BF16: return integer_at(element, actual) == integer_at(element, expected);
    default: return a == b && real_at(element, actual, 1) == real_at(element, expected, 1);
    }
}

typedef struct Comparison {
    Unranked actual, expected;
    Element element;
    int64_t differences;
} Comparison;

static void compare_dimension(Comparison *comparison, int64_t dimension, int64_t offset)
{
    Unranked memref = comparison->actual;
    if (dimension < memref.rank) {
        for (int64_t i = 0; i < tj_memref_size(memref, dimension); i++)
            compare_dimension(comparison, dimension + 1,
                              offset + i * tj_memref_stride(memref, dimension));
        return;
    }
    Element element = comparison->element;
    const void *actual = element_at(memref, element, offset);
    const void *expected = element_at(comparison->expected, element, offset);
    if (elements_agree(element, actual, expected) ||
        comparison->differences++ >= MAX_DIFFERENCES_SHOWN)
        return;
    fflush(stdout); /* as std::cerr does */
    print_element(stderr, element, actual);
    fputs(" != ", stderr);
    print_element(stderr, element, expected);
    fprintf(stderr, " offset = %" PRId64 "\n", offset);
}

static bool layouts_agree(Unranked a, Unranked b)
{
    for (int64_t i = 0; i < 2 * a.rank; i++)
        if (a.rank != b.rank || a.descriptor->offset != b.descriptor->offset ||
            a.descriptor->shape[i] != b.descriptor->shape[i])
            return false;
    return true;
}

/* How many elements differ, or -1 when the layouts do. */
static int64_t verify_memref(Unranked actual, Unranked expected, Element element)
{
    if (!layouts_agree(actual, expected)) {
        fflush(stdout);
        print_descriptor(stderr, actual);
        print_descriptor(stderr, expected);
        return -1;
    }
    Comparison comparison = {actual, expected, element, 0};
    compare_dimension(&comparison, 0, actual.descriptor->offset);
    return comparison.differences;
}

#define DEFINE_UNRANKED(name, size_bytes)                                                          \
    static void print_##name(int64_t rank, const Descriptor *descriptor)                           \
    {                                                                                              \
        print_memref("Unranked Memref ", (Unranked){rank, descriptor}, ELEMENT_##name);            \
    }                                                                                              \
    static void ciface_print_##name(const Unranked *memref)                                        \
    {                                                                                              \
        print_##name(memref->rank, memref->descriptor);                                            \
    }                                                                                              \
    static int64_t verify_##name(int64_t rank, const Descriptor *a, const Descriptor *b)           \
    {                                                                                              \
        return verify_memref((Unranked){rank, a}, (Unranked){rank, b}, ELEMENT_##name);            \
    }                                                                                              \
    static int64_t ciface_verify_##name(const Unranked *a, const Unranked *b)                      \
    {                                                                                              \
        return verify_memref(*a, *b, ELEMENT_##name);                                              \
    }
ELEMENTS(DEFINE_UNRANKED)

#define DEFINE_RANKED(name, rank)                                                                  \
    static void print_##rank##d##name(const Descriptor *descriptor)                                \
    {                                                                                              \
        print_memref("Memref ", (Unranked){rank, descriptor}, ELEMENT_##name);                     \
    }
RANKED(DEFINE_RANKED)

#define UNRANKED_ROWS(name, size_bytes)                                                            \
    TJ_SUPPORT("printMemref" #name, print_##name),                                                 \
        TJ_SUPPORT("_mlir_ciface_printMemref" #name, ciface_print_##name),                         \
        TJ_SUPPORT("_mlir_ciface_printMemrefShape" #name, print_shape),                            \
        TJ_SUPPORT("verifyMemRef" #name, verify_##name),                                           \
        TJ_SUPPORT("_mlir_ciface_verifyMemRef" #name, ciface_verify_##name),
#define RANKED_ROW(name, rank)                                                                     \
    TJ_SUPPORT("_mlir_ciface_printMemref" #rank "d" #name, print_##rank##d##name),

// clang-format off
const SupportSymbol tj_support_memref[] = {
    ELEMENTS(UNRANKED_ROWS)
    RANKED(RANKED_ROW)
    TJ_SUPPORT("_mlir_ciface_printMemrefVector4x4xf32", print_memref_of_4x4),
    {0},
};
// clang-format on
