/* Times calls of the entry point. Each starts from the same inputs, and the last one's outputs are
 * left for the caller. */
#include "cli/run/entry.h"
#include "cli/streams.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Without a count, runs go on for the time, within the bounds. */
enum { MIN_RUNS = 5, MAX_RUNS = 10000, RUNS_US = 500000 };
enum { MAX_WARM_UPS = 10, WARM_UP_US = 50000 };

/* What MLIR puts for the allocation of a global. */
#define NOT_ALLOCATED ((char *)0xdeadbeef)

typedef struct Benchmark {
    const Entry *entry;
    char **inputs; /* a copy of each parameter's memory */
    bool has_called;
} Benchmark;

double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static char *allocation_of(const Value *result)
{
    return result->type.form == FORM_SCALAR ? NULL : view_memref(result).descriptor->allocated;
}

/* The caller owns a returned memref. Were it kept, each run would pay for fresh pages. */
static void free_results(const Entry *entry)
{
    for (uint32_t i = entry->function->num_results; i--;) {
        const Value *result = &entry->results[i];
        char *memory = allocation_of(result);
        for (const Value *earlier = entry->results; earlier < result; earlier++)
            if (allocation_of(earlier) == memory)
                memory = NULL;
        if (memory != NOT_ALLOCATED)
            free(memory);
        if (result->type.form == FORM_UNRANKED)
            free(view_memref(result).descriptor);
    }
}

static double time_call(Benchmark *benchmark)
{
    const Entry *entry = benchmark->entry;
    if (benchmark->has_called)
        free_results(entry);
    benchmark->has_called = true;
    for (uint32_t i = 0; i < entry->function->num_params; i++)
        if (benchmark->inputs[i])
            memcpy(entry->params[i].memory, benchmark->inputs[i], entry->params[i].memory_bytes);
    double start_us = now_us();
    entry->call(entry->arguments);
    return now_us() - start_us;
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quartile(const double *sorted, size_t count, size_t quarters)
{
    size_t position = (count - 1) * quarters;
    double below = sorted[position / 4];
    return below + (sorted[(position + 3) / 4] - below) * (double)(position % 4) / 4;
}

static void report_times(double *times, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    double median = quartile(times, count, 2);
    double spread = quartile(times, count, 3) - quartile(times, count, 1);
    start_writing();
    fprintf(stderr,
            "benchmark: %zu run%s, minimum %.3f us, median %.3f us, maximum %.3f us, spread "
            "%.1f%%\n",
            count, count == 1 ? "" : "s", times[0], median, times[count - 1],
            median > 0 ? 100 * spread / median : 0);
    finish_writing_if_open(stderr, "the times");
}

void benchmark_entry(const Entry *entry)
{
    uint32_t num_params = entry->function->num_params;
    Benchmark benchmark = {entry, (char **)allocate_data(num_params * sizeof(char *)), false};
    for (uint32_t i = 0; i < num_params; i++) {
        const Value *param = &entry->params[i];
        if (param->memory)
            benchmark.inputs[i] =
                memcpy(allocate_data(param->memory_bytes), param->memory, param->memory_bytes);
    }
    double end_us = now_us() + WARM_UP_US;
    for (int i = 0; !i || (i < MAX_WARM_UPS && now_us() < end_us); i++)
        time_call(&benchmark);

    size_t asked = (size_t)entry->options->num_runs;
    double *times = resize(NULL, (asked ? asked : MAX_RUNS) * sizeof *times);
    size_t count = 0;
    end_us = now_us() + RUNS_US;
    while (asked ? count < asked : count < MIN_RUNS || (count < MAX_RUNS && now_us() < end_us))
        times[count++] = time_call(&benchmark);
    report_times(times, count);
    free(times);
}
