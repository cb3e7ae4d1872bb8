/* Linked around a peer's object file, with --wrap=main. It times the program as `mlir-tjit --stats`
 * does, and supplies what vector.print calls, and a clock. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// NOLINTBEGIN(misc-use-internal-linkage): the linker binds these
int real_main(int argc, char **argv, char **environment) __asm__("__real_main");
int timed_main(int argc, char **argv, char **environment) __asm__("__wrap_main");
int64_t nanoseconds(void) __asm__("_mlir_ciface_nanoTime");
float round_to_bf16(float value) __asm__("__truncsfbf2");

static struct timespec start;

static void report_time(void)
{
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    fflush(NULL);
    fprintf(stderr, "{\"run_us\": %.2f}\n",
            (double)(end.tv_sec - start.tv_sec) * 1e6 +
                (double)(end.tv_nsec - start.tv_nsec) / 1e3);
}

int timed_main(int argc, char **argv, char **environment)
{
    atexit(report_time);
    clock_gettime(CLOCK_MONOTONIC, &start);
    return real_main(argc, argv, environment);
}

int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* LLVM calls this on x86-64, and GCC 12's library lacks it. The result is the register's low half.
 */
float round_to_bf16(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t to_even = 0x7fff + ((bits >> 16) & 1);
    bits = isnan(value) ? (bits >> 16) | 0x40 : (bits + to_even) >> 16;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

void printI64(int64_t value)
{
    printf("%" PRId64, value);
}

void printU64(uint64_t value)
{
    printf("%" PRIu64, value);
}

void printF32(float value)
{
    printf("%g", value);
}

void printF64(double value)
{
    printf("%g", value);
}

void printNewline(void)
{
    putchar('\n');
}
// NOLINTEND(misc-use-internal-linkage)
