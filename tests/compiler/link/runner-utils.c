// The built-in support functions print what MLIR's own libraries print, and in the same order.
// RUN: gcc %s -o %t.stock -L%llvm/lib -Wl,-rpath,%llvm/lib \
// RUN:   -lmlir_runner_utils -lmlir_c_runner_utils -lmlir_float16_utils
// RUN: %t.stock 2>&1 | sed 's/base@ = 0x[0-9a-f]*/base/g' > %t.expected
// RUN: c-to-mlir --target=%target %s -o %t.mlir
// RUN: mlir-tjit %t.mlir --entry-point-result=exit 2>&1 | sed 's/base@ = 0x[0-9a-f]*/base/g' > %t
// RUN: diff %t.expected %t
// RUN: FileCheck %s < %t
// CHECK: Unranked Memref base rank = 3 offset = 1 sizes = [2, 3, 2] strides = [12, 1, 5]
// CHECK: clocks agree
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    void *allocated, *data;
    int64_t offset, shape[8];
} Memref;

typedef struct {
    int64_t rank;
    Memref *descriptor;
} Unranked;

void printI64(int64_t), printU64(uint64_t), printF32(float), printF64(double);
void printF16(uint16_t), printBF16(uint16_t), printString(const char *), printFlops(double);
void printOpen(void), printClose(void), printComma(void), printNewline(void);
void memrefCopy(int64_t, Unranked *, Unranked *), printMemrefF32(int64_t, Memref *);
void *rtsrand(uint64_t), rtdrand(void *), _mlir_ciface_shuffle(Memref *, void *);
void *mlirAlignedAlloc(uint64_t, uint64_t), mlirAlignedFree(void *);
uint64_t rtrand(void *, uint64_t);
int64_t _mlir_ciface_nanoTime(void), verifyMemRefI32(int64_t, Memref *, Memref *);
double rtclock(void);

static int8_t i8[64];
static int16_t i16[64];
static int32_t i32[64];
static int64_t i64[64];
static uint16_t half[64];
static float f32[128];
static double f64[128];

#define CALL(result, name, ...)                                                                    \
    ({                                                                                             \
        extern result _mlir_ciface_##name();                                                       \
        _mlir_ciface_##name(__VA_ARGS__);                                                          \
    })

#define VIEW(data, offset) (&(Unranked){3, &(Memref){0, data, offset, {2, 3, 2, 12, 1, 5}}})

#define PRINT_AND_VERIFY(name, data)                                                               \
    CALL(void, printMemref##name, VIEW(data, 1));                                                  \
    printI64(CALL(int64_t, verifyMemRef##name, VIEW(data, 1), VIEW(data, 1)));                     \
    printI64(CALL(int64_t, verifyMemRef##name, VIEW(data, 1), VIEW((data) + 2, 1)));               \
    printI64(CALL(int64_t, verifyMemRef##name, VIEW(data, 1), VIEW(data, 2)))

static void scalars(void)
{
    static const double values[] = {0.1, -0.0, 1e20, 123456789, INFINITY, NAN, -NAN};
    static const float singles[] = {0.1F, -0.0F, 1e20F, 123456789.0F, INFINITY, NAN, -NAN};
    printOpen();
    printI64(INT64_MIN), printComma(), printU64(UINT64_MAX), printString(" text ");
    for (int i = 0; i < 7; i++)
        printF32(singles[i]), printComma(), printF64(values[i]), printComma();
    for (int bits = 0; bits < 0x10000; bits += 0x100)
        printF16(bits + bits / 0x100 % 2), printComma(), printBF16(bits), printComma();
    printClose(), printNewline(), printFlops(2.5e9);
}

static void memrefs(void)
{
    PRINT_AND_VERIFY(I8, i8);
    PRINT_AND_VERIFY(I16, i16);
    PRINT_AND_VERIFY(I32, i32);
    PRINT_AND_VERIFY(I64, i64);
    PRINT_AND_VERIFY(Ind, i64);
    PRINT_AND_VERIFY(F16, half);
    PRINT_AND_VERIFY(BF16, half);
    PRINT_AND_VERIFY(F32, f32);
    PRINT_AND_VERIFY(F64, f64);
    PRINT_AND_VERIFY(C32, f32);
    PRINT_AND_VERIFY(C64, f64);
    CALL(void, printMemrefShapeF64, VIEW(f64, 0));
    CALL(void, printMemref0dF32, &(Memref){0, f32, 3, {0}});
    CALL(void, printMemref1dI32, &(Memref){0, i32, 9, {4, -2}});
    CALL(void, printMemref4dF32, &(Memref){0, f32, 0, {2, 1, 3, 1, 3, 3, 1, 1}});
    CALL(void, printMemrefVector4x4xf32, &(Memref){0, f32, 0, {2, 2, 2, 1}});
    printMemrefF32(2, &(Memref){0, f32, 0, {0, 2, 2, 1}});
    printI64(verifyMemRefI32(1, &(Memref){0, i32, 0, {3, 1}}, &(Memref){0, i32 + 1, 0, {3, 1}}));
}

static void copies_and_sorts(void)
{
    int32_t copy[64] = {0};
    memrefCopy(4, VIEW(i32, 1), &(Unranked){3, &(Memref){0, copy, 2, {2, 3, 2, 6, 2, 1}}});
    memrefCopy(4, &(Unranked){2, &(Memref){0, i32, 0, {2, 3, 8, 1}}},
               &(Unranked){2, &(Memref){0, copy, 20, {2, 3, 3, 1}}});
    memrefCopy(4, &(Unranked){0, &(Memref){0, i32, 7, {0}}},
               &(Unranked){0, &(Memref){0, copy, 30, {0}}});
    memrefCopy(4, &(Unranked){2, &(Memref){0, i32, 0, {0, 3, 8, 1}}},
               &(Unranked){2, &(Memref){0, copy, 31, {0, 3, 3, 1}}});
    CALL(void, printMemref1dI32, &(Memref){0, copy, 0, {36, 1}});
    CALL(void, stdSortI64, (int64_t)9, &(Memref){0, i64, 1, {9, 1}});
    CALL(void, stdSortF32, (int64_t)9, &(Memref){0, f32, 1, {9, 1}});
    CALL(void, stdSortF64, (int64_t)9, &(Memref){0, f64, 1, {9, 1}});
    CALL(void, printMemref1dI64, &(Memref){0, i64, 0, {12, 1}});
    CALL(void, printMemref1dF32, &(Memref){0, f32, 0, {12, 1}});
    CALL(void, printMemref1dF64, &(Memref){0, f64, 0, {12, 1}});
}

static void random_numbers(void)
{
    static const uint64_t limits[] = {0, 9, 3000000000, UINT32_MAX, 1ULL << 32, UINT64_MAX};
    static const int64_t counts[] = {1, 2, 7, 10, 70000};
    void *generator = rtsrand(0x100000005);
    for (int i = 0; i < 900; i++)
        printU64(rtrand(generator, limits[i % 6])), printNewline();
    uint64_t *items = mlirAlignedAlloc(64, 70000 * sizeof *items);
    for (int i = 0; i < 5; i++) {
        _mlir_ciface_shuffle(&(Memref){0, items, 0, {counts[i], 1}}, generator);
        CALL(void, printMemref1dInd, &(Memref){0, items, 0, {i < 4 ? counts[i] : 20, 1}});
    }
    mlirAlignedFree(items);
    rtdrand(generator);
}

int main(void)
{
    for (int i = 0; i < 128; i++) {
        f32[i] = f64[i] = (i * 37 % 64 - 20) / 7.0;
        i8[i / 2] = 'A' + i % 53;
        i64[i / 2] = i32[i / 2] = i16[i / 2] = i * 37 % 64 - 20;
        half[i / 2] = 0x3c00 + i * 37;
    }
    scalars();
    memrefs();
    copies_and_sorts();
    random_numbers();
    if (fabs(rtclock() - (double)_mlir_ciface_nanoTime() / 1e9) < 60)
        puts("clocks agree");
    return 0;
}
